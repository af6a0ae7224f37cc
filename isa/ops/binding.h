// Binds an operation's body, a function of one lane's values, to an instruction's operands. The body's signature says
// how many operands there are, and of what kinds and widths.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "isa/definition.h"
#include "isa/ops/values.h"

namespace warpsim::isa::ops {

template <class Results, class ResultPositions, class Sources, class SourcePositions>
struct Shape;

template <class... Result, class... Source>
auto shape_of(std::tuple<Result...> (*)(Source...))
    -> Shape<std::tuple<Result...>, std::index_sequence_for<Result...>, std::tuple<Source...>,
             std::index_sequence_for<Source...>>*;
template <class Result, class... Source>
auto shape_of(Result (*)(Source...))
    -> Shape<std::tuple<Result>, std::index_sequence<0>, std::tuple<Source...>, std::index_sequence_for<Source...>>*;

template <auto body>
using ShapeOf = std::remove_pointer_t<decltype(shape_of(body))>;

// What a body expects of one operand.
enum class Port : uint8_t { none, unused, predicate, word, shorts, pair, single, double_ };

template <class T>
constexpr Port port_of() {
  if (Operandless<T>) return Port::none;
  if (std::same_as<T, Unused>) return Port::unused;
  if (std::same_as<T, bool>) return Port::predicate;
  if (std::floating_point<T>) return words_in<T> == 2 ? Port::double_ : Port::single;
  if (HalfPair<T>) return Port::single;
  if (std::is_class_v<T>) return Port::shorts;
  return words_in<T> == 2 ? Port::pair : Port::word;
}

template <class... Result, size_t... r, class... Source, size_t... s>
struct Shape<std::tuple<Result...>, std::index_sequence<r...>, std::tuple<Source...>, std::index_sequence<s...>> {
  static constexpr std::array results{port_of<Result>()...};
  static constexpr std::array sources{port_of<Source>()...};
  static constexpr bool gives_float = (std::floating_point<Result> && ...);
};

// False if the instruction has operands that the body does not. Otherwise checks them, and fills in the op's Mode.
bool bind_operands(const Instruction& instruction, Op& op, std::span<const Port> results,
                   std::span<const Port> sources);

// Throws if a uniform destination would be given different values by different lanes.
void expect_uniform_sources(const Instruction& instruction);

// Gives the host an op's rounding direction for a while.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : directed_(rounding != Rounding::nearest_even) {
    if (directed_) set(rounding);
  }
  ~RoundingScope() {
    if (directed_) set(Rounding::nearest_even);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  static void set(Rounding rounding);

  bool directed_;
};

// The set of Highway's targets that handlers are chosen from: those of this host, unless a test narrows it.
int64_t& vector_targets();

template <class T>
T element(auto source, unsigned lane) {
  if constexpr (std::same_as<T, Lane>) {
    return Lane{lane, source};
  } else if constexpr (std::same_as<T, Unused>) {
    return {};
  } else if constexpr (std::same_as<T, bool>) {
    return (source & lane_bits.lane[lane]) != 0;
  } else if constexpr (std::same_as<T, decltype(source)>) {
    return source;
  } else {
    return read_lane<T>(source, lane);
  }
}

// The GPU's single-precision arithmetic has only one NaN. A body that keeps a payload returns an integer.
template <size_t position, class T>
auto result_bits(const T& value) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return result_bits<0>(std::get<position>(value));
  } else if constexpr (std::same_as<T, float>) {
    return std::isnan(value) ? f32_format.nan() : to_bits(value);
  } else {
    return to_bits(value);
  }
}

// Applies Slot::low_half or high_half.
inline uint32_t half_of(uint32_t bits, unsigned flags) {
  const uint32_t half = bits >> ((flags & Slot::high_half) != 0 ? 16 : 0);
  return pack(half, half);
}

// Applies Slot::flush.
template <class T>
uint32_t flushed(uint32_t bits, unsigned flags) {
  uint32_t without_subnormals = f32_format.flushed(bits);
  if constexpr (HalfPair<T>) without_subnormals = pack(T::format.flushed(bits), T::format.flushed(bits >> 16));
  return choose((flags & Slot::flush) != 0, without_subnormals, bits);
}

// Applies Slot::absolute, negate and invert, in that order. A double-precision NaN keeps its sign.
template <class T>
Word<T> with_sign(Word<T> bits, unsigned flags) {
  using Bits = Word<T>;
  const auto absolute = mask_if<Bits>((flags & Slot::absolute) != 0);
  const auto negate = mask_if<Bits>((flags & Slot::negate) != 0);
  if constexpr (std::integral<T>) {
    const Bits flip = (absolute & -(bits >> (bits_in<T> - 1) & 1)) ^ negate;
    bits = (bits ^ flip) - flip;
  } else {
    Bits sign = HalfPair<T> ? 0x80008000 : Bits{1} << (bits_in<T> - 1);
    if constexpr (std::same_as<T, double>) sign &= ~mask_if<Bits>(std::isnan(from_bits<T>(bits)));
    bits = (bits & ~(absolute & sign)) ^ (negate & sign);
  }
  return bits ^ mask_if<Bits>((flags & Slot::invert) != 0);
}

}  // namespace warpsim::isa::ops
