// Decides, moment by moment, whether the run has reached its goal.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "sim/debug/breakpoints.h"
#include "sim/debug/residents.h"

namespace warpsim::debug {

// Says where one warp's steps end. It must be shown each instruction of that warp.
class Stepper {
 public:
  explicit Stepper(Goal::Unit unit) : unit_(unit) {}

  // Whether a step would end before this instruction, were it not for any calls that it passes over.
  bool ends_before(const Moment& moment);
  // How deep the last instruction was in calls that are passed over. Code from another file counts as an inlined call.
  [[nodiscard]] size_t depth() const { return depth_; }

 private:
  struct Frame {
    uint32_t return_pc = 0;
    isa::SourceLine line;          // The last that began, in the kernel's own file
    isa::SourceLine inlined_line;  // and in any other.
    bool in_inlined = false;
  };

  Goal::Unit unit_;
  std::vector<Site> sites_;
  std::vector<Frame> frames_{1};
  size_t depth_ = 0;
};

class Journey {
 public:
  Journey(const Order& order, const Residents& residents);

  // For the moment at which the run stands when the order comes. Each returns a reply if the run is to stop.
  std::optional<Reply> set_out(const Moment& moment);
  std::optional<Reply> pass(const Moment& moment);
  void access(const Thread& thread, const isa::Footprint& footprint) { breakpoints_.access(thread, footprint); }

  [[nodiscard]] const Goal& goal() const { return goal_; }
  [[nodiscard]] bool watches() const { return breakpoints_.watches(); }
  // A stop with the focus on the moment's own warp.
  [[nodiscard]] Reply stop_at(const Moment& moment, std::string text = "") const;

 private:
  struct Mark {
    Position position;
    size_t depth;
  };

  [[nodiscard]] bool steps() const;
  [[nodiscard]] bool in_focus(const Moment& moment) const;
  [[nodiscard]] bool has_returned(const Moment& moment) const;
  [[nodiscard]] std::optional<Reply> at_cycle(const Moment& moment) const;
  std::optional<Reply> at_breakpoint(const Moment& moment);
  std::optional<Reply> at_step(const Moment& moment);
  std::optional<Reply> forward(const Moment& moment);
  std::optional<Reply> search(const Moment& moment);
  std::optional<Reply> replay(const Moment& moment);
  [[nodiscard]] Reply arrival(const Moment& moment, Reply reply) const;

  Goal goal_;
  const Residents& residents_;
  Breakpoints breakpoints_;
  Stepper stepper_;
  uint64_t left_;
  std::optional<size_t> step_depth_;  // Where this step began, once its warp has come to its first instruction.
  bool adrift_ = false;               // It has exited, so the step ends at any warp's next instruction.
  size_t calls_ = 0;                  // How many the thread was in when `finish` began.
  std::deque<Mark> marks_;
};

}  // namespace warpsim::debug
