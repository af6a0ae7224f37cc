// Greedy, then oldest, but holds back the youngest warps while they push one another's lines out of L1. A warp has lost
// locality when it misses on a sector that it used not long ago. Fewer warps run while that is frequent, and more again
// once it is rare.
#include <algorithm>
#include <utility>
#include <vector>

#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {
namespace {

const config::Integer period{
    "sm.cache_aware.period", config::Unit::cycles, {1, 1e6}, "Between changes to the number of warps that run.", 1000};
const config::Real threshold{"sm.cache_aware.threshold",
                             config::Unit::ratio,
                             {0, 1},
                             "The share of reads that may lose locality before fewer warps run.",
                             0.1};
const config::Integer least_warps{
    "sm.cache_aware.least_warps", config::Unit::count, {1, max_places}, "Warps that a sub-core always lets run.", 2};
const config::Integer history{
    "sm.cache_aware.history", config::Unit::count, {1, 4096}, "Lines that are remembered for each warp.", 128};

const stats::Counter lost_locality{"cache_aware_lost_lines", "Misses on a line that the same warp had lately used."};
const stats::Counter throttled_cycles{"cache_aware_throttled_cycles",
                                      "Warp-cycles for which the cache_aware scheduler held warps back."};

class CacheAware final : public WarpScheduler {
 public:
  explicit CacheAware(const config::Config& config)
      : threshold_(config[threshold]), least_(config[least_warps]), history_(config[history]) {
    tick_period = config[period];
    watches_l1 = true;
  }

 private:
  struct Use {
    memory::Line line = 0;
    memory::Sectors sectors = 0;
  };

  unsigned pick(const ReadyWarps& ready) override {
    if (!ready.contains(current_)) current_ = ready.oldest();
    return current_;
  }

  void on_start(const ResidentWarp& warp) override {
    if (by_age_.empty()) limit_ = unlimited;
    by_age_.push_back(&warp);
    uses_.resize(std::max<size_t>(uses_.size(), warp.slot + 1));
    uses_[warp.slot].assign(history_.value(), {});
    choose_warps();
  }

  void on_exit(const ResidentWarp& warp) override {
    std::erase(by_age_, &warp);
    choose_warps();
  }

  void on_l1(const memory::L1Event& event) override {
    using enum memory::L1Event::Kind;
    const memory::CacheAccess& access = event.access;
    const bool ours = access.warp < uses_.size() && !uses_[access.warp].empty();
    if (!ours || event.kind == uncached || event.kind == eviction) return;
    Use& use = uses_[access.warp][memory::spread(event.line, history_).bin];
    if (use.line != event.line) use = {event.line};
    const bool lost = event.kind == miss && (use.sectors & event.absent) != 0;
    use.sectors |= access.sectors;
    reads_ += event.kind != write ? 1 : 0;
    lost_ += lost ? 1 : 0;
    (*access.counts)[lost_locality] += lost ? 1 : 0;
  }

  void tick(Cycle now, std::span<const ResidentWarp> /*warps*/) override {
    for (const ResidentWarp* warp : by_age_) {
      const Cycle since = std::min(now, std::max(last_tick_, warp->start));
      if ((allowed >> warp->place & 1U) == 0) warp->tally->counts[throttled_cycles] += now - since;
    }
    last_tick_ = now;

    // As in congestion control: a quarter fewer warps after a bad period, and one more after a good one.
    const double tolerated = threshold_ * std::exchange(reads_, 0);
    const double lost = std::exchange(lost_, 0);
    if (lost > tolerated) limit_ = std::max(std::min(limit_, by_age_.size()) * 3 / 4, least_);
    if (lost <= tolerated / 2) limit_ = std::min(limit_ + 1, unlimited);
    choose_warps();
  }

  // The oldest run. One that waits at a barrier does not count, since it waits for the younger.
  void choose_warps() {
    allowed = ~WarpSet{0};
    size_t running = 0;
    for (const ResidentWarp* warp : by_age_) {
      if (warp->phase != ResidentWarp::Phase::at_barrier && ++running > limit_) allowed &= ~(WarpSet{1} << warp->place);
    }
  }

  static constexpr size_t unlimited = max_places;
  double threshold_;
  size_t least_;
  memory::Divisor history_;
  std::vector<const ResidentWarp*> by_age_;
  std::vector<std::vector<Use>> uses_;  // By slot in the SM. Empty for the other sub-cores' warps.
  size_t limit_ = unlimited;
  uint32_t reads_ = 0;  // In this period.
  uint32_t lost_ = 0;
  Cycle last_tick_ = 0;
  unsigned current_ = 0;
};

const config::Registered<WarpScheduler, CacheAware> registered{"cache_aware"};

}  // namespace
}  // namespace warpsim::sm
