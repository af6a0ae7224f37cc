// Keeps one warp until it stalls, then takes the oldest. Staying on a warp keeps its lines in L1 while it can use them.
#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

class GreedyThenOldest final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override {
    if (!ready.contains(current_)) current_ = ready.oldest();
    return current_;
  }

  unsigned current_ = 0;
};

const config::Registered<WarpScheduler, GreedyThenOldest> registered{"gto"};

}  // namespace
}  // namespace warpsim::sm
