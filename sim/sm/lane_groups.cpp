#include "sim/sm/lane_groups.h"

#include <algorithm>
#include <bit>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/sm/lane_groups.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpsim::sm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using isa::LaneMask;
using isa::Row;
using isa::warp_size;
using Words = hn::CappedTag<uint32_t, warp_size>;
constexpr Words words;

HWY_INLINE auto read(const Row& row, size_t lane) { return hn::Load(words, &row.lane[lane]); }

// The lanes where `test`, given a vector's first lane, is true.
template <class Test>
HWY_INLINE LaneMask lanes_where(Test test) {
  LaneMask result = 0;
  HWY_UNROLL(4)
  for (size_t lane = 0; lane < warp_size; lane += hn::Lanes(words)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(words, test(lane), reinterpret_cast<uint8_t*>(&bits));
    result |= static_cast<LaneMask>(bits) << lane;
  }
  return result;
}

HWY_INLINE LaneMask lanes_equal(const Row& row, uint32_t value) {
  return lanes_where([&](size_t lane) { return hn::Eq(read(row, lane), hn::Set(words, value)); });
}

template <class Key>
HWY_INLINE Row keys_of(Key key) {
  Row keys;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t lane = 0; lane < warp_size; ++lane) keys.lane[lane] = static_cast<uint32_t>(key(lane));
  return keys;
}

HWY_INLINE void peers_by(const Row& keys, LaneMask lanes, Peers& peers) {
  for (size_t lane = 0; lane < warp_size; lane += hn::Lanes(words)) {
    const auto own = read(keys, lane);
    auto same = hn::Zero(words);
    HWY_UNROLL(8)
    for (unsigned other = 0; other < warp_size; ++other) {
      same = hn::IfThenElse(hn::Eq(own, hn::Set(words, keys.lane[other])), hn::Or(same, hn::Set(words, 1U << other)),
                            same);
    }
    hn::Store(hn::And(same, hn::Set(words, lanes)), words, &peers.of.lane[lane]);
  }
  peers.leaders = lanes & lanes_where([&](size_t lane) {
                    const auto earlier = hn::Sub(hn::Shl(hn::Set(words, 1), hn::Iota(words, lane)), hn::Set(words, 1));
                    return hn::Eq(hn::And(read(peers.of, lane), earlier), hn::Zero(words));
                  });
}

void lines_of(const LaneAddresses& addresses, LaneMask lanes, LineGroups& groups) {
  const Row lines = keys_of([&](size_t lane) { return addresses[lane] / memory::line_bytes; });
  const Row sectors = keys_of([&](size_t lane) { return addresses[lane] % memory::line_bytes / memory::sector_bytes; });
  HWY_UNROLL(4)
  for (uint32_t sector = 0; sector < memory::sectors_per_line; ++sector)
    groups.by_sector[sector] = lanes_equal(sectors, sector);
  size_t count = 0;
  while (lanes != 0) {
    const LaneMask group = lanes & lanes_equal(lines, lines.lane[std::countr_zero(lanes)]);
    groups.lanes[count++] = group;
    lanes ^= group;
  }
  groups.count = count;
}

void peers_of(const LaneAddresses& addresses, LaneMask lanes, Peers& peers) {
  peers_by(keys_of([&](size_t lane) { return addresses[lane]; }), lanes, peers);
}

// A wide access covers adjacent banks, so it is enough to count in units of its width, and columns of such units.
uint32_t deepest(const LaneAddresses& addresses, LaneMask lanes, uint32_t bytes, uint32_t banks, bool turns) {
  const int shift = std::countr_zero(bytes);
  const uint32_t column_count = std::max(banks * 4 >> shift, 1U);
  const Row units = keys_of([&](size_t lane) { return static_cast<uint32_t>(addresses[lane]) >> shift; });

  // Most accesses lie within one row of the banks, counting from their first lane.
  const auto first = hn::Set(words, units.lane[std::countr_zero(lanes)]);
  const LaneMask in_row =
      lanes_where([&](size_t lane) { return hn::Lt(hn::Sub(read(units, lane), first), hn::Set(words, column_count)); });
  if (!turns && (lanes & ~in_row) == 0) return 1;

  Peers peers;
  if (!turns) {
    peers_by(units, lanes, peers);
    lanes = peers.leaders;
  }
  peers_by(std::has_single_bit(column_count)
               ? keys_of([&](size_t lane) { return units.lane[lane] & (column_count - 1); })
               : keys_of([&](size_t lane) { return units.lane[lane] % column_count; }),
           lanes, peers);
  if (peers.leaders == lanes) return 1;
  auto most = hn::Zero(words);
  for (size_t lane = 0; lane < warp_size; lane += hn::Lanes(words))
    most = hn::Max(most, hn::PopulationCount(read(peers.of, lane)));
  return hn::GetLane(hn::MaxOfLanes(words, most));
}

}  // namespace
}  // namespace warpsim::sm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpsim::sm {

HWY_EXPORT(lines_of);
HWY_EXPORT(peers_of);
HWY_EXPORT(deepest);

void group_by_line(const LaneAddresses& addresses, isa::LaneMask lanes, LineGroups& groups) {
  HWY_DYNAMIC_DISPATCH(lines_of)(addresses, lanes, groups);
}

void find_peers(const LaneAddresses& addresses, isa::LaneMask lanes, Peers& peers) {
  HWY_DYNAMIC_DISPATCH(peers_of)(addresses, lanes, peers);
}

uint32_t deepest_bank(const LaneAddresses& addresses, isa::LaneMask lanes, uint32_t bytes, uint32_t banks, bool turns) {
  return HWY_DYNAMIC_DISPATCH(deepest)(addresses, lanes, bytes, banks, turns);
}

}  // namespace warpsim::sm
#endif
