// Gives the warps turns, skipping those that are not ready.
#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

class LooseRoundRobin final : public WarpScheduler {
  unsigned pick(const ReadyWarps& ready) override { return last_ = ready.after(last_); }

  unsigned last_ = max_places - 1;
};

const config::Registered<WarpScheduler, LooseRoundRobin> registered{"lrr"};

}  // namespace
}  // namespace warpsim::sm
