// Which bytes of a range of memory have been given a value.
#pragma once

#include <bit>
#include <cstdint>

#include "sim/checks/zeroed.h"

namespace warpsim::checks {

// The bytes of one lane's access, a bit each.
using ByteMask = uint16_t;

constexpr ByteMask all_bytes(unsigned bytes) { return static_cast<ByteMask>((1U << bytes) - 1); }

class SetBytes {
 public:
  // None at first. With no size, it stands for memory that is always set.
  explicit SetBytes(uint64_t size = 0) : size_(size), missing_(size) {}

  void reset();
  [[nodiscard]] bool all() const { return missing_ == 0; }
  [[nodiscard]] bool all(uint64_t offset, uint64_t bytes) const;
  void set(uint64_t offset, uint64_t bytes);
  void copy(uint64_t offset, const SetBytes& from, uint64_t from_offset, uint64_t bytes);

  // For one lane's access, which is aligned to its size.
  [[nodiscard]] ByteMask unset(uint64_t offset, unsigned bytes) const {
    return static_cast<ByteMask>(~word(offset / 64) >> offset % 64) & all_bytes(bytes);
  }
  void assign(uint64_t offset, unsigned bytes, ByteMask unset) {
    const uint64_t mask = uint64_t{all_bytes(bytes)} << offset % 64;
    assign_word(offset / 64, mask, ~(uint64_t{unset} << offset % 64));
  }

 private:
  [[nodiscard]] uint64_t word(uint64_t index) const {
    if (words_.size() != 0) return words_[index];
    return all() ? UINT64_MAX : 0;
  }
  void assign_word(uint64_t index, uint64_t mask, uint64_t bits) {
    const uint64_t old = word(index);
    const uint64_t changed = (old ^ bits) & mask;
    if (changed == 0 || size_ == 0) return;
    if (words_.size() == 0) spell_out();
    words_[index] = old ^ changed;
    missing_ += std::popcount(changed & old) - std::popcount(changed & ~old);
  }
  void spell_out();

  uint64_t size_;
  uint64_t missing_;
  Zeroed<uint64_t> words_;  // A bit for each byte that is set. None while all or none are.
};

}  // namespace warpsim::checks
