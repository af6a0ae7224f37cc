// Takes turns within a small group of warps until none of them is ready, and then moves to the next group. The groups
// so reach their long loads at different times, and one computes while another waits.
#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

const config::Integer group_size{
    "sm.two_level.group", config::Unit::count, {1, max_places}, "Warps of a sub-core that take turns as a group.", 4};

class TwoLevel final : public WarpScheduler {
 public:
  explicit TwoLevel(const config::Config& config) : size_(config[group_size]) {}

 private:
  unsigned pick(const ReadyWarps& ready) override {
    const WarpSet group = ~WarpSet{0} >> (max_places - size_) << (last_ - last_ % size_);
    return last_ = ((ready.set() & group) != 0 ? ready.among(group) : ready).after(last_);
  }

  unsigned size_;
  unsigned last_ = max_places - 1;
};

const config::Registered<WarpScheduler, TwoLevel> registered{"two_level"};

}  // namespace
}  // namespace warpsim::sm
