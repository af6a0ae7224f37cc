// Comparisons, classes of floats, minima and maxima.
#include <algorithm>
#include <limits>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

// A comparison is the set of outcomes for which it holds.
enum Outcome : uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

// The parameter of `setp` and `set` has those outcomes; above them the truth table that combines a verdict with x;
// and above that, for `set`, an index into `truths`.
constexpr unsigned combination_shift = 4;
constexpr unsigned truth_shift = 8;
constexpr std::array<uint32_t, 4> truths{0xffffffff, to_bits(1.0F), 0x3c003c00, 0x3f803f80};

template <class T>
bool holds(T a, T b, Mode mode) {
  Word<T> outcome = choose<Word<T>>(a < b, less, greater);
  if constexpr (std::floating_point<T>) outcome = choose<Word<T>>(std::isunordered(a, b), unordered, outcome);
  return (choose<Word<T>>(a == b, equal, outcome) & mode.parameter()) != 0;
}

bool combined(bool verdict, bool x, Mode mode) {
  return (mode.parameter() >> (combination_shift + 2 * uint32_t{verdict} + uint32_t{x}) & 1) != 0;
}

std::tuple<bool, bool> with_opposite(bool verdict, bool x, Mode mode) {
  return {combined(verdict, x, mode), combined(!verdict, x, mode)};
}

template <class T>
std::tuple<bool, bool> predicates(T a, T b, bool x, Mode mode) {
  return with_opposite(holds(a, b, mode), x, mode);
}

template <HalfPair H>
std::tuple<bool, bool> half_predicates(H a, H b, bool x, Mode mode) {
  return predicates(a.low(), b.low(), x, mode);
}

template <HalfPair H>
std::tuple<bool, bool> pair_predicates(H a, H b, bool x, Mode mode) {
  return {combined(holds(a.low(), b.low(), mode), x, mode), combined(holds(a.high(), b.high(), mode), x, mode)};
}

// Equal high words leave the verdict to the low ones.
template <class T>
std::tuple<bool, bool> extended_predicates(T a, T b, bool x, bool y, Mode mode) {
  return with_opposite(choose<uint32_t>(a == b, y, holds(a, b, mode)) != 0, x, mode);
}

// Whether the minimum, or else the maximum, is a. -0 is below +0, and a NaN loses to a number.
template <std::floating_point T>
bool prefers_first(T a, T b, bool minimum) {
  using Signed = std::make_signed_t<Word<T>>;
  const auto rank = [](T value) {
    const auto bits = static_cast<Signed>(to_bits(value));
    return bits ^ (bits >> (bits_in<T> - 1) & std::numeric_limits<Signed>::max());
  };
  const auto better = mask_if<Word<T>>(rank(a) < rank(b)) ^ ~mask_if<Word<T>>(minimum);
  return (~mask_if<Word<T>>(std::isnan(a)) & (better | mask_if<Word<T>>(std::isnan(b)))) != 0;
}

template <bool minimum>
std::tuple<bool, bool> extreme_predicates(double a, double b, bool x, Mode mode) {
  return {combined(prefers_first(a, b, minimum), x, mode), combined(std::isnan(a) && std::isnan(b), x, mode)};
}

uint32_t truth_if(bool verdict, Mode mode) { return truths[mode.parameter() >> truth_shift] & mask_if(verdict); }

template <auto compare, class T>
uint32_t truth_value(T a, T b, bool x, Mode mode) {
  return truth_if(std::get<0>(compare(a, b, x, mode)), mode);
}

template <HalfPair H>
uint32_t truth_values(H a, H b, bool x, Mode mode) {
  const auto [low, high] = pair_predicates(a, b, x, mode);
  return pack(truth_if(low, mode), truth_if(high, mode));
}

unsigned outcomes_of(const Instruction& instruction) {
  using enum Modifier;
  // In the order of their sets of outcomes, from 1.
  constexpr std::array comparisons{lt, eq, le, gt, ne, ge, num, nan, ltu, equ, leu, gtu, neu, geu};
  const auto* const found = std::ranges::find_if(comparisons, [&](Modifier name) { return instruction.has(name); });
  return found == comparisons.end() ? 0 : found - comparisons.begin() + 1;
}

void set_comparison(const Instruction& instruction, Op& op) {
  using enum Modifier;
  if (outcomes_of(instruction) == 0 && !instruction.modifiers.has_any({min, max})) {
    throw std::invalid_argument("it needs a comparison, such as .lt");
  }
  const unsigned table = instruction.has(or_) ? 0b1110 : instruction.has(xor_) ? 0b0110 : 0b1000;
  const bool has_x = instruction.sources.size() > 2;
  Mode::set_parameter(op, outcomes_of(instruction) | (has_x ? table : 0b1000) << combination_shift);
}

template <Selector select>
Handler comparing(const Instruction& instruction, Op& op) {
  set_comparison(instruction, op);
  return select(instruction, op);
}

// Most comparisons have one result and nothing to combine it with, even where they name the true predicate.
template <class T>
Handler common_setp(const Instruction& instruction, Op& op) {
  set_comparison(instruction, op);
  Instruction bare = instruction;
  if (bare.sources.back() == Operand::always() && !bare.modifiers.has_any({Modifier::or_, Modifier::xor_})) {
    bare.sources.pop_back();
  }
  if (const Handler handler = common<holds<T>>(bare, op)) return handler;
  return common<predicates<T>>(instruction, op);
}

template <class T>
constexpr Selector set_form = rare<truth_value<predicates<T>, T>>;

Handler select_set(const Instruction& instruction, Op& op) {
  using enum Type;
  set_comparison(instruction, op);
  const Type result = element_of(instruction.type());
  Mode::set_parameter(op, (result == f32 ? 1 : result == f16 ? 2 : result == bf16 ? 3 : 0) << truth_shift);
  // clang-format off
  switch (instruction.types[1]) {
    case b16: case u16: return set_form<uint16_t>(instruction, op);
    case s16: return set_form<int16_t>(instruction, op);
    case b32: case u32: return set_form<uint32_t>(instruction, op);
    case s32: return set_form<int32_t>(instruction, op);
    case b64: case u64: return set_form<uint64_t>(instruction, op);
    case s64: return set_form<int64_t>(instruction, op);
    case f32: return common<truth_value<predicates<float>, float>>(instruction, op);
    case f64: return set_form<double>(instruction, op);
    case f16: return rare<truth_value<half_predicates<F16>, F16>>(instruction, op);
    case bf16: return rare<truth_value<half_predicates<Bf16>, Bf16>>(instruction, op);
    case f16x2: return rare<truth_values<F16>>(instruction, op);
    case bf16x2: return rare<truth_values<Bf16>>(instruction, op);
    default: return nullptr;
  }
  // clang-format on
}

// A test is the set of classes for which it holds.
enum FloatClass : uint8_t { normal_or_zero = 1, subnormal_value = 2, infinity = 4, not_a_number = 8 };

template <class T>
bool in_classes(T a, Mode mode) {
  const T magnitude = std::abs(a);
  FloatClass found = magnitude > 0 && magnitude < std::numeric_limits<T>::min() ? subnormal_value : normal_or_zero;
  if (!std::isfinite(a)) found = std::isnan(a) ? not_a_number : infinity;
  return (mode.parameter() & found) != 0;
}

template <unsigned classes>
Handler class_test(const Instruction& instruction, Op& op) {
  Mode::set_parameter(op, classes);
  return (instruction.type() == Type::f32 ? rare<in_classes<float>> : rare<in_classes<double>>)(instruction, op);
}

// The compiler's short sequence for a / b is exact unless the reciprocal, the quotient or the remainder, which is
// 24 bits below a, could leave the range of normal numbers.
bool needs_slow_division(float a, float b) {
  const auto exponent = [](float value) { return static_cast<int>(to_bits(value) >> 23 & 0xff) - f32_format.bias(); };
  const auto outside = [](int value, int low, int high) { return mask_if(value < low) | mask_if(value > high); };
  return (outside(exponent(a), -102, 127) | outside(exponent(b), -125, 124) |
          outside(exponent(a) - exponent(b), -124, 126)) != 0;
}

template <std::integral T>
T extreme(T a, T b, bool minimum, Mode mode) {
  const T floor = mode.has<Modifier::relu>() ? 0 : std::numeric_limits<T>::min();
  return std::max(choose(minimum, std::min(a, b), std::max(a, b)), floor);
}

template <class Short>
uint32_t extreme_shorts(Shorts<Short> a, Shorts<Short> b, bool minimum, Mode mode) {
  return pack(extreme(a.low(), b.low(), minimum, mode), extreme(a.high(), b.high(), minimum, mode));
}

// .xorsign.abs compares magnitudes, and gives the result the sign of a * b. With .NaN, any NaN wins.
float extreme_float(float a, float b, bool minimum, Mode mode) {
  const uint32_t sign = f32_format.sign() & mask_if(mode.has<Modifier::xorsign>());
  const auto first = from_bits<float>(to_bits(a) & ~sign);
  const auto second = from_bits<float>(to_bits(b) & ~sign);
  const uint32_t chosen = to_bits(choose(prefers_first(first, second, minimum), first, second));
  const uint32_t nan = mask_if(mode.has<Modifier::NaN>()) & mask_if(std::isunordered(a, b));
  return from_bits<float>(chosen | ((to_bits(a) ^ to_bits(b)) & sign) | nan);
}

double extreme_double(double a, double b, bool minimum) {
  const double chosen = choose(prefers_first(a, b, minimum), a, b);
  return with_nan_of(chosen, chosen);
}

template <HalfPair H>
H extreme_halves(H a, H b, bool minimum, Mode mode) {
  return {pack(narrow<H::format>(extreme_float(a.low(), b.low(), minimum, mode)),
               narrow<H::format>(extreme_float(a.high(), b.high(), minimum, mode)))};
}

// `max` is `min` with a false predicate.
template <Selector select>
Handler extreme_form(const Instruction& instruction, Op& op) {
  if (instruction.has(Modifier::xorsign) != instruction.has(Modifier::abs)) return nullptr;
  // Machine code marks the sources as absolute too, and still takes their signs.
  for (size_t i = 0; i < 2 && instruction.has(Modifier::abs); ++i) op.sources[i].flags &= ~Slot::absolute;
  if (instruction.opcode == Opcode::max) op.sources[2] = {.index = Registers::true_mask, .flags = Slot::invert};
  return select(instruction, op);
}

using enum Modifier;
using enum Type;

Definition extremum(Opcode opcode, std::string_view operands, std::string_view summary) {
  return define(opcode, operands, summary, by_type<Pipe::alu, Pipe::alu>,
                {{{u16}, extreme_form<rare<extreme<uint16_t>>>},
                 {{s16}, extreme_form<rare<extreme<int16_t>>>},
                 {{u32}, extreme_form<common<extreme<uint32_t>>>},
                 {{s32}, extreme_form<common<extreme<int32_t>>>, {}, {relu}},
                 {{u64}, extreme_form<common<extreme<uint64_t>>>},
                 {{s64}, extreme_form<common<extreme<int64_t>>>},
                 {{u16x2}, extreme_form<rare<extreme_shorts<uint16_t>>>},
                 {{s16x2}, extreme_form<rare<extreme_shorts<int16_t>>>, {}, {relu}},
                 {{f32}, extreme_form<common<extreme_float>>, {}, {ftz, NaN, xorsign, abs}},
                 {{f64}, extreme_form<common<extreme_double>>},
                 {f16_types, extreme_form<common<extreme_halves<F16>>>, {}, {ftz, NaN, xorsign, abs}},
                 {bf16_types, extreme_form<common<extreme_halves<Bf16>>>, {}, {NaN, xorsign, abs}}});
}

constexpr std::initializer_list<Modifier> on_integers{eq, ne, lt, le, gt, ge, and_, or_, xor_};
constexpr std::initializer_list<Modifier> on_floats{eq,  ne,  lt,  le,  gt,  ge,   equ, neu,  ltu,
                                                    leu, gtu, geu, num, nan, and_, or_, xor_, ftz};

const Family family{
    "Comparisons",
    {
        extremum(Opcode::min, "d <- a, b [p]", "Minimum; the maximum instead where p is false."),
        extremum(Opcode::max, "d <- a, b", "Maximum."),
        define(Opcode::setp, "p [q] <- a, b [x, y]",
               "Compares, and combines with x. q is from the opposite verdict, or from a pair's high halves. `.ex` "
               "extends a comparison whose low words gave y. With `.min` or `.max`, p says that it is a, and q that "
               "both are NaN.",
               by_type<Pipe::alu, Pipe::alu>,
               {{{b16, u16}, common_setp<uint16_t>, {}, on_integers},
                {{s16}, common_setp<int16_t>, {}, on_integers},
                {{b32, u32}, common_setp<uint32_t>, {}, on_integers},
                {{s32}, common_setp<int32_t>, {}, on_integers},
                {{b64, u64}, common_setp<uint64_t>, {}, on_integers},
                {{s64}, common_setp<int64_t>, {}, on_integers},
                {{b32, u32}, comparing<common<extended_predicates<uint32_t>>>, {ex}, on_integers},
                {{s32}, comparing<common<extended_predicates<int32_t>>>, {ex}, on_integers},
                {{f32}, common_setp<float>, {}, on_floats},
                {{f64}, common_setp<double>, {}, on_floats},
                {{f64}, comparing<common<extreme_predicates<true>>>, {min}, {and_, or_, xor_}},
                {{f64}, comparing<common<extreme_predicates<false>>>, {max}, {and_, or_, xor_}},
                {{f16}, comparing<rare<half_predicates<F16>>>, {}, on_floats},
                {{bf16}, comparing<rare<half_predicates<Bf16>>>, {}, on_floats},
                {{f16x2}, comparing<rare<pair_predicates<F16>>>, {}, on_floats},
                {{bf16x2}, comparing<rare<pair_predicates<Bf16>>>, {}, on_floats}}),
        define(Opcode::set, "d <- a, b [x]", "As `setp` on the second type, giving 1.0 or all ones in the first.",
               on<Pipe::alu>, {{f16_types | bf16_types | Types{u16, s16, u32, s32, f32}, select_set, {}, on_floats}}),
        define(Opcode::testp, "p <- a [b]",
               "Tests a float's class. `.div` is true where a / b needs the slow path of the hardware's division.",
               by_type<Pipe::alu, Pipe::alu>,
               {{{f32, f64}, class_test<normal_or_zero | subnormal_value>, {finite}},
                {{f32, f64}, class_test<infinity>, {infinite}},
                {{f32, f64}, class_test<normal_or_zero | subnormal_value | infinity>, {number}},
                {{f32, f64}, class_test<not_a_number>, {notanumber}},
                {{f32, f64}, class_test<normal_or_zero>, {normal}},
                {{f32, f64}, class_test<subnormal_value>, {subnormal}},
                {{f32}, common<needs_slow_division>, {div}}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
