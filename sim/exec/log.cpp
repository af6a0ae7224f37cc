#include "sim/exec/log.h"

#include <algorithm>
#include <cstring>

#include "sim/exec/core.h"

namespace warpsim::exec {

using isa::Footprint;

namespace {

constexpr uint64_t sector_bytes = 32;

// Calls `visit` with each sector of the footprint, perhaps more than once.
template <class Visit>
void for_each_sector(const Footprint& footprint, Visit visit) {
  if (footprint.pattern == Footprint::Pattern::scattered) {
    isa::for_each_bit(footprint.lanes,
                      [&](unsigned lane) { visit((footprint.lowest + footprint.offsets->lane[lane]) / sector_bytes); });
    return;
  }
  const uint64_t last = (footprint.lowest + footprint.spread) / sector_bytes;
  for (uint64_t sector = footprint.lowest / sector_bytes; sector <= last; ++sector) visit(sector);
}

// Fibonacci hashing, so that strides do not pile up.
template <unsigned bits>
size_t hash(uint64_t sector) {
  return sector * 0x9e37'79b9'7f4a'7c15 >> (64 - bits);
}

}  // namespace

void Log::add(uint64_t cycle, std::byte* memory, const Footprint& footprint, isa::Transfer transfer,
              std::span<const isa::Row> operands, isa::Row* results) {
  entries_.push_back({cycle, memory, transfer, results, footprint, static_cast<uint32_t>(rows_.size())});
  if (footprint.pattern == Footprint::Pattern::scattered) rows_.push_back(*footprint.offsets);
  for (const isa::Row& row : operands) rows_.push_back(row);
}

void Log::add(uint64_t cycle, std::function<void()> event) {
  entries_.push_back({.cycle = cycle, .first = static_cast<uint32_t>(events_.size())});
  events_.push_back(std::move(event));
}

void Log::follow_last(const Warp& warp) {
  add(entries_.back().cycle, [this, &warp, &observers = warp.core().observers(), index = entries_.size() - 1] {
    notify(observers, &Observer::applied, warp, footprint_of(entries_[index]));
  });
}

Footprint Log::footprint_of(const Entry& entry) const {
  Footprint footprint = entry.footprint;
  footprint.offsets = rows_.data() + entry.first;
  return footprint;
}

const isa::Row* Log::operands_of(const Entry& entry) const {
  return rows_.data() + entry.first + (entry.footprint.pattern == Footprint::Pattern::scattered ? 1 : 0);
}

void Log::apply(size_t index) {
  const Entry& entry = entries_[index];
  if (entry.transfer == nullptr) return events_[entry.first]();
  entry.transfer(entry.memory, footprint_of(entry), operands_of(entry), entry.results);
}

void Log::clear() {
  if (filtered_ != 0) filter_.fill(0);
  filtered_ = 0;
  written_ = 0;
  entries_.clear();
  rows_.clear();
  events_.clear();
}

void Log::update_filter() {
  for (; filtered_ < entries_.size(); ++filtered_) {
    if (entries_[filtered_].footprint.kind == Footprint::Kind::load) continue;
    for_each_sector(footprint_of(entries_[filtered_]), [&](uint64_t sector) {
      const size_t bit = hash<filter_bits>(sector);
      filter_[bit / 64] |= 1ULL << (bit % 64);
    });
  }
}

bool Log::may_overlap(const Footprint& footprint) const {
  uint64_t found = 0;
  for_each_sector(footprint, [&](uint64_t sector) {
    const size_t bit = hash<filter_bits>(sector);
    found |= filter_[bit / 64] >> (bit % 64);
  });
  return (found & 1U) != 0;
}

// Gives a load a copy of its bytes with the logged stores laid over it. If an atomic touches them, nobody knows yet
// what they hold, and the load has to join the log.
isa::Place Log::overlay(std::byte* memory, const Footprint& load) {
  update_filter();
  if (!may_overlap(load)) return {memory};
  if (load.extent() > patched_.size()) return {};
  std::memcpy(patched_.data(), memory, load.extent());
  const Address end = load.lowest + load.extent();
  bool unknown = false;
  for (const Entry& entry : entries_) {
    const Footprint write = footprint_of(entry);
    if (write.kind == Footprint::Kind::load || write.lowest >= end || write.lowest + write.extent() <= load.lowest)
      continue;
    const isa::Row* const data = operands_of(entry);
    isa::for_each_lane_down(write.lanes, [&](unsigned lane) {
      const Address start = write.lowest + write.offset(lane);
      if (start >= end || start + write.bytes <= load.lowest) return;
      unknown |= write.kind == Footprint::Kind::atomic;
      for (Address byte = std::max(start, load.lowest); byte < std::min(start + write.bytes, end); ++byte) {
        patched_[byte - load.lowest] =
            static_cast<std::byte>(data[(byte - start) / 4].lane[lane] >> (8 * ((byte - start) % 4)));
      }
    });
    if (unknown) return {memory, true};
  }
  return {patched_.data()};
}

}  // namespace warpsim::exec
