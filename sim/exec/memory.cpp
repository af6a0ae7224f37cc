#include "sim/exec/memory.h"

#include <algorithm>
#include <iterator>

namespace warpsim::exec {
namespace {

// How many freed allocations of a zone keep their addresses.
constexpr size_t resting_count = 4096;

// Past this size an allocation may well be used sparsely, and is left in small pages.
constexpr uint64_t largest_in_huge_pages = 1ULL << 30U;

constexpr uint64_t line_bytes = 128;
constexpr uint64_t heap_alignment = 16;

// Large allocations start on a 2 MiB page, as on hardware.
bool is_large(uint64_t size) { return size >= Mapping::huge_page_bytes / 2; }

// What counts against a limit. Even an empty block takes room on the heap, so that it fills up.
uint64_t charge_for(uint64_t size, bool on_heap) {
  return on_heap ? round_up(std::max<uint64_t>(size, 1), heap_alignment) : size;
}

// Room for allocations with their gaps, and for a million small ones.
uint64_t reservation_for(uint64_t capacity, uint64_t parts_of_cap) {
  return reservable(round_up(2 * capacity, Mapping::huge_page_bytes) + (1ULL << 37U), parts_of_cap);
}

}  // namespace

Memory::Zone::Zone(Address wanted_start, uint64_t bytes, bool host_visible)
    : arena(bytes, Arena::Pages::small, host_visible ? wanted_start : 0),
      start(host_visible ? reinterpret_cast<Address>(arena.data()) : wanted_start),
      size(bytes) {}

Memory::Memory(uint64_t capacity, const Observers* observers)
    : observers_(observers),
      granule_count_(reservable((2 * zone_bytes >> granule_bits) * sizeof(void*), 256) / sizeof(void*)),
      table_(granule_count_ * sizeof(void*)),
      capacity_(capacity),
      device_(device_start, reservation_for(capacity, 3), false),
      visible_(device_start + zone_bytes, reservation_for(capacity, 8), true),
      heap_(device_start + 3 * zone_bytes, reservation_for(0, 64), false),
      next_registered_(device_start + 4 * zone_bytes) {}

std::optional<Address> Memory::allocate(uint64_t size, Allocation::Kind kind, std::string name) {
  constexpr uint64_t granule = 1ULL << granule_bits;
  const bool pinned = kind == Allocation::Kind::pinned;
  if (size > (pinned ? zone_bytes : capacity_ - allocated())) return std::nullopt;
  Zone& zone = kind == Allocation::Kind::device ? device_ : visible_;
  const uint64_t alignment = is_large(size) ? Mapping::huge_page_bytes : granule;
  // A gap as large as the allocation catches most overruns.
  Allocation* const allocation = place(
      zone, size, std::clamp(size, granule, std::min(largest_in_huge_pages, zone.size / 64 + granule)), alignment);
  if (allocation == nullptr) {
    blame_address_cap(size, "GPU memory");
    return std::nullopt;
  }
  allocation->kind = kind;
  allocation->name = std::move(name);
  if (is_large(size) && size <= largest_in_huge_pages) {
    zone.arena.prefer_huge_pages(allocation->address - zone.start, round_up(size, alignment));
  }
  if (pinned) pinned_ += size;
  index(*allocation, allocation);
  tell(&Observer::allocated, *allocation);
  return allocation->address;
}

std::optional<Address> Memory::allocate_on_heap(uint64_t size, uint64_t limit) {
  if (size > heap_.size || heap_.used + charge_for(size, true) > limit) return std::nullopt;
  Allocation* const allocation = place(heap_, size, heap_alignment, heap_alignment);
  if (allocation == nullptr) return std::nullopt;
  allocation->name = "device malloc";
  tell(&Observer::allocated, *allocation);
  return allocation->address;
}

Allocation* Memory::place(Zone& zone, uint64_t size, uint64_t gap, uint64_t alignment) {
  std::optional<uint64_t> offset;
  while (!(offset = zone.arena.take(round_up(size + gap, alignment), alignment))) {
    if (zone.resting.empty()) return nullptr;
    reuse_oldest(zone);
  }
  zone.used += charge_for(size, &zone == &heap_);
  const Address address = zone.start + *offset;
  return &(allocations_[address] = {.address = address,
                                    .size = size,
                                    .host = zone.arena.data() + *offset,
                                    .physical = &zone == &visible_ ? device_start + zone_bytes + *offset : address,
                                    .serial = next_serial_++});
}

bool Memory::register_host(void* start, uint64_t size) {
  const auto address = reinterpret_cast<Address>(start);
  const auto next = allocations_.lower_bound(address);
  if (size == 0 || in_device_range(address) || address - visible_.start < visible_.size) return false;
  if (find(address) != nullptr || (next != allocations_.end() && next->first - address < size)) return false;
  // The caches see it at an address of our choosing, with the same place in a line.
  allocations_[address] = {.address = address,
                           .size = size,
                           .kind = Allocation::Kind::registered,
                           .host = static_cast<std::byte*>(start),
                           .physical = next_registered_ + address % line_bytes,
                           .serial = next_serial_++};
  next_registered_ += round_up(size + line_bytes, Mapping::huge_page_bytes);
  tell(&Observer::allocated, allocations_[address]);
  return true;
}

bool Memory::free(Address address) {
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || !found->second.live) return false;
  Allocation& allocation = found->second;
  tell(&Observer::freed, allocation);
  if (allocation.kind == Allocation::Kind::registered) {
    allocations_.erase(found);
    return true;
  }
  Zone& zone = on_heap(address) ? heap_ : allocation.kind == Allocation::Kind::device ? device_ : visible_;
  allocation.live = false;
  zone.used -= charge_for(allocation.size, &zone == &heap_);
  if (allocation.kind == Allocation::Kind::pinned) pinned_ -= allocation.size;
  if (&zone != &heap_ && allocation.size != 0) {
    index(allocation, nullptr);
    const uint64_t alignment = is_large(allocation.size) ? Mapping::huge_page_bytes : 1ULL << granule_bits;
    zone.arena.discard(address - zone.start, round_up(allocation.size, alignment));
  }
  zone.resting.push_back(address);
  if (zone.resting.size() > resting_count) reuse_oldest(zone);
  return true;
}

std::vector<Placement> Memory::placements() const {
  std::vector<Placement> all;
  const auto add = [&](const Allocation& allocation) {
    Placement& placement = all.emplace_back(Placement{allocation});
    if (allocation.kind != Allocation::Kind::device) return;
    const Zone& zone = on_heap(allocation.address) ? heap_ : device_;
    const uint64_t offset = allocation.address - zone.start;
    const auto [start, end] = zone.arena.bounds(offset);
    placement.before = offset - start;
    placement.after = end - offset - allocation.size;
  };
  for (const auto& [address, allocation] : allocations_) {
    if (allocation.live) add(allocation);
  }
  for (const Zone* zone : {&device_, &heap_}) {
    for (const Address address : zone->resting) add(allocations_.at(address));
  }
  return all;
}

bool Memory::restore(const Placement& placement) {
  Allocation allocation = placement.allocation;
  const auto [address, size] = std::pair(allocation.address, allocation.size);
  const bool on_device = allocation.kind == Allocation::Kind::device;
  Zone& zone = !on_device ? visible_ : on_heap(address) ? heap_ : device_;
  if (std::max({size, placement.before, placement.after}) > zone.size || in_device_range(address) != on_device)
    return false;
  if (on_device) {
    const uint64_t offset = address - zone.start;
    if (!zone.arena.take_at(offset, offset - placement.before, offset + size + placement.after)) return false;
    allocation.host = zone.arena.data() + offset;
  } else {
    const auto next = allocations_.lower_bound(address);
    if (!allocation.live || find(address) != nullptr || (next != allocations_.end() && next->first - address < size))
      return false;
    const std::optional<uint64_t> offset = zone.arena.take(size + line_bytes, line_bytes);
    if (!offset) return false;
    allocation.host = zone.arena.data() + *offset + address % line_bytes;
  }
  allocation.serial = next_serial_++;
  const Allocation& placed = allocations_[address] = std::move(allocation);
  if (!placed.live) {
    zone.resting.push_back(address);
    return true;
  }
  if (on_device || placed.kind == Allocation::Kind::managed) zone.used += charge_for(size, &zone == &heap_);
  if (&zone != &heap_) index(placed, &placed);
  tell(&Observer::allocated, placed);
  note_written(address, size);
  return true;
}

void Memory::reuse_oldest(Zone& zone) {
  allocations_.erase(zone.resting.front());
  zone.arena.give(zone.resting.front() - zone.start);
  zone.resting.pop_front();
}

void Memory::index(const Allocation& allocation, const Allocation* entry) {
  const uint64_t start = allocation.address - device_start;
  const uint64_t end =
      std::min(granule_count_, round_up(start + allocation.size, 1ULL << granule_bits) >> granule_bits);
  for (uint64_t granule = start >> granule_bits; granule < end; ++granule) table()[granule] = entry;
}

const Allocation* Memory::search(Address address) const {
  const auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(next)->second;
  return allocation.live && address - allocation.address < allocation.size ? &allocation : nullptr;
}

const Allocation* Memory::nearest(Address address) const {
  const auto next = allocations_.upper_bound(address);
  const Allocation* const after = next == allocations_.end() ? nullptr : &next->second;
  if (next == allocations_.begin()) return after;
  const Allocation& before = std::prev(next)->second;
  const uint64_t past = address - std::min(address, before.address + before.size);
  return after != nullptr && after->address - address < past ? after : &before;
}

std::span<std::byte> Memory::bytes(Address address, uint64_t size) const {
  const Allocation* const allocation = find(address);
  if (allocation == nullptr || size > allocation->size - (address - allocation->address)) return {};
  return {allocation->host + (address - allocation->address), size};
}

}  // namespace warpsim::exec
