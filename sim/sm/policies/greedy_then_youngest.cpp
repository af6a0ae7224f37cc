// Keeps one warp until it stalls, then takes the youngest, as Turing and Ampere do (Huerta et al., MICRO 2025).
#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

class GreedyThenYoungest final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override {
    if (!ready.contains(current_)) current_ = ready.youngest();
    return current_;
  }

  unsigned current_ = 0;
};

const config::Registered<WarpScheduler, GreedyThenYoungest> registered{"gty"};

}  // namespace
}  // namespace warpsim::sm
