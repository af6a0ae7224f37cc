// A warp scheduler that issues from the warp that is earliest in the code, which keeps warps together.
#include "sim/sm/warp_scheduler.h"

namespace {

using warpsim::sm::ReadyWarps;
using warpsim::sm::WarpScheduler;

class FurthestBehind final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override {
    unsigned best = ready.oldest();
    warpsim::isa::for_each_bit(ready.set(), [&](unsigned place) {
      if (ready[place].op->pc < ready[best].op->pc) best = place;
    });
    return best;
  }
};

const warpsim::config::Registered<WarpScheduler, FurthestBehind> registered{"furthest_behind"};

}  // namespace
