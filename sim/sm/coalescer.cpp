#include "sim/sm/coalescer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sim/sm/lane_groups.h"

namespace warpsim::sm {
namespace {

using exec::Access;
using exec::Address;
using isa::LaneMask;
using memory::line_bytes;
using memory::LineAccess;
using memory::sector_bytes;

// Whether the lanes are one unbroken run.
bool adjacent(LaneMask lanes) { return (lanes & (lanes + (lanes & -lanes))) == 0; }

// How many groups of four have any of these lanes.
int quads_in(LaneMask lanes) { return std::popcount((lanes | lanes >> 1U | lanes >> 2U | lanes >> 3U) & 0x11111111U); }

// Bytes [begin, end), each touched once.
void add_range(Address begin, Address end, Lines& lines) {
  const auto between = [](uint32_t first, uint32_t last) {
    return static_cast<memory::Sectors>(((1U << last) - 1) & ~((1U << first) - 1));
  };
  for (Address start = begin / line_bytes * line_bytes; start < end; start += line_bytes) {
    const auto from = static_cast<uint32_t>(std::max(begin, start) - start);
    const auto to = static_cast<uint32_t>(std::min(end, start + line_bytes) - start);
    LineAccess& line = lines.emplace_back();
    line.line = start / line_bytes;
    line.sectors = between(from / sector_bytes, (to + sector_bytes - 1) / sector_bytes);
    line.whole = between((from + sector_bytes - 1) / sector_bytes, to / sector_bytes);
    line.partial_bytes = to - from - memory::count(line.whole) * sector_bytes;
    line.passes = memory::count(line.sectors);
  }
}

// Says what a write or atomic does to each sector. `peers` has, for each lane, the lanes at its address.
void describe_write(const Access& access, LaneMask lanes, const LineGroups& groups, const Peers& peers,
                    LineAccess& line) {
  isa::for_each_bit(unsigned{line.sectors}, [&](unsigned sector) {
    const LaneMask in_sector = lanes & groups.by_sector[sector];
    const uint32_t bytes = std::popcount(in_sector & peers.leaders) * access.bytes;
    line.whole |= (bytes / sector_bytes) << sector;
    line.partial_bytes += bytes % sector_bytes;
    int most = 1;
    isa::for_each_bit(in_sector & ~peers.leaders,
                      [&](unsigned lane) { most = std::max(most, std::popcount(peers.of.lane[lane])); });
    line.passes += most;
  });
}

void add_scattered(const Access& access, Lines& lines) {
  LineGroups groups;
  group_by_line(access.addresses, access.lanes, groups);
  Peers peers;
  if (access.kind != Access::Kind::load) find_peers(access.addresses, access.lanes, peers);
  for (const LaneMask lanes : std::span(groups.lanes).first(groups.count)) {
    LineAccess& line = lines.emplace_back();
    line.line = access.addresses[std::countr_zero(lanes) % isa::warp_size] / line_bytes;
#pragma GCC unroll 4
    for (unsigned sector = 0; sector < memory::sectors_per_line; ++sector)
      line.sectors |= ((lanes & groups.by_sector[sector]) != 0 ? 1U : 0U) << sector;
    if (access.kind != Access::Kind::load) describe_write(access, lanes, groups, peers, line);
  }
}

// The same access, with every address written out.
Access scattered(const Access& access) {
  Access result{.kind = access.kind, .bytes = access.bytes, .lanes = access.lanes};
  for (unsigned lane = 0; lane < isa::warp_size; ++lane) result.addresses[lane] = access.address(lane);
  return result;
}

// Whether each lane has the address of the lane that is `distance` away, where both are active.
bool paired(const Access& access, unsigned distance) {
  const LaneMask lower = distance == 1 ? 0x55555555 : 0x33333333;
  for (LaneMask left = access.lanes & (access.lanes >> distance) & lower; left != 0; left &= left - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(left));
    if (access.addresses[lane] != access.addresses[lane + distance]) return false;
  }
  return true;
}

}  // namespace

void coalesce(const Access& access, Lines& lines) {
  if (access.pattern == Access::Pattern::scattered) return add_scattered(access, lines);
  if (access.pattern == Access::Pattern::uniform) {
    add_range(access.base, access.base + access.bytes, lines);
    lines.back().passes = std::popcount(access.lanes);
  } else if (adjacent(access.lanes)) {
    add_range(access.address(std::countr_zero(access.lanes)), access.address(std::bit_width(access.lanes)), lines);
  } else {
    add_scattered(scattered(access), lines);
  }
}

Quads coalesce_texture(std::span<const Access> accesses, Lines& lines) {
  const size_t first = lines.size();
  if (accesses.front().kind != Access::Kind::load) {
    coalesce(accesses.front(), lines);
    Quads quads{static_cast<uint32_t>(lines.size() - first)};
    for (const LineAccess& line : std::span(lines).subspan(first)) quads.sectors += memory::count(line.sectors);
    return quads;
  }

  // For each sector of each line, the lanes that want it for any of their texels.
  using BySector = std::array<LaneMask, memory::sectors_per_line>;
  std::array<BySector, std::tuple_size_v<decltype(exec::Step::accesses)> * isa::warp_size>
      users;  // NOLINT(*-member-init)
  const auto add = [&](const Access& access) {
    LineGroups groups;
    group_by_line(access.addresses, access.lanes, groups);
    const auto known = static_cast<ptrdiff_t>(lines.size() - first);
    for (const LaneMask lanes : std::span(groups.lanes).first(groups.count)) {
      const memory::Line line = access.addresses[std::countr_zero(lanes)] / line_bytes;
      const LineAccess* const begin = lines.data() + first;
      auto index = static_cast<size_t>(std::ranges::find(begin, begin + known, line, &LineAccess::line) - begin);
      if (index == static_cast<size_t>(known)) {
        index = lines.size() - first;
        lines.push_back({.line = line});
        users[index] = {};
      }
      for (unsigned sector = 0; sector < memory::sectors_per_line; ++sector)
        users[index][sector] |= lanes & groups.by_sector[sector];
    }
  };
  for (const Access& access : accesses) {
    if (access.pattern == Access::Pattern::scattered) {
      add(access);
    } else {
      add(scattered(access));
    }
  }

  Quads quads;
  for (size_t index = 0; first + index < lines.size(); ++index) {
    const BySector& lanes = users[index];
    quads.lines += quads_in(lanes[0] | lanes[1] | lanes[2] | lanes[3]);
    for (unsigned sector = 0; sector < memory::sectors_per_line; ++sector) {
      quads.sectors += quads_in(lanes[sector]);
      lines[first + index].sectors |= (lanes[sector] != 0 ? 1U : 0U) << sector;
    }
  }
  return quads;
}

void coalesce_local(const Access& access, memory::Line first, Lines& lines) {
  for (uint32_t word = 0; word * 4 < access.bytes; ++word) {
    Access part{.kind = access.kind, .bytes = std::min<uint8_t>(access.bytes, 4), .lanes = access.lanes};
    const auto place = [&](Address offset) { return (first + offset / 4 + word) * line_bytes + offset % 4; };
    if (access.pattern == Access::Pattern::uniform && access.bytes >= 4) {
      part.pattern = Access::Pattern::unit;
      part.base = place(access.base);
    } else {
      for (unsigned lane = 0; lane < isa::warp_size; ++lane)
        part.addresses[lane] = place(access.address(lane)) + lane * 4ULL;
    }
    coalesce(part, lines);
  }
}

// Wide accesses are served by half or quarter warps, two of which go together if neighbours read the same address.
Wavefronts wavefronts(const Access& access, uint32_t banks, bool turns) {
  uint32_t parts = std::max(access.bytes / 4U, 1U);
  if (access.pattern == Access::Pattern::uniform) {
    const uint32_t ideal = (parts + 1) / 2;
    return {turns ? std::max<uint32_t>(std::popcount(access.lanes), ideal) : ideal, ideal};
  }
  const bool unit = access.pattern == Access::Pattern::unit;
  if (unit && banks < isa::warp_size) return wavefronts(scattered(access), banks, turns);
  if (!unit && parts > 1 && access.kind == Access::Kind::load && (paired(access, 1) || paired(access, 2))) parts /= 2;

  Wavefronts result;
  const uint32_t size = isa::warp_size / parts;
  for (uint32_t first = 0; first < isa::warp_size; first += size) {
    const LaneMask lanes = access.lanes & (isa::all_lanes >> (isa::warp_size - size) << first);
    if (lanes == 0) continue;
    ++result.ideal;
    result.taken += unit ? 1 : deepest_bank(access.addresses, lanes, std::max<uint32_t>(access.bytes, 4), banks, turns);
  }
  return result;
}

}  // namespace warpsim::sm
