#include "sim/checks/set_bytes.h"

#include <algorithm>
#include <utility>

namespace warpsim::checks {
namespace {

// Calls `visit(index, mask)` for each word of a range of bits, for as long as it returns true.
template <class Visit>
bool for_each_word(uint64_t start, uint64_t count, Visit visit) {
  if (count == 0) return true;
  const uint64_t last = start + count - 1;
  uint64_t mask = UINT64_MAX << start % 64;
  for (uint64_t index = start / 64; index < last / 64; ++index, mask = UINT64_MAX) {
    if (!visit(index, mask)) return false;
  }
  return visit(last / 64, mask & UINT64_MAX >> (63 - last % 64));
}

}  // namespace

void SetBytes::reset() {
  if (std::exchange(missing_, size_) != size_) std::ranges::fill(words_.all(), 0);
}

bool SetBytes::all(uint64_t offset, uint64_t bytes) const {
  return all() ||
         for_each_word(offset, bytes, [&](uint64_t index, uint64_t mask) { return (~word(index) & mask) == 0; });
}

void SetBytes::set(uint64_t offset, uint64_t bytes) {
  if (all()) return;
  if (bytes == size_) {
    words_ = {};
    missing_ = 0;
    return;
  }
  for_each_word(offset, bytes, [&](uint64_t index, uint64_t mask) {
    assign_word(index, mask, UINT64_MAX);
    return true;
  });
}

void SetBytes::copy(uint64_t offset, const SetBytes& from, uint64_t from_offset, uint64_t bytes) {
  if (from.all(from_offset, bytes)) return set(offset, bytes);
  for_each_word(offset, bytes, [&](uint64_t index, uint64_t mask) {
    const unsigned first = std::countr_zero(mask);
    const uint64_t source = index * 64 + first - offset + from_offset;
    uint64_t bits = from.word(source / 64) >> source % 64;
    if (source % 64 + std::popcount(mask) > 64) bits |= from.word(source / 64 + 1) << (64 - source % 64);
    assign_word(index, mask, bits << first);
    return true;
  });
}

void SetBytes::spell_out() {
  words_ = Zeroed<uint64_t>(size_ / 64 + 1);
  if (all()) std::ranges::fill(words_.all(), UINT64_MAX);
}

}  // namespace warpsim::checks
