// Addition, multiplication and their relatives, on integers and floats.
#include <algorithm>
#include <limits>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

__extension__ using Int128 = __int128;

template <class T>
T sum(T a, T b) {
  if constexpr (std::same_as<T, double>) return with_nan_of(a + b, b, a);
  return a + b;
}

int32_t saturated_word(int64_t value) { return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX)); }

// A negated source is subtracted exactly, even the most negative one. The parameter has a bit for each.
int32_t saturated_sum(int32_t a, int32_t b, Mode mode) {
  const auto term = [&](int64_t value, unsigned bit) { return (mode.parameter() >> bit & 1) != 0 ? -value : value; };
  return saturated_word(term(a, 0) + term(b, 1));
}

Handler select_saturated_sum(const Instruction& instruction, Op& op) {
  for (unsigned i = 0; i < 2; ++i) {
    if ((op.sources[i].flags & Slot::negate) != 0) Mode::set_parameter(op, 1U << i);
    op.sources[i].flags &= ~Slot::negate;
  }
  return rare<saturated_sum>(instruction, op);
}

uint32_t sum_of_shorts(Shorts<uint16_t> a, Shorts<uint16_t> b) { return pack(a.low() + b.low(), a.high() + b.high()); }

uint32_t sum_of_three(uint32_t a, uint32_t b, uint32_t c) { return a + b + c; }

// Where carries count, a negated source adds its complement and then 1, so that even -0 carries out. `addends` has a
// bit for each source that is added, and the ones go into the parameter. A carry in that is left out is false.
template <Selector select, unsigned addends>
Handler carrying(const Instruction& instruction, Op& op) {
  unsigned ones = 0;
  for_each_bit(addends, [&](unsigned position) {
    uint8_t& flags = op.sources[position].flags;
    if ((flags & Slot::negate) == 0) return;
    flags ^= Slot::negate | Slot::invert;
    ++ones;
  });
  Mode::set_parameter(op, ones);
  const auto& roles = sources_of(instruction.opcode).roles;
  for (size_t i = instruction.sources.size(); i < roles.size(); ++i) op.sources[i].flags = Slot::invert;
  return select(instruction, op);
}

uint32_t ones_in(Mode mode) { return mode.parameter() & 3; }

// Either carry out is worth 1 in the next word. The second is set only if both are.
std::tuple<uint32_t, bool, bool> sum_with_carries(uint32_t a, uint32_t b, uint32_t c, bool x, bool y, Mode mode) {
  const uint32_t low = (a & 0xffff) + (b & 0xffff) + (c & 0xffff) + uint32_t{x} + uint32_t{y} + ones_in(mode);
  const uint32_t high = (a >> 16) + (b >> 16) + (c >> 16) + (low >> 16);
  return {pack(low, high), high >> 16 != 0, high >> 17 != 0};
}

template <std::unsigned_integral T>
std::tuple<T, bool> sum_with_carry(T a, T b, bool x, Mode mode) {
  const T partial = a + b;
  const T total = partial + T{x} + ones_in(mode);
  return {total, (mask_if<T>(partial < a) | mask_if<T>(total < partial)) != 0};
}

// Products. Each gives an unsigned value as wide as its destination.

template <class T>
T product(T a, T b) {
  if constexpr (std::same_as<T, double>) return with_nan_of(a * b, b, a);
  return a * b;
}

template <class T>
auto wide_product(T a, T b) {
  using Unsigned = std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>;
  using Wide = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Unsigned>, Unsigned>;
  return static_cast<Unsigned>(Wide{a} * Wide{b});
}

template <class T>
Word<T> high_product(T a, T b) {
  if constexpr (sizeof(T) == 8) {
    return static_cast<__uint128_t>(Int128{a}) * static_cast<__uint128_t>(Int128{b}) >> 64;
  } else {
    return wide_product(a, b) >> bits_in<T>;
  }
}

// Of the 48 bits of the product, .hi takes the top 32.
template <class T, bool high>
uint32_t product_24(T a, T b) {
  const auto low_24 = [](T value) { return static_cast<T>(static_cast<uint32_t>(value) << 8) >> 8; };
  return wide_product(low_24(a), low_24(b)) >> (high ? 16 : 0);
}

// The product of two floats, times a power of two, is exact as a double.
float scaled_product(float a, float b, int32_t exponent) {
  const auto scale = from_bits<double>((uint64_t{1023} + std::clamp(exponent, -512, 512)) << 52);
  return static_cast<float>(double{a} * b * scale);
}

float flushed_product(float a, float b) { return flushed_by(2 * a * b, a * b); }

float flushed_scaled_product(float a, float b, int32_t exponent) {
  return flushed_by(scaled_product(2 * a, b, exponent), scaled_product(a, b, exponent));
}

// The forms of `mad` that add to one kind of product.
template <auto multiply>
struct Mad;

template <class Sum, class T, Sum (*multiply)(T, T)>
struct Mad<multiply> {
  static Sum plain(T a, T b, Sum c) { return multiply(a, b) + c; }
  static int32_t saturating(T a, T b, int32_t c) {
    return saturated_word(static_cast<int32_t>(multiply(a, b)) + int64_t{c});
  }
  static std::tuple<Sum, bool> carried(T a, T b, Sum c, bool x, Mode mode) {
    return sum_with_carry(multiply(a, b), c, x, mode);
  }
  static std::tuple<uint32_t, bool> high_word(T a, T b, uint64_t c, bool x, Mode mode) {
    const auto [total, carry] = carried(a, b, c, x, mode);
    return {total >> 32, carry};
  }
};

template <auto multiply>
Handler common_mad(const Instruction& instruction, Op& op) {
  if (const Handler handler = common<Mad<multiply>::plain>(instruction, op)) return handler;
  return carrying<common<Mad<multiply>::carried>, 0b100>(instruction, op);
}

template <auto multiply>
constexpr Selector rare_mad = carrying<rare<Mad<multiply>::carried>, 0b100>;

template <class T>
constexpr Selector high_word_mad = carrying<common<Mad<wide_product<T>>::high_word>, 0b100>;

// A negated or inverted first source of `lea` is so after the shift, which its selector notes in the parameter.
constexpr uint16_t lea_inverts = 4;

template <class T, bool high>
std::tuple<uint32_t, bool> shifted_sum(uint32_t a, uint32_t b, uint32_t c, uint32_t n, bool x, Mode mode) {
  const uint32_t upper = std::is_signed_v<T> ? static_cast<int32_t>(a) >> 31 : c;
  const uint32_t shifted = high ? upper << (n & 31) | a >> 1 >> (~n & 31) : a << (n & 31);
  return sum_with_carry(shifted ^ mask_if((mode.parameter() & lea_inverts) != 0), b, x, mode);
}

template <auto body>
Handler inverting_after_shift(const Instruction& instruction, Op& op) {
  if ((op.sources[0].flags & Slot::invert) != 0) Mode::set_parameter(op, lea_inverts);
  op.sources[0].flags &= ~Slot::invert;
  return common<body>(instruction, op);
}

template <class T, bool high>
constexpr Selector lea_form = carrying<inverting_after_shift<shifted_sum<T, high>>, 0b11>;

float flushed_fused(float a, float b, float c) { return flushed_by(fused(2 * a, b, 2 * c), fused(a, b, c)); }

// For a result that is then rounded to 16 bits. `Wide` must hold the product exactly.
template <class Wide>
float fused_to_odd(float a, float b, float c) {
  const ExactSum<Wide> exact(Wide{a} * b, c);
  const auto nearest = static_cast<float>(exact.nearest);
  return rounded_to_odd(nearest, exact.nearest - nearest + exact.rest);
}

template <class T>
T absolute_difference_plus(T a, T b, T c) {
  return static_cast<T>(to_bits(std::max(a, b)) - to_bits(std::min(a, b)) + to_bits(c));
}

// Of each of four bytes, signed as T is: side by side, or else `summed` with c.
template <class T, bool summed>
uint32_t byte_differences(uint32_t a, uint32_t b, uint32_t c) {
  const auto term = [&](unsigned shift) -> uint32_t {
    const auto byte = [&](uint32_t word) { return static_cast<T>(word << (24 - shift)) >> 24; };
    return absolute_difference_plus<T>(byte(a), byte(b), 0) << (summed ? 0 : shift);
  };
  return (summed ? c : 0) + term(0) + term(8) + term(16) + term(24);
}

// Of the parts of a, as A's, with as many bytes of b, as B's. .hi starts at the third byte.
template <class A, class B>
uint32_t dot_product_plus(uint32_t a, uint32_t b, uint32_t c, Mode mode) {
  b >>= 16 * uint32_t{mode.has<Modifier::hi>()};
  const auto term = [&](unsigned i) { return static_cast<A>(a >> i * bits_in<A>) * static_cast<B>(b >> i * 8); };
  if constexpr (sizeof(A) == 1) c += term(2) + term(3);
  return c + term(0) + term(1);
}

template <class A>
Handler dot_product_form(const Instruction& instruction, Op& op) {
  if (instruction.types[1] == Type::s32) return common<dot_product_plus<A, int8_t>>(instruction, op);
  return instruction.types[1] == Type::u32 ? common<dot_product_plus<A, uint8_t>>(instruction, op) : nullptr;
}

using enum Modifier;
using enum Type;

const Family family{
    "Sums and products",
    {
        define(Opcode::add, "d <- a, b", "Sum. To subtract, negate a source.", by_type<Pipe::alu>,
               {{integers_16 | integers_32, common<sum<uint32_t>>},
                {integers_64, common<sum<uint64_t>>},
                {{s32}, select_saturated_sum, {sat}},
                {{u16x2, s16x2}, common<sum_of_shorts>},
                {{f32}, common<sum<float>>, {}, {rn, rz, rm, rp, ftz, sat}},
                {{f64}, common<sum<double>>, {}, {rn, rz, rm, rp}},
                {f16_types, common<each_half<sum<float>, F16, F16>>, {}, {rn, ftz, sat}},
                {bf16_types, common<each_half<sum<float>, Bf16, Bf16>>, {}, {rn}}}),
        define(Opcode::add3, "d [p, q] <- a, b, c [x, y]",
               "Sum of three, with two carries in and out. A negated source adds its complement and 1.", on<Pipe::alu>,
               {{integers_32, common<sum_of_three>}, {integers_32, carrying<common<sum_with_carries>, 0b111>}}),
        define(Opcode::mul, "d <- a, b [n]",
               "Product: its low half, `.hi` or `.wide`; `.x24` of 24-bit values. An f32 one is scaled by 2^n.",
               by_type<Pipe::imad>,
               {{integers_16 | integers_32, common<product<uint32_t>>, {}, {lo}},
                {integers_64, common<product<uint64_t>>, {}, {lo}},
                {{u16}, rare<high_product<uint16_t>>, {hi}},
                {{s16}, rare<high_product<int16_t>>, {hi}},
                {{u32}, common<high_product<uint32_t>>, {hi}},
                {{s32}, common<high_product<int32_t>>, {hi}},
                {{u64}, rare<high_product<uint64_t>>, {hi}},
                {{s64}, rare<high_product<int64_t>>, {hi}},
                {{u16}, rare<wide_product<uint16_t>>, {wide}},
                {{s16}, rare<wide_product<int16_t>>, {wide}},
                {{u32}, common<wide_product<uint32_t>>, {wide}},
                {{s32}, common<wide_product<int32_t>>, {wide}},
                {{u32}, rare<product_24<uint32_t, false>>, {x24}, {lo}},
                {{s32}, rare<product_24<int32_t, false>>, {x24}, {lo}},
                {{u32}, rare<product_24<uint32_t, true>>, {x24, hi}},
                {{s32}, rare<product_24<int32_t, true>>, {x24, hi}},
                {{f32}, common<product<float>>, {}, {rn, rz, rm, rp, sat}},
                {{f32}, common<scaled_product>, {}, {rn, rz, rm, rp, sat}},
                {{f32}, common<flushed_product>, {ftz}, {rn, rz, rm, rp, sat}},
                {{f32}, common<flushed_scaled_product>, {ftz}, {rn, rz, rm, rp, sat}},
                {{f64}, common<product<double>>, {}, {rn, rz, rm, rp}},
                {f16_types, common<each_half<product<float>, F16, F16>>, {}, {rn, ftz, sat}},
                {bf16_types, common<each_half<product<float>, Bf16, Bf16>>, {}, {rn}}}),
        define(Opcode::mad, "d [p] <- a, b, c [x]",
               "An integer `mul`, plus c, with a carry in and out. `.wide.hi` keeps the high word of the sum.",
               on<Pipe::imad>,
               {{integers_16 | integers_32, common_mad<product<uint32_t>>, {}, {lo}},
                {integers_64, common_mad<product<uint64_t>>, {}, {lo}},
                {{u16}, rare_mad<high_product<uint16_t>>, {hi}},
                {{s16}, rare_mad<high_product<int16_t>>, {hi}},
                {{u32}, rare_mad<high_product<uint32_t>>, {hi}},
                {{s32}, rare_mad<high_product<int32_t>>, {hi}},
                {{u64}, rare_mad<high_product<uint64_t>>, {hi}},
                {{s64}, rare_mad<high_product<int64_t>>, {hi}},
                {{s32}, rare<Mad<high_product<int32_t>>::saturating>, {hi, sat}},
                {{u16}, rare_mad<wide_product<uint16_t>>, {wide}},
                {{s16}, rare_mad<wide_product<int16_t>>, {wide}},
                {{u32}, common_mad<wide_product<uint32_t>>, {wide}},
                {{s32}, common_mad<wide_product<int32_t>>, {wide}},
                {{u32}, high_word_mad<uint32_t>, {wide, hi}},
                {{s32}, high_word_mad<int32_t>, {wide, hi}},
                {{u32}, rare_mad<product_24<uint32_t, false>>, {x24}, {lo}},
                {{s32}, rare_mad<product_24<int32_t, false>>, {x24}, {lo}},
                {{u32}, rare_mad<product_24<uint32_t, true>>, {x24, hi}},
                {{s32}, rare_mad<product_24<int32_t, true>>, {x24, hi}},
                {{s32}, rare<Mad<product_24<int32_t, true>>::saturating>, {x24, hi, sat}}}),
        define(Opcode::lea, "d [p] <- a, b, c, n [x]",
               "(a << n) + b, with a carry in and out. `.hi` takes the high word of c:a << n, where for s32 c is the "
               "sign of a.",
               on<Pipe::alu>,
               {{integers_32, lea_form<uint32_t, false>},
                {{b32, u32}, lea_form<uint32_t, true>, {hi}},
                {{s32}, lea_form<int32_t, true>, {hi}}}),
        define(Opcode::fma, "d <- a, b, c", "a * b + c, rounded once.", by_type<Pipe::fma>,
               {{{f32}, common<fused<float>>, {}, {rn, rz, rm, rp, sat}},
                {{f32}, common<flushed_fused>, {ftz}, {rn, rz, rm, rp, sat}},
                {{f64}, common<fused<double>>, {}, {rn, rz, rm, rp}},
                {f16_types, common<each_half<fused_to_odd<float>, F16, F16, F16>>, {}, {rn, ftz, sat, relu}},
                {bf16_types, common<each_half<fused_to_odd<double>, Bf16, Bf16, Bf16>>, {}, {rn, relu}}}),
        define(Opcode::sad, "d <- a, b, c",
               "The absolute difference of a and b, plus c. `.v4` gives that of each byte, without c; `.v4.add` their "
               "sum, plus c.",
               on<Pipe::alu>,
               {{{u16}, rare<absolute_difference_plus<uint16_t>>},
                {{s16}, rare<absolute_difference_plus<int16_t>>},
                {{u32}, common<absolute_difference_plus<uint32_t>>},
                {{s32}, common<absolute_difference_plus<int32_t>>},
                {{u64}, rare<absolute_difference_plus<uint64_t>>},
                {{s64}, rare<absolute_difference_plus<int64_t>>},
                {{u8}, common<byte_differences<uint32_t, false>>, {v4}},
                {{s8}, common<byte_differences<int32_t, false>>, {v4}},
                {{u8}, common<byte_differences<uint32_t, true>>, {v4, add}},
                {{s8}, common<byte_differences<int32_t, true>>, {v4, add}}}),
        define(Opcode::dp2a, "d <- a, b, c", "The dot product of a's halves with two of b's bytes, plus c.",
               on<Pipe::imad>,
               {{{u32}, dot_product_form<uint16_t>, {}, {lo, hi}}, {{s32}, dot_product_form<int16_t>, {}, {lo, hi}}}),
        define(Opcode::dp4a, "d <- a, b, c", "The dot product of a's bytes with b's, plus c.", on<Pipe::imad>,
               {{{u32}, dot_product_form<uint8_t>}, {{s32}, dot_product_form<int8_t>}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
