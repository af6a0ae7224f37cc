// Keeps one warp until it stalls, then takes the one that has gone longest without issuing. On an H100, warps that
// race through the same code end together, as they do under this policy.
#include <array>

#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

class GreedyThenFair final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override {
    if (!ready.contains(current_)) current_ = ready.least(last_turns_.data());
    last_turns_[current_] = ++turns_;
    return current_;
  }

  unsigned current_ = 0;
  uint64_t turns_ = 0;
  std::array<uint64_t, 64> last_turns_{};
};

const config::Registered<WarpScheduler, GreedyThenFair> registered{"gtf"};

}  // namespace
}  // namespace warpsim::sm
