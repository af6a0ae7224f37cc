// Large ranges of host memory that are backed only where touched, and the sharing out of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

namespace warpsim::exec {

// Zeros at first.
class Mapping {
 public:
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

// Hands out pieces of a mapping, the lowest that fits first. A piece holds whatever was last left in it.
class Arena : public Mapping {
 public:
  enum class Pages : uint8_t { small, huge };

  Arena(uint64_t size, Pages pages, uint64_t hint = 0);

  // An offset, or nothing if there is no room.
  std::optional<uint64_t> take(uint64_t size, uint64_t alignment);
  // Returns the piece that starts at `offset`.
  void give(uint64_t offset);

 private:
  std::map<uint64_t, uint64_t> free_;  // Starts, to sizes.
  std::map<uint64_t, uint64_t> taken_;
};

}  // namespace warpsim::exec
