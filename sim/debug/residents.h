// The blocks that are on the GPU now and, in a timed launch, what each of their warps does in each recent cycle.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/debug/calls.h"
#include "sim/debug/protocol.h"
#include "sim/sm/observer.h"

namespace warpsim::debug {

class Residents final : public sm::Observer {
 public:
  struct Block {
    const exec::Block* state = nullptr;
    const sm::ResidentBlock* timed = nullptr;
  };
  // By launch, and then by the block's number.
  using Blocks = std::map<std::pair<uint64_t, uint64_t>, Block>;

  struct Activity {
    std::optional<sm::Stall> stall;   // Nothing if it is ready, and its scheduler has yet to choose.
    std::optional<sm::Cycle> until;   // If that is known.
    std::optional<uint32_t> awaited;  // The instruction whose result it needs.
  };
  struct Issued {
    WarpId warp;
    sm::Cycle cycle;
    std::string text;
  };

  void add(const exec::Block& block);
  void remove(const exec::Block& block);
  void remove(const exec::Launch& launch);

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  [[nodiscard]] const exec::Warp* find(WarpId id) const;

  // In a cycle since the warp last executed an instruction. Nothing if it is not on its SM in that cycle.
  [[nodiscard]] std::optional<Activity> activity(const sm::ResidentWarp& warp, sm::Cycle cycle) const;
  // Every SM has been simulated up to this cycle.
  void end_window(sm::Cycle cycle) { window_end_ = cycle; }
  // How far an SM that is not running now is known to have got.
  [[nodiscard]] sm::Cycle cycle_of(uint32_t sm) const;
  // A later one, by which each of its warps that waits at a barrier has no other reason left.
  [[nodiscard]] sm::Cycle settled_cycle(uint32_t sm) const;

  // Starts a record of the first few issues of an SM from now on, or with nothing stops it.
  void follow(std::optional<uint32_t> sm);
  // For each instruction that takes effect. The timing model tells of it only after the debugger may have stopped.
  void note_issue(const exec::Warp& warp, uint32_t pc, std::string_view remark = "");
  [[nodiscard]] bool following() const { return followed_sm_.has_value(); }
  [[nodiscard]] const std::vector<Issued>& followed() const { return followed_; }
  [[nodiscard]] uint64_t followed_count() const { return followed_count_; }

  void block_started(const sm::ResidentBlock& block) override;
  void waits(const sm::ResidentWarp& warp, sm::Stall reason, sm::Cycle from, sm::Cycle until) override;
  void issuing(const sm::Sm& sm, const sm::ResidentWarp& warp, sm::Cycle cycle) override;
  void issued(const sm::Issue& issue) override;

  Calls calls;

 private:
  struct Span {
    sm::Stall reason;
    sm::Cycle until;
  };
  struct History {
    std::vector<Span> spans;                  // Since its last instruction took effect, with no gaps.
    std::vector<const sm::TimedOp*> writers;  // The last of each token.
  };
  struct Processor {
    std::vector<History> warps;     // By slot.
    std::vector<sm::Cycle> issues;  // The cycle after each sub-core's last.
  };

  History& history_of(const sm::ResidentWarp& warp);
  [[nodiscard]] std::vector<const sm::ResidentWarp*> warps_on(uint32_t sm) const;
  [[nodiscard]] static const sm::TimedOp* awaited_by(const sm::ResidentWarp& warp, const History& history);
  [[nodiscard]] std::optional<sm::Stall> open_wait(const sm::ResidentWarp& warp, const sm::TimedOp* awaited,
                                                   sm::Cycle cycle) const;

  Blocks blocks_;
  std::vector<Processor> sms_;
  sm::Cycle window_end_ = 0;
  std::optional<uint32_t> followed_sm_;
  std::vector<Issued> followed_;
  uint64_t followed_count_ = 0;
};

}  // namespace warpsim::debug
