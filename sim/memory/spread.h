// Deals numbers out over bins, as address hashes do over slices, sets, channels and banks.
#pragma once

#include <cstdint>

namespace warpsim::memory {

// The finaliser of SplitMix64.
constexpr uint64_t scramble(uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebULL;
  return value ^ (value >> 31U);
}

struct Placed {
  uint32_t bin;
  uint64_t round;  // How many smaller numbers the bin has.
};

// Each run of `bins` numbers covers every bin once, from a scrambled start. So adjacent data is spread evenly, and no
// stride piles onto one bin. Any count of bins works.
constexpr Placed spread(uint64_t number, uint32_t bins) {
  const uint64_t round = number / bins;
  const auto bin = static_cast<uint32_t>(number % bins + (((scramble(round) >> 32U) * bins) >> 32U));
  return {bin >= bins ? bin - bins : bin, round};
}

}  // namespace warpsim::memory
