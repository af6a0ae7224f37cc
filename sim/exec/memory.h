// Global memory: one fixed range of addresses, backed only where touched. Allocations have gaps between them and
// freed addresses rest before reuse, so that every access can be checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace warpsim::exec {

using Address = uint64_t;

struct Allocation {
  // The host may dereference all but `device` memory. `registered` is the host's own, lent to the device.
  enum class Kind : uint8_t { device, pinned, managed, registered };

  Address address = 0;
  uint64_t size = 0;
  Kind kind = Kind::device;
  std::string name;  // For messages, such as "argument 2"; may be empty.
};

class Memory {
 public:
  explicit Memory(uint64_t capacity);

  // Zero-filled and aligned to 256 bytes or more. Nothing if the capacity would be passed.
  std::optional<Address> allocate(uint64_t size, Allocation::Kind kind, std::string name = {});
  // False if it overlaps memory that is already known.
  bool register_host(void* start, uint64_t size);
  // False unless a live allocation starts at `address`.
  bool free(Address address);

  // The live allocation that holds `address`, if any.
  [[nodiscard]] const Allocation* find(Address address) const;
  // The host's view of a range. Empty unless it lies within one live allocation.
  [[nodiscard]] std::span<std::byte> bytes(Address address, uint64_t size) const;
  // Whether `address` is in the range that device allocations come from. Safe in a signal handler.
  [[nodiscard]] bool in_device_range(Address address) const;

  [[nodiscard]] uint64_t capacity() const;
  [[nodiscard]] uint64_t allocated() const;
};

}  // namespace warpsim::exec
