// The vector code behind the coalescer: which lanes of a warp share a line, an address or a bank.
// Only the low 32 bits of a line's number or an address are compared.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/lanes.h"
#include "sim/memory/request.h"

namespace warpsim::sm {

using LaneAddresses = std::array<uint64_t, isa::warp_size>;

// NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): these are outputs, on a hot path.
struct LineGroups {
  size_t count;
  std::array<isa::LaneMask, isa::warp_size> lanes;                // Of each line, in the order of their first lanes.
  std::array<isa::LaneMask, memory::sectors_per_line> by_sector;  // The lanes at each sector of their line.
};

struct Peers {
  isa::Row of;            // For each lane, the lanes that are like it.
  isa::LaneMask leaders;  // The first of each kind.
};
// NOLINTEND(cppcoreguidelines-pro-type-member-init)

void group_by_line(const LaneAddresses& addresses, isa::LaneMask lanes, LineGroups& groups);
void find_peers(const LaneAddresses& addresses, isa::LaneMask lanes, Peers& peers);

// The most distinct addresses (or, with `turns`, lanes) in one of `banks` 4-byte banks. `bytes` is a power of two.
uint32_t deepest_bank(const LaneAddresses& addresses, isa::LaneMask lanes, uint32_t bytes, uint32_t banks, bool turns);

}  // namespace warpsim::sm
