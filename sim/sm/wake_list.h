// When each warp of a sub-core can issue: the later of its own time and the time at which the unit that it needs
// opens. Times are kept as 16-bit offsets in short arrays, so a few vector instructions look at all the warps at once,
// and a sub-core never has to try a cycle in which nothing can issue.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "sim/sm/warp_scheduler.h"

namespace warpsim::sm {

class WakeList {
 public:
  explicit WakeList(unsigned places) : groups_((places + width - 1) / width) { std::ranges::fill(ready_at_, never); }

  void schedule(unsigned place, Cycle ready, Unit unit) {
    Group& group = offsets_[place / width];
    ready_at_[place] = ready;
    scheduled_ |= WarpSet{1} << place;
    group.ready[place % width] = offset(ready);
    group.unit[place % width] = static_cast<uint16_t>(unit);
    group.opens[place % width] = offset(opens_at_[static_cast<size_t>(unit)]);
  }

  void remove(unsigned place) {
    ready_at_[place] = never;
    scheduled_ &= ~(WarpSet{1} << place);
    offsets_[place / width].ready[place % width] = far;
  }

  void set_opening(Unit unit, Cycle opens) {
    opens_at_[static_cast<size_t>(unit)] = opens;
    const uint16_t when = offset(opens);
    for (unsigned g = 0; g < groups_; ++g) {
      Group& group = offsets_[g];
      for (unsigned i = 0; i < width; ++i) {
        group.opens[i] = group.unit[i] == static_cast<uint16_t>(unit) ? when : group.opens[i];
      }
    }
  }

  // `now` never goes back.
  WarpSet due(Cycle now) {
    if (now - epoch_ >= far / 2) rebase(now);
    const uint16_t when = offset(now);
    WarpSet result = 0;
    for (unsigned g = 0; g < groups_; ++g) {
      const Group& group = offsets_[g];
      uint16_t bits = 0;
      for (unsigned i = 0; i < width; ++i) {
        bits |= static_cast<uint16_t>(std::max(group.ready[i], group.opens[i]) <= when ? 0xffff : 0) & bit[i];
      }
      result |= WarpSet{bits} << (g * width);
    }
    return result;
  }

  [[nodiscard]] Cycle earliest() const {
    uint16_t least = far;
    for (unsigned g = 0; g < groups_; ++g) {
      const Group& group = offsets_[g];
      for (unsigned i = 0; i < width; ++i) least = std::min(least, std::max(group.ready[i], group.opens[i]));
    }
    return least != far ? epoch_ + least : earliest_of(scheduled_);
  }

  [[nodiscard]] Cycle earliest_of(WarpSet warps) const {
    Cycle least = never;
    isa::for_each_bit(warps & scheduled_, [&](unsigned place) {
      least = std::min(least, std::max(ready_at_[place], opens_at_[offsets_[place / width].unit[place % width]]));
    });
    return least;
  }

 private:
  static constexpr unsigned width = 16;
  static constexpr uint16_t far = 0xffff;
  using Lanes = std::array<uint16_t, width>;
  static constexpr Lanes bit{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

  struct alignas(32) Group {
    Group() { ready.fill(far); }
    Lanes ready{};
    Lanes opens{};
    Lanes unit{};
  };

  [[nodiscard]] uint16_t offset(Cycle cycle) const {
    return static_cast<uint16_t>(std::min<Cycle>(std::max(cycle, epoch_) - epoch_, far));
  }

  void rebase(Cycle now) {
    epoch_ = now;
    isa::for_each_bit(scheduled_, [&](unsigned place) {
      schedule(place, ready_at_[place], static_cast<Unit>(offsets_[place / width].unit[place % width]));
    });
  }

  unsigned groups_;
  Cycle epoch_ = 0;
  WarpSet scheduled_ = 0;
  std::array<Cycle, unit_count> opens_at_{};
  std::array<Group, 64 / width> offsets_;
  std::array<Cycle, 64> ready_at_{};
};

}  // namespace warpsim::sm
