#include "sim/exec/step.h"

#include <algorithm>
#include <bit>

namespace warpsim::exec {
namespace {

[[gnu::noinline]] void merge(Access& access, const isa::Footprint& footprint, Address lowest) {
  isa::for_each_bit(access.lanes, [&](unsigned lane) { access.addresses[lane] = access.address(lane); });
  isa::for_each_bit(footprint.lanes & ~access.lanes,
                    [&](unsigned lane) { access.addresses[lane] = lowest + footprint.offset(lane); });
  access.pattern = Access::Pattern::scattered;
  access.lanes |= footprint.lanes;
  access.bytes = std::max(access.bytes, footprint.bytes);
}

void widen(const isa::Row& __restrict offsets, Address lowest,
           std::array<Address, isa::warp_size>& __restrict addresses) {
  for (unsigned lane = 0; lane < isa::warp_size; ++lane) addresses[lane] = lowest + offsets.lane[lane];
}

}  // namespace

void Step::add(const isa::Footprint& footprint, uint64_t shift) {
  const Address lowest = footprint.lowest + shift;
  for (Access& earlier : std::span(accesses.data(), access_count)) {
    if (earlier.space == footprint.space && earlier.kind == footprint.kind) return merge(earlier, footprint, lowest);
  }
  Access& access = accesses[access_count++];
  access.space = footprint.space;
  access.kind = footprint.kind;
  access.pattern = footprint.pattern;
  access.bytes = footprint.bytes;
  access.lanes = footprint.lanes;
  access.base = lowest;
  if (footprint.pattern == Access::Pattern::unit)
    access.base -= Address{footprint.bytes} * std::countr_zero(footprint.lanes);
  if (footprint.pattern == Access::Pattern::scattered) widen(*footprint.offsets, lowest, access.addresses);
}

}  // namespace warpsim::exec
