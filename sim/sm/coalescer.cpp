#include "sim/sm/coalescer.h"

#include <algorithm>
#include <array>
#include <bit>

namespace warpsim::sm {
namespace {

using exec::Access;
using exec::Address;
using isa::LaneMask;
using memory::line_bytes;
using memory::LineAccess;
using memory::sector_bytes;

// Gathers pieces of lines, down to the byte for writes and to the word for atomics.
class Gatherer {
 public:
  Gatherer(Lines& lines, Access::Kind kind) : lines_(lines), first_(lines.size()), kind_(kind) { table_.fill(0); }

  void add(Address address, uint32_t bytes) {
    const size_t index = index_of(address / line_bytes);
    const uint32_t sector = address / sector_bytes % 4;
    lines_[first_ + index].sectors |= 1U << sector;
    if (kind_ == Access::Kind::load) return;
    details_[index].bytes[sector] |= ((1U << bytes) - 1) << (address % sector_bytes);
    if (kind_ == Access::Kind::atomic) ++details_[index].lanes[address / 4 % 32];
  }

  void finish() {
    if (kind_ == Access::Kind::load) return;
    for (size_t index = 0; first_ + index < lines_.size(); ++index) {
      LineAccess& line = lines_[first_ + index];
      for (uint32_t sector = 0; sector < 4; ++sector) {
        const uint32_t bytes = details_[index].bytes[sector];
        line.whole |= (bytes == 0xffffffff ? 1U : 0U) << sector;
        line.partial_bytes += std::popcount(bytes) % sector_bytes;
        if (kind_ != Access::Kind::atomic) continue;
        line.passes += *std::max_element(&details_[index].lanes[sector * 8], &details_[index].lanes[sector * 8 + 7] + 1);
      }
    }
  }

 private:
  struct Detail {
    std::array<uint32_t, 4> bytes;
    std::array<uint8_t, 32> lanes;
  };

  size_t index_of(memory::Line line) {
    if (line == last_line_) return last_index_;
    last_line_ = line;
    const size_t count = lines_.size() - first_;
    size_t bucket = (line * 0x9e3779b97f4a7c15ULL) >> 57U;
    for (size_t probes = 0; table_[bucket] != 0 && probes < table_.size(); ++probes) {
      if (lines_[first_ + table_[bucket] - 1].line == line) return last_index_ = table_[bucket] - 1;
      bucket = (bucket + 1) % table_.size();
    }
    if (count < table_.size()) table_[bucket] = count + 1;
    if (kind_ != Access::Kind::load) details_[count] = {};
    lines_.push_back({.line = line});
    return last_index_ = count;
  }

  Lines& lines_;
  size_t first_;
  Access::Kind kind_;
  memory::Line last_line_ = 0;
  size_t last_index_ = 0;
  std::array<uint8_t, 128> table_;  // One more than a line's index. Only a texture fetch can have more lines.
  std::array<Detail, 128> details_;
};

// Bytes [begin, end), each touched once.
void add_range(Address begin, Address end, Lines& lines) {
  for (Address start = begin / line_bytes * line_bytes; start < end; start += line_bytes) {
    const auto from = static_cast<uint32_t>(std::max(begin, start) - start);
    const auto to = static_cast<uint32_t>(std::min(end, start + line_bytes) - start);
    const auto below = [](uint32_t sector) { return (1U << sector) - 1; };
    const auto sectors = static_cast<memory::Sectors>(below((to + sector_bytes - 1) / sector_bytes) & ~below(from / sector_bytes));
    const auto whole = static_cast<memory::Sectors>(below(to / sector_bytes) & ~below((from + sector_bytes - 1) / sector_bytes));
    lines.push_back({start / line_bytes, sectors, whole, static_cast<uint8_t>(to - from - memory::count(whole) * sector_bytes),
                     static_cast<uint8_t>(memory::count(sectors))});
  }
}

bool adjacent(LaneMask lanes) { return (lanes & (lanes + (lanes & -lanes))) == 0; }

// The most distinct words (or, with `turns`, lanes) in one bank.
uint32_t deepest_bank(const Access& access, LaneMask lanes, uint32_t banks, bool turns) {
  // A wide access covers adjacent banks, so it is enough to count in units of its width.
  const unsigned shift = std::countr_zero(std::max<uint32_t>(access.bytes, 4));
  const uint32_t columns = std::max(banks * 4 >> shift, 1U);
  std::array<LaneMask, 64> users{};
  std::array<uint32_t, isa::warp_size> units;
  uint32_t deepest = 0;
  isa::for_each_bit(lanes, [&](unsigned lane) {
    const auto unit = units[lane] = static_cast<uint32_t>(access.address(lane) >> shift);
    LaneMask& others = users[std::has_single_bit(columns) ? unit & (columns - 1) : unit % columns];
    bool shared = false;
    if (!turns) isa::for_each_bit(others, [&](unsigned other) { shared |= units[other] == unit; });
    others |= LaneMask{!shared} << lane;
    deepest = std::max<uint32_t>(deepest, std::popcount(others));
  });
  return deepest;
}

// Whether each lane has the address of the lane that is `distance` away, where both are active.
bool paired(const Access& access, unsigned distance) {
  bool all = true;
  isa::for_each_bit(access.lanes, [&](unsigned lane) {
    all &= ((access.lanes >> (lane ^ distance)) & 1U) == 0 || access.address(lane) == access.address(lane ^ distance);
  });
  return all;
}

}  // namespace

void coalesce(std::span<const Access> accesses, Lines& lines) {
  const Access& first = accesses.front();
  if (accesses.size() == 1 && first.pattern == Access::Pattern::unit && adjacent(first.lanes)) {
    return add_range(first.address(std::countr_zero(first.lanes)), first.base + uint64_t{first.bytes} * std::bit_width(first.lanes), lines);
  }
  if (accesses.size() == 1 && first.pattern == Access::Pattern::uniform) {
    add_range(first.base, first.base + first.bytes, lines);
    lines.back().passes = std::popcount(first.lanes);
    return;
  }
  Gatherer gatherer(lines, first.kind);
  for (const Access& access : accesses) {
    isa::for_each_bit(access.lanes, [&](unsigned lane) { gatherer.add(access.address(lane), access.bytes); });
  }
  gatherer.finish();
}

void coalesce_local(const Access& access, memory::Line first, Lines& lines) {
  const uint32_t words = (access.bytes + 3U) / 4;
  if (access.pattern == Access::Pattern::uniform && access.bytes >= 4 && adjacent(access.lanes)) {
    for (uint32_t word = 0; word < words; ++word) {
      const Address start = (first + access.base / 4 + word) * line_bytes;
      add_range(start + 4ULL * std::countr_zero(access.lanes), start + 4ULL * std::bit_width(access.lanes), lines);
    }
    return;
  }
  Gatherer gatherer(lines, access.kind);
  for (uint32_t word = 0; word < words; ++word) {
    isa::for_each_bit(access.lanes, [&](unsigned lane) {
      const Address offset = access.address(lane);
      gatherer.add((first + offset / 4 + word) * line_bytes + lane * 4ULL + offset % 4, std::min<uint32_t>(access.bytes, 4));
    });
  }
  gatherer.finish();
}

// Wide accesses are served by half or quarter warps, two of which go together if neighbours read the same address.
Wavefronts wavefronts(const Access& access, uint32_t banks, bool turns) {
  uint32_t parts = std::max(access.bytes / 4U, 1U);
  if (access.pattern == Access::Pattern::uniform && !turns) return {(parts + 1) / 2, (parts + 1) / 2};
  if (parts > 1 && access.kind == Access::Kind::load && access.pattern == Access::Pattern::scattered &&
      (paired(access, 1) || paired(access, 2))) {
    parts /= 2;
  }
  const bool conflict_free = access.pattern == Access::Pattern::unit && banks >= isa::warp_size && !turns;
  Wavefronts result;
  const uint32_t size = isa::warp_size / parts;
  for (uint32_t part = 0; part < parts; ++part) {
    const LaneMask lanes = access.lanes & (isa::all_lanes >> (isa::warp_size - size) << (part * size));
    if (lanes == 0) continue;
    ++result.ideal;
    result.taken += conflict_free ? 1 : deepest_bank(access, lanes, banks, turns);
  }
  return result;
}

}  // namespace warpsim::sm
