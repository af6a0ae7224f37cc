// The H100's policy, as measured. A warp keeps the scheduler while it can issue in every cycle. Then the oldest block
// goes first, and within it the warp that has gone longest without issuing: blocks end in turn, their warps together.
#include <array>

#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

class GreedyThenOldestBlock final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override {
    if (ready.now() != last_issue_ + 1 || !ready.contains(current_)) current_ = ready.least(ranks_.data());
    last_issue_ = ready.now();
    ranks_[current_] = (ranks_[current_] & ~turn_mask) | (++turns_ & turn_mask);
    return current_;
  }

  void on_start(const ResidentWarp& warp) override { ranks_[warp.place] = warp.block->age * (turn_mask + 1); }

  static constexpr uint64_t turn_mask = 0xffffffff;
  unsigned current_ = 0;
  Cycle last_issue_ = 0;
  uint64_t turns_ = 0;
  std::array<uint64_t, max_places> ranks_{};  // By place: the block's age, above the warp's last turn.
};

const config::Registered<WarpScheduler, GreedyThenOldestBlock> registered{"gtb"};

}  // namespace
}  // namespace warpsim::sm
