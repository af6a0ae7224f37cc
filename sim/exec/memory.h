// Global memory: one fixed range of addresses, backed only where touched. Allocations have gaps between them and
// freed addresses rest before reuse, so that every access can be checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/arena.h"
#include "sim/exec/observer.h"

namespace warpsim::exec {

using Address = uint64_t;

struct Allocation {
  // The host may dereference all but `device` memory. `registered` is the host's own, lent to the device.
  enum class Kind : uint8_t { device, pinned, managed, registered };

  Address address = 0;
  uint64_t size = 0;
  Kind kind = Kind::device;
  std::string name;  // For messages, such as "argument 2"; may be empty.

  std::byte* host = nullptr;  // Where its bytes are.
  Address physical = 0;       // Where the caches see it, which never depends on the host.
  uint32_t serial = 0;        // Counts allocations.
  bool live = true;
};

// An allocation with the addresses around it that it keeps from others, which decide where later ones go.
struct Placement {
  Allocation allocation;
  uint64_t before = 0;  // In bytes.
  uint64_t after = 0;
};

class Memory {
 public:
  explicit Memory(uint64_t capacity, const Observers* observers = nullptr);

  // Zero-filled and aligned to 256 bytes or more. Nothing if the capacity would be passed.
  std::optional<Address> allocate(uint64_t size, Allocation::Kind kind, std::string name = {});
  // False if it overlaps memory that is already known.
  bool register_host(void* start, uint64_t size);
  // For device-side malloc: closely packed, and counted against `limit` instead.
  std::optional<Address> allocate_on_heap(uint64_t size, uint64_t limit);
  [[nodiscard]] bool on_heap(Address address) const { return address - heap_.start < heap_.size; }
  // False unless a live allocation starts at `address`.
  bool free(Address address);

  // Of the live allocations, and then of those that rest, oldest first.
  [[nodiscard]] std::vector<Placement> placements() const;
  // Makes another memory's allocation again, zero-filled, at the same address. The host cannot dereference it, whatever
  // its kind, and only one on the heap may be freed. False if its addresses are taken or out of range.
  bool restore(const Placement& placement);

  // The live allocation that holds `address`, if any.
  [[nodiscard]] const Allocation* find(Address address) const {
    const uint64_t granule = (address - device_start) >> granule_bits;
    const Allocation* found = granule < granule_count_ ? table()[granule] : nullptr;
    return found != nullptr && address - found->address < found->size ? found : search(address);
  }
  // The allocation that is closest to `address`, live or lately freed; null if there is none.
  [[nodiscard]] const Allocation* nearest(Address address) const;
  // The host's view of a range. Empty unless it lies within one live allocation.
  [[nodiscard]] std::span<std::byte> bytes(Address address, uint64_t size) const;
  // Whether `address` is in the range that device allocations come from. Safe in a signal handler.
  [[nodiscard]] bool in_device_range(Address address) const {
    return address - device_.start < device_.size || on_heap(address);
  }

  // Whoever writes to `bytes` for the host says so, since observers keep track of what has been set.
  void note_written(Address address, uint64_t size) const { tell(&Observer::host_wrote, address, size); }
  void note_copied(Address to, Address from, uint64_t size) const { tell(&Observer::host_copied, to, from, size); }

  [[nodiscard]] uint64_t capacity() const { return capacity_; }
  [[nodiscard]] uint64_t allocated() const { return device_.used + visible_.used - pinned_; }

 private:
  // A range of addresses with its backing.
  struct Zone {
    Zone(Address wanted_start, uint64_t bytes, bool host_visible);

    Arena arena;
    Address start;
    uint64_t size;
    uint64_t used = 0;
    std::deque<Address> resting;  // Freed, oldest first.
  };

  // Device memory, then memory that the host can see, then the heap. A table covers the first two by granules.
  static constexpr Address device_start = 0x2000'0000'0000;
  static constexpr uint64_t zone_bytes = 1ULL << 42U;  // From one zone's start to the next.
  static constexpr unsigned granule_bits = 16;

  [[nodiscard]] const Allocation** table() const { return reinterpret_cast<const Allocation**>(table_.data()); }
  [[nodiscard]] const Allocation* search(Address address) const;
  Allocation* place(Zone& zone, uint64_t size, uint64_t gap, uint64_t alignment);
  void index(const Allocation& allocation, const Allocation* entry);
  void reuse_oldest(Zone& zone);

  template <class Event, class... Arguments>
  void tell(Event event, const Arguments&... arguments) const {
    if (observers_ != nullptr) notify(*observers_, event, arguments...);
  }

  const Observers* observers_;
  uint64_t granule_count_;  // In the table, which `ulimit -v` may cut short.
  Mapping table_;
  uint64_t capacity_;
  uint64_t pinned_ = 0;
  Zone device_;
  Zone visible_;
  Zone heap_;
  Address next_registered_;
  uint32_t next_serial_ = 0;
  std::map<Address, Allocation> allocations_;
};

}  // namespace warpsim::exec
