// A warp's 32 lanes: a bit for each, or a word for each.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warpsim::isa {

inline constexpr unsigned warp_size = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask all_lanes = 0xffffffff;

// One 32-bit register of a warp. A 64-bit value takes two adjacent rows, the low words first.
struct alignas(64) Row {
  std::array<uint32_t, warp_size> lane;
};

// Calls `visit` with the position of each set bit, lowest first.
template <class Mask, class Visit>
void for_each_bit(Mask mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace warpsim::isa
