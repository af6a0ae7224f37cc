// Division, roots, and the approximate functions. An approximate form gives the true value to about the last place,
// which is within its documented error, from arithmetic that is the same on every host.
#include <algorithm>
#include <limits>
#include <numbers>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Division by zero gives all ones, and the one quotient that overflows wraps.
template <std::integral T>
T integer_quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? static_cast<T>(-to_bits(a)) : a / b;
}

template <std::integral T>
T integer_remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

// A double holds the quotient of 32-bit integers well enough to truncate it, and vectorises.
template <class T>
uint32_t word_quotient(T a, T b) {
  const double quotient = std::trunc(static_cast<double>(a) / choose<T>(b == 0, 1, b));
  return static_cast<uint32_t>(to_bits(quotient + integer_aligner)) | mask_if(b == 0);
}

template <class T>
uint32_t word_remainder(T a, T b) {
  return (to_bits(a) - word_quotient(a, b) * to_bits(b)) | mask_if(b == 0);
}

template <class T>
T quotient(T a, T b) {
  if constexpr (std::same_as<T, double>) return with_nan_of(a / b, a, b);
  return a / b;
}

template <class T>
T reciprocal(T a) {
  return quotient(T{1}, a);
}

float flushed_quotient(float a, float b) { return flushed_by(2 * a / b, a / b); }
float flushed_reciprocal(float a) { return flushed_quotient(1, a); }

template <class T>
T root(T a) {
  if constexpr (std::same_as<T, double>) return with_nan_of(std::sqrt(a), a);
  return std::sqrt(a);
}

template <class T>
T reciprocal_root(T a) {
  return static_cast<T>(reciprocal(root(double{a})));
}

// The hardware multiplies by a reciprocal that is never subnormal, so a divisor over 2^126 gives zero.
float fast_quotient(float a, float b) { return choose(std::abs(b) > 0x1p126F, a * std::copysign(0.0F, b), a / b); }

// These work on a double's high word alone, and flush subnormals.
template <auto function>
uint32_t on_high_word(uint32_t a) {
  constexpr FloatFormat high_word{11, 20};
  const double result = function(from_bits<double>(uint64_t{high_word.flushed(a)} << 32));
  return choose(std::isnan(result), high_word.nan(), high_word.flushed(to_bits(result) >> 32));
}

template <auto function>
uint64_t on_high_word_of(double a) {
  return uint64_t{on_high_word<function>(to_bits(a) >> 32)} << 32;
}

// The sum of x^i / (first + i * step)!, times first!, for i below `terms`: the Taylor series of exp, sin and cos.
template <unsigned first, unsigned step, unsigned terms>
double series(double x) {
  if constexpr (terms == 1) {
    return 1;
  } else {
    constexpr double ratio = 1.0 / (step == 1 ? first + 1 : (first + 1) * (first + 2));
    return 1 + x * ratio * series<first + step, step, terms - 1>(x);
  }
}

double power_of_two(double a) {
  const double x = choose(std::abs(a) > 200, std::copysign(200.0, a), a);
  const double aligned = x + integer_aligner;
  const auto scale = from_bits<double>((to_bits(aligned) + 1023) << 52);
  return series<0, 1, 10>((x - (aligned - integer_aligner)) * std::numbers::ln2) * scale;
}

float exponential(float a) { return static_cast<float>(power_of_two(a)); }

// With a = m * 2^e and m near 1, ln m is twice the inverse hyperbolic tangent of (m - 1) / (m + 1).
float logarithm(float a) {
  const uint64_t bits = to_bits(double{a});
  const auto exponent = static_cast<int32_t>((bits - to_bits(std::numbers::sqrt2 / 2)) >> 32) >> 20;
  const auto m = from_bits<double>(bits - (static_cast<uint64_t>(exponent) << 52));
  const double s = (m - 1) / (m + 1);
  const double z = s * s;
  const double half_ln = s * (1 + z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9)))));
  const auto result = static_cast<float>(exponent + 2 * std::numbers::log2e * half_ln);
  const float special = choose<float>(a == 0, -infinity, std::sqrt(a));  // The root is NaN or infinite as needed.
  return choose((mask_if(a > 0) & mask_if(a < infinity)) != 0, result, special);
}

float hyperbolic_tangent(float a) {
  const double e = power_of_two(2 * std::numbers::log2e * a);
  return choose(std::abs(a) < 0x1p-13F, a, static_cast<float>((e - 1) / (e + 1)));
}

// The angle as a fraction of a turn, from -1/2 to 1/2. The hardware first scales radians, rounding toward zero.
double turns_of(float a, Mode mode) {
  const double exact = double{a} * static_cast<float>(std::numbers::inv_pi / 2);
  const auto nearest = static_cast<float>(exact);
  const float scaled = choose(mode.has<Modifier::turns>(), a, rounded(nearest, exact - nearest, Rounding::toward_zero));
  const auto turns = from_bits<float>(f32_format.flushed(to_bits(scaled)));
  return choose(std::abs(turns) < 0.5F, turns, turns - std::rint(turns));
}

float sine_of_turns(double turns) {
  const double angle = 2 * std::numbers::pi * choose(std::abs(turns) > 0.25, std::copysign(0.5, turns) - turns, turns);
  return static_cast<float>(angle * series<1, 2, 7>(-angle * angle));
}

float sine(float a, Mode mode) { return sine_of_turns(turns_of(a, mode)); }
float cosine(float a, Mode mode) { return sine_of_turns(0.25 - std::abs(turns_of(a, mode))); }

using enum Modifier;
using enum Type;

// Exact double-precision forms are sequences that run mostly on the fp64 pipe.
Pipe xu_or_fp64(const Instruction& instruction) {
  return instruction.type() == f64 && !instruction.has(ftz) ? Pipe::fp64 : Pipe::xu;
}

const Family family{
    "Division and functions",
    {
        define(Opcode::div, "d <- a, b", "Quotient. An integer divided by zero gives all ones.", xu_or_fp64,
               {{{u16}, rare<integer_quotient<uint16_t>>},
                {{s16}, rare<integer_quotient<int16_t>>},
                {{u32}, common<word_quotient<uint32_t>>},
                {{s32}, common<word_quotient<int32_t>>},
                {{u64}, rare<integer_quotient<uint64_t>>},
                {{s64}, rare<integer_quotient<int64_t>>},
                {{f32}, common<quotient<float>>, {}, {rn, rz, rm, rp, full}},
                {{f32}, common<flushed_quotient>, {ftz}, {rn, rz, rm, rp, full}},
                {{f32}, common<fast_quotient>, {approx}, {ftz}},
                {{f64}, common<quotient<double>>, {}, {rn, rz, rm, rp}}}),
        define(Opcode::rem, "d <- a, b", "Remainder, with the sign of a.", on<Pipe::xu>,
               {{{u16}, rare<integer_remainder<uint16_t>>},
                {{s16}, rare<integer_remainder<int16_t>>},
                {{u32}, common<word_remainder<uint32_t>>},
                {{s32}, common<word_remainder<int32_t>>},
                {{u64}, rare<integer_remainder<uint64_t>>},
                {{s64}, rare<integer_remainder<int64_t>>}}),
        define(Opcode::rcp, "d <- a", "Reciprocal. With `.hi`, of and to the high word of an f64.", xu_or_fp64,
               {{{f32}, common<reciprocal<float>>, {}, {rn, rz, rm, rp, approx}},
                {{f32}, common<flushed_reciprocal>, {ftz}, {rn, rz, rm, rp, approx}},
                {{f64}, common<reciprocal<double>>, {}, {rn, rz, rm, rp}},
                {{f64}, common<on_high_word_of<reciprocal<double>>>, {approx, ftz}},
                {{f64}, common<on_high_word<reciprocal<double>>>, {approx, ftz, hi}}}),
        define(Opcode::sqrt, "d <- a", "Square root.", xu_or_fp64,
               {{{f32}, common<root<float>>, {}, {rn, rz, rm, rp, approx, ftz}},
                {{f64}, common<root<double>>, {}, {rn, rz, rm, rp}}}),
        define(Opcode::rsqrt, "d <- a", "Reciprocal of the square root. With `.hi`, as for `rcp`.", xu_or_fp64,
               {{{f32}, common<reciprocal_root<float>>, {}, {approx, ftz}},
                {{f64}, common<reciprocal_root<double>>, {}, {approx}},
                {{f64}, common<on_high_word_of<reciprocal_root<double>>>, {approx, ftz}},
                {{f64}, common<on_high_word<reciprocal_root<double>>>, {approx, ftz, hi}}}),
        define(Opcode::sin, "d <- a", "Sine, of radians or `.turns`.", on<Pipe::xu>,
               {{{f32}, common<sine>, {}, {approx, ftz, turns}}}),
        define(Opcode::cos, "d <- a", "Cosine, of radians or `.turns`.", on<Pipe::xu>,
               {{{f32}, common<cosine>, {}, {approx, ftz, turns}}}),
        define(Opcode::lg2, "d <- a", "Logarithm to base 2.", on<Pipe::xu>,
               {{{f32}, common<logarithm>, {}, {approx, ftz}}}),
        define(Opcode::ex2, "d <- a", "2 to the power of a.", on<Pipe::xu>,
               {{{f32}, common<exponential>, {}, {approx, ftz}},
                {f16_types, rare<each_half<exponential, F16>>, {}, {approx}},
                {bf16_types, rare<each_half<exponential, Bf16>>, {}, {approx, ftz}}}),
        define(Opcode::tanh, "d <- a", "Hyperbolic tangent.", on<Pipe::xu>,
               {{{f32}, common<hyperbolic_tangent>, {}, {approx}},
                {f16_types, rare<each_half<hyperbolic_tangent, F16>>, {}, {approx}},
                {bf16_types, rare<each_half<hyperbolic_tangent, Bf16>>, {}, {approx}}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
