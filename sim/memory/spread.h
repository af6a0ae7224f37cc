// Deals numbers out over bins, as address hashes do over slices, sets, channels and banks.
#pragma once

#include <cstdint>

namespace warpsim::memory {

struct Placed {
  uint32_t bin;
  uint64_t round;  // How many smaller numbers the bin has.
};

// A count that is divided by so often that a multiplication is worth preparing. Exact while it, times the dividend,
// stays below 2^64.
class Divisor {
 public:
  explicit Divisor(uint64_t value = 1) : value_(value), reciprocal_(~uint64_t{0} / value) {}

  [[nodiscard]] uint64_t value() const { return value_; }
  // The remainder and the quotient.
  [[nodiscard]] Placed divide(uint64_t number) const {
    const auto quotient = static_cast<uint64_t>((static_cast<__uint128_t>(number + 1) * reciprocal_) >> 64U);
    return {static_cast<uint32_t>(number - quotient * value_), quotient};
  }

 private:
  uint64_t value_;
  uint64_t reciprocal_;
};

// Fibonacci hashing: the upper bits of the result spread any stride evenly. The factor is 2^64 over the golden ratio.
constexpr uint64_t golden_hash(uint64_t value) { return value * 0x9e3779b97f4a7c15ULL; }

// A number below `bound` that looks random. The mixing is SplitMix64's.
constexpr uint64_t scramble(uint64_t value, uint32_t bound) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebULL;
  return (value >> 32U) * bound >> 32U;
}

// Each run of `bins` numbers covers every bin once, from a scrambled start. So adjacent data is spread evenly, and no
// stride piles onto one bin. Any count of bins works.
inline Placed spread(uint64_t number, const Divisor& bins) {
  const auto count = static_cast<uint32_t>(bins.value());
  const auto [position, round] = bins.divide(number);
  const auto bin = static_cast<uint32_t>(position + scramble(round, count));
  return {bin >= count ? bin - count : bin, round};
}

}  // namespace warpsim::memory
