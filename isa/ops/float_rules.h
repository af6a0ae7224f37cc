// The GPU's rules for floating-point results, which several families share. None has a branch.
#pragma once

#include <cmath>

#include "isa/ops/values.h"

namespace warpsim::isa::ops {

// Adding this rounds a small double to an integer, which is then in the low bits of the sum.
constexpr double integer_aligner = 0x1.8p52;

// .sat: to [0, 1], with NaN and -0 giving +0.
template <std::floating_point T>
T saturated(T value) {
  return choose(value > 0, choose(value > 1, T{1}, value), T{0});
}

// .relu: NaN stays, and anything else with a sign gives +0.
inline float rectified(float value) { return choose(value <= 0, 0.0F, value); }

inline bool finishes(Mode mode) { return mode.has<Modifier::ftz>() || mode.has<Modifier::sat>(); }

// Applies .ftz and .sat.
inline float finished(float value, Mode mode) {
  value = choose(mode.has<Modifier::ftz>(), from_bits<float>(f32_format.flushed(to_bits(value))), value);
  return choose(mode.has<Modifier::sat>(), saturated(value), value);
}

// .ftz flushes a result that would be below the normal range even with all of its precision, though as a subnormal it
// might round up to a normal number. `doubled` is twice the exact result, rounded, which has that precision.
inline float flushed_by(float doubled, float result) {
  return choose(std::abs(doubled) < 0x1p-125F, std::copysign(0.0F, result), result);
}

// Rounds to a 16-bit format, and applies .sat, .relu and .ftz.
template <HalfPair H>
uint32_t finished_half(float value, Mode mode) {
  value = choose(mode.has<Modifier::sat>(), saturated(value), value);
  value = choose(mode.has<Modifier::relu>(), rectified(value), value);
  constexpr float below_normal =
      widen<H::format>(H::format.smallest_normal()) * (1 - 0.25F / H::format.smallest_normal());
  const float limit = choose(mode.has<Modifier::ftz>(), below_normal, 0.0F);
  return narrow<H::format>(choose(std::abs(value) < limit, std::copysign(0.0F, value), value));
}

// A body for pairs of 16-bit floats, from a function of floats.
template <auto function, HalfPair H, class... More>
H each_half(H first, More... more, Mode mode) {
  return {pack(finished_half<H>(function(first.low(), more.low()...), mode),
               finished_half<H>(function(first.high(), more.high()...), mode))};
}

// Double precision keeps a NaN's payload, and makes it quiet.
inline double quiet(double nan) { return from_bits<double>(to_bits(nan) | uint64_t{1} << 51); }

// `result`, unless it is a NaN: then the first of the sources that is one, or else the default NaN.
inline double with_nan_of(double result) {
  return choose(std::isnan(result), from_bits<double>(0xfff8000000000000), result);
}
inline double with_nan_of(double result, double first, auto... rest) {
  return choose(std::isnan(first), quiet(first), with_nan_of(result, rest...));
}

template <class T>
T fused(T a, T b, T c) {
  if constexpr (std::same_as<T, double>) return with_nan_of(std::fma(a, b, c), b, c, a);
  return std::fma(a, b, c);
}

// A sum as the nearest T, and what that leaves out (Knuth's two-sum).
template <std::floating_point T>
struct ExactSum {
  ExactSum(T a, T b) : nearest(a + b), rest((a - (nearest - (nearest - a))) + (b - (nearest - a))) {}

  T nearest;
  T rest;
};

// These take the value nearest to an exact one, and the sign of the exact one less that. Where the nearest is the
// exact one, `excess` is zero or NaN.

// The neighbour of `nearest` on the side of the exact value.
template <std::floating_point T>
T other_neighbour(T nearest, auto excess) {
  const Word<T> bits = to_bits(nearest);
  const bool outward = (excess < 0) == (bits >> (bits_in<T> - 1) != 0);
  return from_bits<T>(bits + choose<Word<T>>(outward, 1, -1));
}

template <std::floating_point T>
T rounded(T nearest, auto excess, Rounding rounding) {
  const T other = other_neighbour(nearest, excess);
  const auto up = mask_if<Word<T>>(rounding == Rounding::up) & mask_if<Word<T>>(excess > 0);
  const auto down = mask_if<Word<T>>(rounding == Rounding::down) & mask_if<Word<T>>(excess < 0);
  const auto inward = mask_if<Word<T>>(rounding == Rounding::toward_zero) & mask_if<Word<T>>(std::abs(excess) > 0) &
                      mask_if<Word<T>>(to_bits(other) < to_bits(nearest));
  return choose((up | down | inward) != 0, other, nearest);
}

// Rounding this again, to at least two bits fewer, gives what rounding the exact value would.
template <std::floating_point T>
T rounded_to_odd(T nearest, auto excess) {
  const T odd = choose((to_bits(nearest) & 1) != 0, nearest, other_neighbour(nearest, excess));
  return choose(std::abs(excess) > 0, odd, nearest);
}

}  // namespace warpsim::isa::ops
