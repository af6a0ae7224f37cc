// Moves through the run, in both directions, and prints where it gets to. To go back it starts the run again: once to
// find where the last steps ended, and once more to stop there. What cannot be done is a std::invalid_argument.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/debug/console/run.h"

namespace warpsim::debug {

class Navigator {
 public:
  explicit Navigator(Target target) : target_(std::move(target)) {}

  // To the first instruction. False if the run ends without one.
  bool start();
  // From the start to the first breakpoint.
  void run();
  void forward(Goal::Unit unit, uint64_t count);
  void backward(Goal::Unit unit, uint64_t count);

  // These bring a run that has ended back to its last launch.
  std::string view(std::string_view name, std::string_view arguments);
  // See debug::define. It prints any remark.
  Breakpoint define(const Breakpoint& breakpoint, std::string_view text);

  // The run's exit status, or 1 if it has stopped at a fault or a finding.
  [[nodiscard]] int status() const { return status_; }

  std::vector<Breakpoint> breakpoints;
  std::vector<std::string> displays;  // What `print` is given at each stop.
  bool interrupted = false;           // The last move was cut short by Ctrl-C.

 private:
  // What the last search found, for as long as the user only goes further back in the same way.
  struct Trail {
    Goal::Unit unit = Goal::Unit::none;
    WarpId warp;
    std::vector<Breakpoint> breakpoints;
    std::vector<Position> marks;
  };

  std::optional<Reply> go(const Goal& goal);
  std::optional<Reply> go_from_start(Goal::Mode mode, Goal::Unit unit, const Position& position);
  std::optional<Position> step_back(Goal::Unit unit, std::optional<Reply>& last);
  Reply ask(const Order& order);
  void arrive(const std::optional<Reply>& reply);
  void require_cycles() const;

  Target target_;
  std::optional<Run> run_;
  Position start_;
  Position position_;
  bool at_start_ = false;  // No breakpoint has been tested here yet.
  int status_ = 0;
  Trail trail_;
};

}  // namespace warpsim::debug
