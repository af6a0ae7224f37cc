// Turns the addresses of a warp's lanes into the work of the memory pipeline: cache lines, or passes over banks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/step.h"
#include "sim/memory/request.h"

namespace warpsim::sm {

using Lines = std::vector<memory::LineAccess>;

// Appends the lines that the access touches, each once, in the order of their first lanes.
void coalesce(const exec::Access& access, Lines& lines);

// The texture unit works on four lanes at a time. These are sums over those quads.
struct Quads {
  uint32_t lines = 0;
  uint32_t sectors = 0;
};

// The same for all the texels of a texture instruction.
Quads coalesce_texture(std::span<const exec::Access> accesses, Lines& lines);

// The same for local memory, where a line holds the same word of each lane. `first` is the warp's first line.
void coalesce_local(const exec::Access& access, memory::Line first, Lines& lines);

struct Wavefronts {
  uint32_t taken = 0;
  uint32_t ideal = 0;  // With no bank conflicts.
};

// A bank gives one word a pass, to any number of lanes; but with `turns` they take turns even on the same word.
// L1 keeps its data in the same banks.
Wavefronts wavefronts(const exec::Access& access, uint32_t banks, bool turns);

// Calls `visit` with each distinct address.
template <class Visit>
void for_each_distinct_address(const exec::Access& access, Visit&& visit) {
  if (access.pattern == exec::Access::Pattern::uniform) return visit(access.base);
  for (isa::LaneMask left = access.lanes; left != 0;) {
    const exec::Address address = access.address(std::countr_zero(left));
    isa::for_each_bit(left, [&](unsigned lane) { left &= ~(isa::LaneMask{access.address(lane) == address} << lane); });
    visit(address);
  }
}

}  // namespace warpsim::sm
