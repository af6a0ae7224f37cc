// When each warp of a sub-core can issue: the later of its own time and the time at which the unit that it needs
// opens. Times are kept as 16-bit offsets in short vectors, so a few instructions look at all the warps at once, and a
// sub-core never has to try a cycle in which nothing can issue.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/memory/prefetch.h"
#include "sim/sm/offsets.h"
#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {

class WakeList {
 public:
  explicit WakeList(unsigned places) : group_count_((places + width - 1) / width) {}

  void schedule(unsigned place, Cycle ready, Unit unit) {
    scheduled_ |= WarpSet{1} << place;
    ready_at_[place] = ready;
    Group& group = groups_[place / width];
    group.ready.set(place % width, offset(ready));
    group.opens.set(place % width, offset(opens_at_[static_cast<size_t>(unit)]));
    group.unit.set(place % width, static_cast<uint16_t>(unit));
  }

  void remove(unsigned place) {
    scheduled_ &= ~(WarpSet{1} << place);
    groups_[place / width].ready.set(place % width, far);
  }

  void set_opening(Unit unit, Cycle opens) {
    opens_at_[static_cast<size_t>(unit)] = opens;
    const uint16_t when = offset(opens);
    for_each_group([&](Group& group, unsigned /*first*/) {
      group.opens.set_where(group.unit, static_cast<uint16_t>(unit), when);
    });
  }

  struct Due {
    Cycle cycle = never;
    WarpSet warps = 0;
  };

  // The first cycle, from `floor` on, in which any warp can issue. `floor` never goes back.
  [[gnu::always_inline]] Due next(Cycle floor) {
    uint16_t least = far;
    for_each_group([&](const Group& group, unsigned /*first*/) {
      least = std::min(least, max(group.ready, group.opens).least());
    });
    const uint16_t when = std::max(least, offset(floor));
    if (when == far) return scheduled_ == 0 ? Due{} : next_of(scheduled_, floor);

    WarpSet warps = 0;
    for_each_group([&](const Group& group, unsigned first) {
      warps |= WarpSet{max(group.ready, group.opens).at_most(when)} << first;
    });
    return {epoch_ + when, warps};
  }

  // The same among some of the warps, however far off it is.
  Due next_of(WarpSet warps, Cycle floor);
  // Keeps the offsets small.
  void catch_up(Cycle now) {
    if (now - epoch_ >= far / 2) [[unlikely]]
      rebase(now);
  }
  // The warps that can issue before `end`, leaving aside their units.
  [[nodiscard]] WarpSet ready_before(Cycle end) const;

  void prefetch() const {
    memory::prefetch(this, groups_.data() + group_count_);
    memory::prefetch(ready_at_.data(), ready_at_.data() + size_t{group_count_} * width);
  }

 private:
  static constexpr unsigned width = Offsets::size;
  static constexpr uint16_t far = 0xffff;  // The offset of anything that is too far off, or not scheduled.

  // For each of `width` places: when its warp is ready, when its unit opens, and which unit that is.
  struct Group {
    Offsets ready{far};
    Offsets opens;
    Offsets unit;
  };

  template <class Visit>
  void for_each_group(Visit&& visit) {
    visit(groups_[0], 0);
    for (unsigned g = 1; g < group_count_; ++g) [[unlikely]]
      visit(groups_[g], g * width);
  }

  [[nodiscard]] uint16_t offset(Cycle cycle) const {
    return static_cast<uint16_t>(std::min<Cycle>(std::max(cycle, epoch_) - epoch_, far));
  }
  [[nodiscard]] Unit unit_of(unsigned place) const {
    return static_cast<Unit>(groups_[place / width].unit[place % width]);
  }
  void rebase(Cycle now);

  unsigned group_count_;
  Cycle epoch_ = 0;  // What the offsets count from.
  WarpSet scheduled_ = 0;
  std::array<Cycle, unit_count> opens_at_{};
  std::array<Group, max_places / width> groups_;
  std::array<Cycle, max_places> ready_at_{};
};

}  // namespace warpsim::sm
