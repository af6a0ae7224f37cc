// The narrow floating-point formats, and conversions to and from them.
#pragma once

#include <bit>
#include <cstdint>

#include "isa/opcode.h"

namespace warpsim::isa {

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// The direction that the modifiers name, to an integer or not. Nearest-even if they name none.
Rounding rounding_of(const Modifiers& modifiers);

struct FloatFormat {
  unsigned exponent_bits = 0;
  unsigned fraction_bits = 0;
  bool has_infinity = true;  // If not, the top exponent holds numbers too, and only all ones is NaN.

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr uint32_t sign() const { return 1U << (exponent_bits + fraction_bits); }
  // The NaN that the GPU produces.
  [[nodiscard]] constexpr uint32_t nan() const { return sign() - 1; }
  [[nodiscard]] constexpr uint32_t smallest_normal() const { return 1U << fraction_bits; }
  [[nodiscard]] constexpr uint32_t infinity() const { return has_infinity ? sign() - smallest_normal() : nan(); }
  [[nodiscard]] constexpr uint32_t largest() const { return infinity() - 1; }

  // `bits`, or zero with its sign if it is subnormal.
  [[nodiscard]] constexpr uint32_t flushed(uint32_t bits) const {
    return (bits & nan()) < smallest_normal() ? bits & sign() : bits;
  }
  constexpr bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat f32_format{8, 23};
inline constexpr FloatFormat tf32_format{8, 10};
inline constexpr FloatFormat f16_format{5, 10};
inline constexpr FloatFormat bf16_format{8, 7};
inline constexpr FloatFormat e5m2_format{5, 2};
inline constexpr FloatFormat e4m3_format{4, 3, false};

// The exact value in the low bits of `bits`. It has no branches, so that loops over it vectorise.
template <FloatFormat format>
constexpr float widen(uint32_t bits) {
  constexpr unsigned shift = f32_format.fraction_bits - format.fraction_bits;
  if constexpr (format.exponent_bits == f32_format.exponent_bits) {
    return std::bit_cast<float>(bits << shift);
  } else {
    constexpr uint32_t rebias = (f32_format.bias() - format.bias()) << f32_format.fraction_bits;
    constexpr auto subnormal_unit = std::bit_cast<float>(rebias - ((format.fraction_bits - 1) << 23));
    const uint32_t magnitude = bits & format.nan();
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * subnormal_unit);
    uint32_t wide = magnitude < format.smallest_normal() ? subnormal : (magnitude << shift) + rebias;
    wide |= magnitude >= format.infinity() ? f32_format.infinity() : 0;
    return std::bit_cast<float>(wide | (bits & format.sign()) << (31 - std::countr_zero(format.sign())));
  }
}

// Rounds to the nearest value of a 16-bit format, ties to even. It has no branches either.
template <FloatFormat format>
constexpr uint32_t narrow(float value) {
  constexpr unsigned shift = f32_format.fraction_bits - format.fraction_bits;
  constexpr uint32_t rebias = (f32_format.bias() - format.bias()) << f32_format.fraction_bits;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & f32_format.nan();
  uint32_t result = (magnitude - rebias + (1U << (shift - 1)) - 1 + (magnitude >> shift & 1)) >> shift;
  if constexpr (rebias != 0) {
    // Adding the number whose last place is the subnormals' makes the host round them.
    constexpr uint32_t aligner = rebias + ((shift + 1) << f32_format.fraction_bits);
    const auto aligned = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + std::bit_cast<float>(aligner));
    result = magnitude < rebias + f32_format.smallest_normal() ? aligned - aligner : result;
    result = result > format.infinity() ? format.infinity() : result;
  }
  return magnitude > f32_format.infinity() ? format.nan() : result | (bits >> 16 & format.sign());
}

// Rounds to any format, in any direction.
uint32_t narrow(double value, FloatFormat format, Rounding rounding);

}  // namespace warpsim::isa
