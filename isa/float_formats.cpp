// Rounding to the narrow floating-point formats.
#include "isa/float_formats.h"

#include <algorithm>
#include <cmath>

namespace warpsim::isa {
namespace {

// Whether a value goes to the neighbour that is further from zero, given the part of a last place that it loses.
bool rounds_away(Rounding rounding, bool negative, bool odd, uint64_t lost, uint64_t half) {
  if (rounding == Rounding::nearest_even) return lost > half || (lost == half && odd);
  if (rounding == Rounding::nearest_away) return lost >= half;
  return lost != 0 && rounding == (negative ? Rounding::down : Rounding::up);
}

}  // namespace

Rounding rounding_of(const Modifiers& modifiers) {
  using enum Modifier;
  if (modifiers.has(rz) || modifiers.has(rzi)) return Rounding::toward_zero;
  if (modifiers.has(rm) || modifiers.has(rmi)) return Rounding::down;
  if (modifiers.has(rp) || modifiers.has(rpi)) return Rounding::up;
  return modifiers.has(rna) ? Rounding::nearest_away : Rounding::nearest_even;
}

uint32_t narrow(double value, FloatFormat format, Rounding rounding) {
  constexpr int fraction_bits = 52;
  constexpr int bias = 1023;
  constexpr uint64_t hidden_bit = uint64_t{1} << fraction_bits;
  if (std::isnan(value)) return format.nan();
  const bool negative = std::signbit(value);
  const uint32_t sign = negative ? format.sign() : 0;
  if (std::isinf(value)) return sign | format.infinity();

  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  const uint64_t significand = bits < hidden_bit ? bits : bits % hidden_bit + hidden_bit;
  const int exponent = static_cast<int>(bits >> fraction_bits) - bias + format.bias();
  const int dropped = std::min(63, fraction_bits - static_cast<int>(format.fraction_bits) + std::max(0, 1 - exponent));
  const uint64_t last_place = uint64_t{1} << dropped;
  // The hidden bit adds one to the exponent field, as does a carry out of the fraction.
  uint64_t result =
      (significand >> dropped) + (static_cast<uint64_t>(std::max(0, exponent - 1)) << format.fraction_bits);
  if (rounds_away(rounding, negative, result % 2 != 0, significand % last_place, last_place / 2)) ++result;
  if (result > format.largest()) {
    result = rounds_away(rounding, negative, true, 1, 1) ? format.infinity() : format.largest();
  }
  return sign | static_cast<uint32_t>(result);
}

}  // namespace warpsim::isa
