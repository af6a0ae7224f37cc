// What the body of a lanewise operation may take and return, besides integers, floats and `bool` for a predicate.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include "isa/decoded.h"
#include "isa/float_formats.h"

namespace warpsim::isa::ops {

// Two 16-bit floats. A single one is the low half, and its operations leave rubbish in the high half.
template <FloatFormat half_format>
struct Halves {
  static constexpr FloatFormat format = half_format;

  uint32_t bits;

  [[nodiscard]] float low() const { return widen<format>(bits); }
  [[nodiscard]] float high() const { return widen<format>(bits >> 16); }
};
using F16 = Halves<f16_format>;
using Bf16 = Halves<bf16_format>;

template <class T>
concept HalfPair = requires { T::format; };

// Two 16-bit integers.
template <std::integral Short>
struct Shorts {
  uint32_t bits;

  [[nodiscard]] Short low() const { return static_cast<Short>(bits); }
  [[nodiscard]] Short high() const { return static_cast<Short>(bits >> 16); }
};

constexpr uint32_t pack(uint32_t low, uint32_t high) { return high << 16 | (low & 0xffff); }

// A source in all of its lanes.
using WholeRow = const Row*;

// Each lane's own bit of a LaneMask.
inline constexpr Row lane_bits = [] {
  Row row{};
  for (unsigned lane = 0; lane < warp_size; ++lane) row.lane[lane] = 1U << lane;
  return row;
}();

// A source that the body has no use for, or that its selector has read.
struct Unused {};

// Not a source: the number of the lane, and those that run with it.
struct Lane {
  uint32_t index;
  LaneMask active;
};

// Not a source: the modifiers that bodies test as they run. It is kept in Op::detail.
class Mode {
 public:
  explicit Mode(const Op& op) : bits_(op.detail) {}

  static void set_modifiers(Op& op, const Modifiers& modifiers) {
    op.detail |= static_cast<uint32_t>(rounding_of(modifiers)) << rounding_shift;
    for (unsigned i = 0; i < flags.size(); ++i) op.detail |= modifiers.has(flags[i]) ? 1U << (flag_shift + i) : 0;
  }
  static void set_parameter(Op& op, uint16_t parameter) { op.detail |= parameter; }

  template <Modifier modifier>
  [[nodiscard]] bool has() const {
    constexpr unsigned bit = flag_shift + position_of(modifier);
    return (bits_ >> bit & 1) != 0;
  }
  [[nodiscard]] Rounding rounding() const { return static_cast<Rounding>(bits_ >> rounding_shift & 7); }
  // Whatever the operation's selector worked out.
  [[nodiscard]] uint32_t parameter() const { return bits_ & 0xffff; }

 private:
  static constexpr unsigned rounding_shift = 16;
  static constexpr unsigned flag_shift = 19;
  static constexpr std::array flags{Modifier::ftz,   Modifier::sat,      Modifier::satfinite, Modifier::relu,
                                    Modifier::NaN,   Modifier::xorsign,  Modifier::hi,        Modifier::wrap,
                                    Modifier::turns, Modifier::shiftamt, Modifier::and_};

  static constexpr unsigned position_of(Modifier modifier) {
    unsigned position = 0;
    while (flags.at(position) != modifier) ++position;
    return position;
  }

  uint32_t bits_;
};

template <class T>
concept Operandless = std::same_as<T, Mode> || std::same_as<T, Lane>;

template <class T>
inline constexpr unsigned words_in = sizeof(T) == 8 ? 2 : 1;
template <>
inline constexpr unsigned words_in<WholeRow> = 1;

template <class T>
inline constexpr unsigned bits_in = 8 * sizeof(T);

// The unsigned integer that fills the registers of a T.
template <class T>
using Word = std::conditional_t<words_in<T> == 2, uint64_t, uint32_t>;

template <class T>
constexpr Word<T> to_bits(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<Word<T>>(value);
  } else if constexpr (std::integral<T>) {
    return static_cast<Word<T>>(value);
  } else {
    return value.bits;
  }
}

template <class T>
constexpr T from_bits(Word<T> bits) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
T read_lane(const Row* rows, unsigned lane) {
  Word<T> bits = rows[0].lane[lane];
  if constexpr (words_in<T> == 2) bits |= uint64_t{rows[1].lane[lane]} << 32;
  if constexpr (std::is_class_v<T>) {
    return T{bits};
  } else {
    return from_bits<T>(bits);
  }
}

template <class T>
void write_lane(Row* rows, unsigned lane, T value) {
  rows[0].lane[lane] = static_cast<uint32_t>(to_bits(value));
  if constexpr (words_in<T> == 2) rows[1].lane[lane] = static_cast<uint32_t>(to_bits(value) >> 32);
}

// All ones or all zeros. Unlike a conditional, masking with it never stops a loop from vectorising.
template <class T = uint32_t>
constexpr T mask_if(bool condition) {
  return static_cast<T>(-static_cast<T>(condition));
}

template <class T>
constexpr T choose(bool condition, T if_true, T if_false) {
  const auto mask = mask_if<Word<T>>(condition);
  return from_bits<T>((to_bits(if_true) & mask) | (to_bits(if_false) & ~mask));
}

// Copies the given lanes of a row.
inline void blend(const Row& from, Row& to, LaneMask lanes) {
  for (unsigned i = 0; i < warp_size; ++i)
    to.lane[i] = choose((lanes & lane_bits.lane[i]) != 0, from.lane[i], to.lane[i]);
}

}  // namespace warpsim::isa::ops
