// Conversions between types.
#include <algorithm>
#include <limits>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

__extension__ using Int128 = __int128;

// An integer type, as bodies know it: the parameter has a byte for the destination's, then one for the source's.
struct IntegerType {
  // The width, and above it a bit for the sign.
  static unsigned encode(Type type) { return bits_of(type) | (is_signed(type) ? 0x80 : 0); }
  static IntegerType destination(Mode mode) { return {mode.parameter() & 0x7f, mode.parameter() >> 7 & 1}; }
  static IntegerType source(Mode mode) { return {mode.parameter() >> 8 & 0x7f, mode.parameter() >> 15}; }

  template <std::unsigned_integral T>
  [[nodiscard]] T extend(T value) const {
    const T mask = ~T{0} >> (bits_in<T> - std::min(bits, bits_in<T>));
    const T sign = (mask ^ mask >> 1) & -T{sign_bits};
    return ((value & mask) ^ sign) - sign;
  }
  [[nodiscard]] uint64_t max() const { return ~uint64_t{0} >> (64 - bits + sign_bits); }
  [[nodiscard]] int64_t min() const { return static_cast<int64_t>(~max() & -uint64_t{sign_bits}); }

  uint32_t bits;
  uint32_t sign_bits;  // 1 or 0.
};

// Integer to integer. A narrow result is extended to fill its register.

template <class To, class From>
To resized(From a, Mode mode) {
  using Wide = std::common_type_t<To, From>;
  return IntegerType::destination(mode).extend(static_cast<To>(IntegerType::source(mode).extend(Wide{a})));
}

template <class To, class From>
To clamped(From a, Mode mode) {
  const uint64_t bits = IntegerType::source(mode).extend(uint64_t{a});
  const Int128 value = IntegerType::source(mode).sign_bits != 0 ? Int128{static_cast<int64_t>(bits)} : Int128{bits};
  return std::clamp<Int128>(value, IntegerType::destination(mode).min(), IntegerType::destination(mode).max());
}

// Below what c had, a and then b.
uint32_t packed(int32_t a, int32_t b, uint32_t c, Mode mode) {
  const IntegerType to = IntegerType::destination(mode);
  const auto field = [&](int64_t value) {
    return std::clamp(value, to.min(), static_cast<int64_t>(to.max())) & ((1U << to.bits) - 1);
  };
  return (uint64_t{c} << to.bits | field(a)) << to.bits | field(b);
}

// Sources as floats.

// clang-format off
float value_of(float a) { return a; }
double value_of(double a) { return a; }
float value_of(HalfPair auto a) { return a.low(); }
// clang-format on

template <std::floating_point T>
T to_integral(T a, Rounding rounding) {
  const T directed = choose(rounding == Rounding::down, std::floor(a), std::ceil(a));
  return choose(rounding == Rounding::nearest_even, std::rint(a),
                choose(rounding == Rounding::toward_zero, std::trunc(a), directed));
}

// Float to integer: always clamped. NaN gives 0, unless either type has 64 bits: then it gives the top bit alone.

template <class From>
uint32_t float_to_word(From a, Mode mode) {
  const IntegerType to = IntegerType::destination(mode);
  const double whole = to_integral(value_of(a), mode.rounding());
  const auto min = static_cast<double>(static_cast<int32_t>(to.min()));
  const auto max = static_cast<double>(static_cast<uint32_t>(to.max()));
  const double limited = choose(whole < min, min, choose(whole > max, max, whole));
  const uint32_t for_nan = std::same_as<From, double> ? to.extend(1U << (to.bits - 1)) : 0;
  return choose<uint32_t>(std::isnan(value_of(a)), for_nan, to_bits(limited + integer_aligner));
}

template <class From>
uint64_t float_to_pair(From a, Mode mode) {
  const IntegerType to = IntegerType::destination(mode);
  const double whole = to_integral(value_of(a), mode.rounding());
  const double high = std::floor(whole * 0x1p-32);
  uint64_t bits =
      to_bits(high + integer_aligner) << 32 | static_cast<uint32_t>(to_bits(whole - high * 0x1p32 + integer_aligner));
  bits = choose(whole >= 0x1p64 - 0x1p63 * to.sign_bits, to.max(), bits);
  bits = choose<uint64_t>(whole < -0x1p63 * to.sign_bits, to.min(), bits);
  return choose(std::isnan(whole), uint64_t{1} << 63, bits);
}

// To floats. Each takes a double that, rounded once more, gives the right result.

double to_f64(double value, Mode mode) { return choose(mode.has<Modifier::sat>(), saturated(value), value); }

float rounded_to_f32(double value, Mode mode) {
  const auto nearest = static_cast<float>(value);
  return rounded(nearest, value - nearest, mode.rounding());
}

uint32_t to_f32(double value, Mode mode) { return to_bits(finished(rounded_to_f32(value, mode), mode)); }

uint32_t to_flushed_f32(double value, Mode mode) {
  return to_bits(finished(flushed_by(rounded_to_f32(2 * value, mode), rounded_to_f32(value, mode)), mode));
}

template <FloatFormat format>
uint32_t to_narrow(double value, Mode mode) {
  if (mode.has<Modifier::sat>()) value = saturated(value);
  if (mode.has<Modifier::relu>() && value <= 0) value = 0;
  const uint32_t bits = narrow(value, format, mode.rounding());
  const bool overflows = !std::isnan(value) && (bits & format.nan()) == format.infinity();
  return mode.has<Modifier::satfinite>() && overflows ? bits - 1 : bits;
}

template <class From>
ExactSum<double> exact_value(From a, Mode mode) {
  if constexpr (sizeof(From) == 4) {
    return {static_cast<double>(static_cast<From>(IntegerType::source(mode).extend(to_bits(a)))), 0};
  } else {
    return {static_cast<double>(a >> 32) * 0x1p32, static_cast<double>(static_cast<uint32_t>(a))};
  }
}

template <auto finish, class From>
auto from_integer(From a, Mode mode) {
  const ExactSum value = exact_value(a, mode);
  if constexpr (sizeof(From) == 4) {
    return to_bits(finish(value.nearest, mode));
  } else if constexpr (std::same_as<decltype(finish(0, mode)), double>) {
    return to_bits(finish(rounded(value.nearest, value.rest, mode.rounding()), mode));
  } else {
    return finish(rounded_to_odd(value.nearest, value.rest), mode);
  }
}

template <class From>
uint32_t nearest_f32(From a) {
  return to_bits(static_cast<float>(a));
}

template <auto finish, class From>
auto from_float(From a, Mode mode) {
  return to_bits(finish(value_of(a), mode));
}

template <auto finish, class From>
auto integral_float(From a, Mode mode) {
  return to_bits(finish(to_integral(value_of(a), mode.rounding()), mode));
}

// These go through the single-precision pipes, which have only one NaN.
template <class From>
uint32_t single(From a, Mode mode) {
  return result_bits<0>(finished(value_of(a), mode));
}

uint32_t integral_single(float a, Mode mode) { return single(to_integral(a, mode.rounding()), mode); }

uint64_t flushed_to_double(float a, Mode mode) { return to_bits(double{from_bits<float>(single(a, mode))}); }

// These keep a NaN's payload.
template <class From>
uint32_t same_value(From a) {
  return to_bits(value_of(a));
}

template <FloatFormat format>
uint32_t double_to_half(double a, Mode mode) {
  if (!std::isnan(a) || mode.has<Modifier::sat>()) return to_narrow<format>(a, mode);
  const uint64_t fraction = to_bits(quiet(a)) >> (52 - format.fraction_bits) & (format.smallest_normal() - 1);
  return (std::signbit(a) ? format.sign() : 0) | format.infinity() | fraction;
}

// To two narrow floats: a gives the high one.

template <FloatFormat format>
uint32_t narrow_pair(float a, float b, Mode mode) {
  return to_narrow<format>(a, mode) << std::bit_width(format.sign()) | to_narrow<format>(b, mode);
}

template <FloatFormat format>
uint32_t nearest_pair(float a, float b) {
  return pack(narrow<format>(b), narrow<format>(a));
}

template <FloatFormat format>
uint32_t halves_to_bytes(F16 a, Mode mode) {
  return narrow_pair<format>(a.high(), a.low(), mode);
}

template <FloatFormat format>
uint32_t bytes_to_halves(uint32_t a, Mode mode) {
  return narrow_pair<f16_format>(widen<format>(a >> 8), widen<format>(a), mode);
}

uint32_t to_tf32(float a, Mode mode) {
  constexpr unsigned unused = f32_format.fraction_bits - tf32_format.fraction_bits;
  // The compiler's sequence for .rna treats a NaN as it does an infinity.
  if (mode.rounding() == Rounding::nearest_away && std::isnan(a)) {
    return ((to_bits(a) >> unused) - uint32_t{mode.has<Modifier::satfinite>()}) << unused;
  }
  return to_narrow<tf32_format>(a, mode) << unused;
}

using enum Modifier;
using enum Type;

bool is_plain(const Instruction& instruction) { return instruction.modifiers.within({rn}); }
bool is_integral(const Instruction& instruction) { return instruction.modifiers.has_any({rni, rzi, rmi, rpi}); }
Type from_of(const Instruction& instruction) { return instruction.types[1]; }

// `route` picks the selector, by the source's type.
template <Selector (*route)(const Instruction&)>
Handler converting(const Instruction& instruction, Op& op) {
  const Type from = from_of(instruction);
  const bool takes_two = instruction.has(Modifier::pack) || (is_pair(instruction.type()) && from == f32);
  const Selector select = route(instruction);
  if (select == nullptr || (instruction.sources.size() > 1) != takes_two) return nullptr;
  Mode::set_parameter(op, IntegerType::encode(instruction.type()) | IntegerType::encode(from) << 8);
  const Handler handler = select(instruction, op);
  if (from != f32 || instruction.type() == f16) op.sources[0].flags &= ~Slot::flush;
  return handler;
}

bool is_whole_bytes(Type type) {
  return is_integer(type) && !is_pair(type) && bits_of(type) >= 8 && bits_of(type) <= 64;
}

template <class To>
Selector to_integer(const Instruction& instruction) {
  const Type from = from_of(instruction);
  if (is_whole_bytes(from) && instruction.modifiers.within({sat})) {
    if (instruction.has(sat)) return words_of(from) == 2 ? rare<clamped<To, uint64_t>> : rare<clamped<To, uint32_t>>;
    return words_of(from) == 2 ? common<resized<To, uint64_t>> : common<resized<To, uint32_t>>;
  }
  if (!is_integral(instruction)) throw std::invalid_argument("it needs .rni, .rzi, .rmi or .rpi, and a float source");
  constexpr bool wide = sizeof(To) == 8;
  if (from == f32) return wide ? rare<float_to_pair<float>> : common<float_to_word<float>>;
  if (from == f64) return wide ? common<float_to_pair<double>> : common<float_to_word<double>>;
  if (from == f16) return wide ? rare<float_to_pair<F16>> : rare<float_to_word<F16>>;
  if (from == bf16) return wide ? rare<float_to_pair<Bf16>> : rare<float_to_word<Bf16>>;
  return nullptr;
}

Selector to_packed(const Instruction& instruction) { return from_of(instruction) == s32 ? rare<packed> : nullptr; }

// The forms that every float destination has.
template <auto finish, class Same>
Selector to_float(const Instruction& instruction) {
  const Type from = from_of(instruction);
  if (is_integral(instruction)) return from == instruction.type() ? rare<integral_float<finish, Same>> : nullptr;

  if (from == f32) return rare<from_float<finish, float>>;
  if (from == f16) return rare<from_float<finish, F16>>;
  if (from == bf16) return rare<from_float<finish, Bf16>>;
  if (!is_whole_bytes(from)) return nullptr;
  if (words_of(from) == 2)
    return from == s64 ? rare<from_integer<finish, int64_t>> : rare<from_integer<finish, uint64_t>>;
  return is_signed(from) ? rare<from_integer<finish, int32_t>> : rare<from_integer<finish, uint32_t>>;
}

Selector to_single(const Instruction& instruction) {
  const Type from = from_of(instruction);
  if (from == f32 && is_plain(instruction)) return rare<same_value<float>>;
  if (from == f32) return is_integral(instruction) ? common<integral_single> : common<single<float>>;
  if (is_integral(instruction)) return nullptr;
  if (from == f16) return common<single<F16>>;
  if (from == bf16) return is_plain(instruction) ? common<same_value<Bf16>> : rare<single<Bf16>>;
  if (from == f64) return instruction.has(ftz) ? common<to_flushed_f32> : common<to_f32>;
  if (from == s32 && is_plain(instruction)) return common<nearest_f32<int32_t>>;
  if (!is_whole_bytes(from) || words_of(from) == 2) return to_float<to_f32, float>(instruction);
  return is_signed(from) ? common<from_integer<to_f32, int32_t>> : common<from_integer<to_f32, uint32_t>>;
}

Selector to_double(const Instruction& instruction) {
  const Type from = from_of(instruction);
  if (is_integral(instruction)) return from == f64 ? common<integral_float<to_f64, double>> : nullptr;
  if (from == f32) return instruction.has(ftz) ? rare<flushed_to_double> : common<from_float<to_f64, float>>;
  if (from == f64) return rare<from_float<to_f64, double>>;
  if (from == s32) return common<from_integer<to_f64, int32_t>>;
  return from == u32 ? common<from_integer<to_f64, uint32_t>> : to_float<to_f64, double>(instruction);
}

template <FloatFormat format>
uint32_t nearest_half(float a) {
  return narrow<format>(a);
}

template <HalfPair H>
Selector to_half(const Instruction& instruction) {
  if (from_of(instruction) == f32 && is_plain(instruction)) return common<nearest_half<H::format>>;
  if (from_of(instruction) == f64 && !is_integral(instruction)) return rare<double_to_half<H::format>>;
  return to_float<to_narrow<H::format>, H>(instruction);
}

template <FloatFormat format>
Selector to_halves(const Instruction& instruction) {
  const Type from = from_of(instruction);
  if (from == f32) return is_plain(instruction) ? common<nearest_pair<format>> : rare<narrow_pair<format>>;
  if (format != f16_format) return nullptr;
  if (from == e4m3x2) return rare<bytes_to_halves<e4m3_format>>;
  return from == e5m2x2 ? rare<bytes_to_halves<e5m2_format>> : nullptr;
}

template <FloatFormat format>
Selector to_bytes(const Instruction& instruction) {
  if (from_of(instruction) == f32) return rare<narrow_pair<format>>;
  return from_of(instruction) == f16x2 ? rare<halves_to_bytes<format>> : nullptr;
}

Selector to_tensor_float(const Instruction& instruction) {
  return from_of(instruction) == f32 ? rare<to_tf32> : nullptr;
}

// Conversions between floats of up to 32 bits, and from 32-bit integers to f32, have faster instructions of their own.
Pipe conversion_pipe(const Instruction& instruction) {
  const Type to = instruction.type();
  const Type from = from_of(instruction);
  if (is_integer(to) && is_integer(from)) return Pipe::alu;
  if (words_of(to) == 2 || words_of(from) == 2 || is_integral(instruction) || instruction.modifiers.has_any({rm, rp})) {
    return Pipe::xu;
  }
  if (to == f32 && from == f32) return Pipe::fma;
  if (to == f32 && from == f16) return Pipe::fp16;
  return is_float(from) || (to == f32 && bits_of(from) == 32) ? Pipe::alu : Pipe::xu;
}

constexpr std::initializer_list<Modifier> to_integers{rni, rzi, rmi, rpi, ftz, sat};
constexpr std::initializer_list<Modifier> to_floats{rn, rz, rm, rp, rni, rzi, rmi, rpi, ftz, sat};
constexpr std::initializer_list<Modifier> to_narrow_floats{rn, rz, relu, satfinite};

const Family family{
    "Conversions",
    {
        define(Opcode::cvt, "d <- a [b, c]",
               "From the second type to the first. A pair takes its high half from a and its low half from b. `.pack` "
               "puts a and b below c.",
               conversion_pipe,
               {{integers_16 | integers_32 | Types{b8, u8, s8}, converting<to_integer<uint32_t>>, {}, to_integers},
                {integers_64, converting<to_integer<uint64_t>>, {}, to_integers},
                {{u2, s2, u4, s4, u8, s8, u16, s16}, converting<to_packed>, {Modifier::pack}, {sat}},
                {{f32}, converting<to_single>, {}, to_floats},
                {{f64}, converting<to_double>, {}, to_floats},
                {{f16}, converting<to_half<F16>>, {}, to_floats},
                {{f16}, converting<to_half<F16>>, {}, to_narrow_floats},
                {{bf16}, converting<to_half<Bf16>>, {}, to_floats},
                {{bf16}, converting<to_half<Bf16>>, {}, to_narrow_floats},
                {{f16x2}, converting<to_halves<f16_format>>, {}, to_narrow_floats},
                {{bf16x2}, converting<to_halves<bf16_format>>, {}, to_narrow_floats},
                {{e4m3x2}, converting<to_bytes<e4m3_format>>, {satfinite}, {rn, relu}},
                {{e5m2x2}, converting<to_bytes<e5m2_format>>, {satfinite}, {rn, relu}},
                {{tf32}, converting<to_tensor_float>, {}, {rn, rz, rna, relu, satfinite}}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
