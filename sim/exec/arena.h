// Large ranges of host memory that are backed only where touched, and the sharing out of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

namespace warpsim::exec {

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// How many addresses to reserve where `wanted` would never run out. Under `ulimit -v`, it is one of so many `parts` of
// the cap, in whole huge pages.
uint64_t reservable(uint64_t wanted, uint64_t parts);
// For when a reservation has no room. Throws std::invalid_argument if that is because of the cap.
void blame_address_cap(uint64_t bytes, std::string_view purpose);

// Zeros at first.
class Mapping {
 public:
  static constexpr uint64_t largest_page_bytes = 64ULL << 10U;  // Of the ordinary pages of any host.
  static constexpr uint64_t huge_page_bytes = 2ULL << 20U;

  // It starts on a huge page: at `hint` if the host has nothing there.
  explicit Mapping(uint64_t size, uint64_t hint = 0);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  void prefer_huge_pages(uint64_t offset, uint64_t size);
  // Gives whole pages back to the host. They read as zeros again.
  void discard(uint64_t offset, uint64_t size);

 private:
  void* mapped_;
  uint64_t mapped_bytes_;
  std::byte* data_;
};

// Hands out pieces of a mapping, the lowest that fits first, to any thread. A piece holds what was last left in it.
class Arena : public Mapping {
 public:
  enum class Pages : uint8_t { small, huge };

  Arena(uint64_t size, Pages pages, uint64_t hint = 0);

  // An offset, or nothing if there is no room.
  std::optional<uint64_t> take(uint64_t size, uint64_t alignment);
  // Returns the piece that starts at `offset`.
  void give(uint64_t offset);

  // Where the piece at `offset` starts and ends, with its padding.
  [[nodiscard]] std::pair<uint64_t, uint64_t> bounds(uint64_t offset) const { return taken_.at(offset); }
  // Takes the piece that has these bounds. False unless all of it is free.
  bool take_at(uint64_t offset, uint64_t start, uint64_t end);

 private:
  std::mutex mutex_;
  std::map<uint64_t, uint64_t> free_;                        // Starts, to sizes.
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> taken_;  // Offsets, to the starts and ends of their pieces.
};

}  // namespace warpsim::exec
