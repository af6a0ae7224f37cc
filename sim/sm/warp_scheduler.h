// Chooses which warp of a sub-core issues. Each sub-core has an instance of its own.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/config/policy.h"
#include "sim/memory/l1_cache.h"
#include "sim/sm/resident.h"

namespace warpsim::sm {

// A warp's place is its position in its sub-core, which it keeps for its life.
inline constexpr unsigned max_places = config::sm::most_warps_per_sub_core;
using WarpSet = uint64_t;  // A bit for each place.

// A sub-core's warps, some of which can issue now.
class ReadyWarps {
 public:
  ReadyWarps(Cycle now, WarpSet ready, std::span<const ResidentWarp> warps, const uint64_t* ages)
      : now_(now), ready_(ready), warps_(warps), ages_(ages) {}

  [[nodiscard]] Cycle now() const { return now_; }
  [[nodiscard]] WarpSet set() const { return ready_; }
  [[nodiscard]] bool contains(unsigned place) const { return ((ready_ >> place) & 1U) != 0; }
  // Only those of `warps`, of which one must be ready.
  [[nodiscard]] ReadyWarps among(WarpSet warps) const { return {now_, ready_ & warps, warps_, ages_}; }
  // Any warp of the sub-core: see its age, block, reason and op. A policy's own counters go in its tally.
  [[nodiscard]] const ResidentWarp& operator[](unsigned place) const { return warps_[place]; }

  [[nodiscard]] unsigned oldest() const { return least(ages_); }
  [[nodiscard]] unsigned youngest() const { return extreme(ages_, 0); }
  // The ready warp with the least key. `keys` is by place; only their low 58 bits count, and the last place wins a tie.
  [[nodiscard]] unsigned least(const uint64_t* keys) const { return extreme(keys, ~uint64_t{0}); }
  // The first that is ready after `place`, going round.
  [[nodiscard]] unsigned after(unsigned place) const {
    const WarpSet later = ready_ & (~WarpSet{1} << place);
    return std::countr_zero(later != 0 ? later : ready_);
  }

 private:
  // The greatest of the keys with the bits of `flip` inverted. Each carries its place along, below it.
  [[nodiscard]] unsigned extreme(const uint64_t* keys, uint64_t flip) const {
    if (std::has_single_bit(ready_)) return std::countr_zero(ready_);
    uint64_t best = 0;
    isa::for_each_bit(ready_,
                      [&](unsigned place) { best = std::max(best, (keys[place] ^ flip) * max_places + place); });
    return best % max_places;
  }

  Cycle now_;
  WarpSet ready_;
  std::span<const ResidentWarp> warps_;
  const uint64_t* ages_;
};

class WarpScheduler {
 public:
  virtual ~WarpScheduler() = default;

  // Returns the place of a ready warp. There is always one.
  virtual unsigned pick(const ReadyWarps& ready) = 0;

  virtual void on_start(const ResidentWarp& /*warp*/) {}
  virtual void on_exit(const ResidentWarp& /*warp*/) {}
  // Every access to the SM's L1, if `watches_l1`. Its `warp` is a ResidentWarp::slot.
  virtual void on_l1(const memory::L1Event& /*event*/) {}
  // Before a pick, if `tick_period` cycles have passed since the last tick.
  virtual void tick(Cycle /*now*/, std::span<const ResidentWarp> /*warps*/) {}

  // Throttling: only these may issue, for as long as any of them is neither waiting at a barrier nor gone. It cannot
  // hang a kernel, nor can an unfair `pick`: see sm.starvation_limit.
  WarpSet allowed = ~WarpSet{0};
  Cycle tick_period = 0;  // 0 for no ticks. Set it in the constructor, or in a tick.
  bool watches_l1 = false;
};

inline const config::Choice warp_scheduler{"sm.scheduler", config::Policies<WarpScheduler>::names,
                                           "Which ready warp a sub-core issues."};

}  // namespace warpsim::sm
