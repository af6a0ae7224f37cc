// Small operations on rows, for code that is not itself compiled for each set of vector instructions.
#pragma once

#include <bit>
#include <cstdint>

#include "isa/lanes.h"

namespace warpsim::isa {

inline uint64_t wide_value(const Row* rows, unsigned lane) {
  return rows[0].lane[lane] | uint64_t{rows[1].lane[lane]} << 32U;
}

inline void set_wide_value(Row* rows, unsigned lane, uint64_t value) {
  rows[0].lane[lane] = static_cast<uint32_t>(value);
  rows[1].lane[lane] = static_cast<uint32_t>(value >> 32U);
}

inline unsigned first_lane(LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

// The order of a store's lanes: where several write to one place the lowest wins, as on an H100.
template <class Visit>
[[gnu::always_inline]] inline void for_each_lane_down(LaneMask lanes, Visit visit) {
  if (lanes == all_lanes) {
#pragma GCC unroll 4
    for (unsigned above = 0; above < warp_size; ++above) visit(warp_size - 1 - above);
    return;
  }
  while (lanes != 0) {
    const unsigned lane = std::bit_width(lanes) - 1;
    lanes ^= 1U << lane;
    visit(lane);
  }
}

// Copies `from` to `to` in `lanes`.
void copy_lanes(const Row& from, Row& to, LaneMask lanes);

// A bit for each lane of `row` that holds `value`.
LaneMask lanes_holding(const Row& row, uint32_t value);

// Calls `visit(value, lanes)` for each different value that `lanes` hold.
template <class Visit>
void for_each_value(const Row& row, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const uint32_t value = row.lane[first_lane(lanes)];
    const LaneMask same = lanes & lanes_holding(row, value);
    visit(value, same);
    lanes &= ~same;
  }
}

}  // namespace warpsim::isa
