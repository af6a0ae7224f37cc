// Arithmetic, bits, comparisons and conversions.
#include <bit>
#include <limits>

#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

enum Sign : bool { without_sign = false, with_sign = true };

// It has the sign of b.
Scalar signed_modulus(In a, In b) {
  const uint64_t divisor = b.known().value_or(0);
  if (std::has_single_bit(divisor) && divisor >> (b.bits() - 1) == 0) return a & (b - 1);
  const Scalar remainder = a.as_signed() % b;
  return select(compare(Modifier::ne, remainder, 0) & ((remainder ^ b) < 0), remainder + b, remainder);
}

template <Modifier direction>
Scalar float_remainder(In a, In b) {
  return a - b * whole(a / b, direction);
}

template <Modifier relation, Sign sign = without_sign>
Scalar relate(In a, In b) {
  return compare(relation, is_integer(a.type()) ? a.as_integer(sign) : a, b);
}

Scalar is_infinite(In a) { return equal(abs(a), is_float(a.type()) ? std::numeric_limits<double>::infinity() : 0); }

Scalar high_product(In a, In b) {
  if (a.bits() >= 32) return a.apply(Opcode::mul, {Modifier::hi}, {b.as(a.type()).arg()});
  const Scalar product = a.widened() * b.as(a.type()).widened();
  return (product >> product.like(a.bits())).to(a.type());
}

// The result is a struct of two members, each like the operands.
template <std::pair<Scalar, Scalar> (*operation)(In, In), Sign sign = without_sign>
void two_results(Translator& t) {
  require(t.scalars(0).size() == t.scalars(1).size(), "the operands differ in size");
  Scalars first;
  Scalars second;
  for (size_t index = 0; index < t.scalars(0).size(); ++index) {
    const auto [low, high] = operation(t.scalars(0)[index].as_integer(sign), t.scalars(1)[index]);
    first.push_back(low);
    second.push_back(high);
  }
  first.insert(first.end(), second.begin(), second.end());
  t.define(std::move(first));
}

std::pair<Scalar, Scalar> add_with_carry(In a, In b) { return {a + b, (a + b < a).to(a.type())}; }
std::pair<Scalar, Scalar> subtract_with_borrow(In a, In b) { return {a - b, (a < b).to(a.type())}; }
std::pair<Scalar, Scalar> multiply_extended(In a, In b) { return {a * b, high_product(a, b)}; }

Scalar insert_field(In base, In field, In position, In length) {
  const std::vector<Arg> sources{field.as(base.type()).arg(), base.as_unsigned().arg(), position.word(), length.word()};
  return base.with(base.out().compute(Opcode::bfi, Arithmetic::bit_type(base.arg()), sources));
}

template <Sign sign>
Scalar extract_field(In base, In position, In length) {
  return base.as_integer(sign).widened().apply(Opcode::bfe, {}, {position.word(), length.word()}).to(base.type());
}

Scalar reverse_bits(In a) {
  const Scalar reversed = a.as_unsigned().widened().apply(Opcode::brev);
  return (reversed >> reversed.like(reversed.bits() - a.bits())).to(a.type());
}

void count_bits(Translator& t) {
  t.define_each(0, [&](In a) {
    const Scalar count = Scalar::fresh(t, Type::u32);
    t.emit({Opcode::popc, {}, {Arithmetic::bit_type(a.arg())}, {count.arg()}, {a.as_unsigned().widened().arg()}});
    return count.to(t.result_type().scalar);
  });
}

// The instruction, and not the types, says whether its integers have signs.
template <Sign sign>
void convert(Translator& t) {
  const auto signed_as_told = [](In a) { return is_integer(a.type()) ? a.as_integer(sign) : a; };
  const Type to = signed_as_told(Scalar::fresh(t, t.result_type().scalar)).type();
  const auto mode = t.module().decoration(t.statement().result, spv::Decoration::FPRoundingMode);
  t.define_each(0, [&](In a) {
    if (!mode || !is_float(to) || !is_float(a.type())) return signed_as_told(a).to(to);
    // As FPRoundingMode has them.
    constexpr std::array directions{Modifier::rn, Modifier::rz, Modifier::rp, Modifier::rm};
    return Scalar(t, t.convert(a.arg(), to, a.type(), {directions[*mode % directions.size()]}), to);
  });
}

void reinterpret(Translator& t) {
  const DataType& result = t.result_type();
  t.define(unpack(t, pack(t.scalars(0)), result.scalar, result.scalars));
}

// What is too small for a normal half becomes zero.
Scalar quantise(In a) {
  const Scalar rounded = a.to(Type::f16).to(a.type());
  return select(abs(rounded) < 0x1p-14, rounded * 0, rounded);
}

template <bool all>
void combine_booleans(Translator& t) {
  Scalar verdict = Scalar::from_bits(t, all ? 1 : 0, Type::pred);
  for (In each : t.scalars(0)) verdict = all ? verdict & each : verdict | each;
  t.define({verdict});
}

Scalar saturating_sum(In a, In b) {
  const Scalar sum = a + b;
  if (!is_signed(a.type())) return select(sum < a, a.like(-1), sum);
  const Scalar largest = a.like_bits((uint64_t{1} << (a.bits() - 1)) - 1);
  return select(((sum ^ a) & (sum ^ b)) < 0, select(a < 0, ~largest, largest), sum);
}

// A scalar operand holds four bytes.
template <Sign first, Sign second, bool accumulates>
void integer_dot(Translator& t) {
  const Type type = Scalar::fresh(t, t.result_type().scalar).as_integer(first || second).type();
  const auto factors = [&](size_t index, Sign sign) {
    Scalars parts = t.scalars(index).size() == 1 ? unpack(t, t.scalar(index).arg(), Type::u8, 4) : t.scalars(index);
    for (Scalar& part : parts) part = part.as_integer(sign).to(type);
    return parts;
  };
  const auto is_word = [&](size_t index) {
    return !t.scalars(index).empty() && t.scalars(index).size() * t.scalars(index)[0].bits() == 32 &&
           t.scalars(index).size() != 2;
  };
  Scalar sum = Scalar::fresh(t, type);
  if (bits_of(type) == 32 && is_word(0) && is_word(1)) {
    t.emit({Opcode::dp4a,
            {},
            {first ? Type::s32 : Type::u32, second ? Type::s32 : Type::u32},
            {sum.arg()},
            {pack(t.scalars(0)), pack(t.scalars(1)), passes::zero}});
  } else {
    sum = dot(factors(0, first), factors(1, second));
  }
  t.define({accumulates ? saturating_sum(sum, t.scalar(2)) : sum});
}

void read_clock(Translator& t) {
  const bool of_device = static_cast<spv::Scope>(t.known(0)) == spv::Scope::Device;
  t.define(unpack(t, t.special(of_device ? Special::globaltimer : Special::clock, 2), t.result_type().scalar,
                  t.result_type().scalars));
}

using enum Op;
using enum Modifier;

constexpr Rule<Op> rules[] = {
    {OpIAdd, [](In a, In b) { return a + b; }},
    {OpFAdd, [](In a, In b) { return a + b; }},
    {OpISub, [](In a, In b) { return a - b; }},
    {OpFSub, [](In a, In b) { return a - b; }},
    {OpIMul, [](In a, In b) { return a * b; }},
    {OpFMul, [](In a, In b) { return a * b; }},
    {OpVectorTimesScalar, [](In a, In b) { return a * b; }},
    {OpMatrixTimesScalar, [](In a, In b) { return a * b; }},
    {OpFDiv, [](In a, In b) { return a / b; }},
    {OpUDiv, [](In a, In b) { return a.as_unsigned() / b; }},
    {OpSDiv, [](In a, In b) { return a.as_signed() / b; }},
    {OpUMod, [](In a, In b) { return a.as_unsigned() % b; }},
    {OpSRem, [](In a, In b) { return a.as_signed() % b; }},
    {OpSMod, signed_modulus},
    {OpFRem, float_remainder<rzi>},
    {OpFMod, float_remainder<rmi>},
    {OpSNegate, [](In a) { return -a; }},
    {OpFNegate, [](In a) { return -a; }},
    {OpIAddCarry, two_results<add_with_carry>},
    {OpISubBorrow, two_results<subtract_with_borrow>},
    {OpUMulExtended, two_results<multiply_extended>},
    {OpSMulExtended, two_results<multiply_extended, with_sign>},
    {OpUDot, integer_dot<without_sign, without_sign, false>},
    {OpSDot, integer_dot<with_sign, with_sign, false>},
    {OpSUDot, integer_dot<with_sign, without_sign, false>},
    {OpUDotAccSat, integer_dot<without_sign, without_sign, true>},
    {OpSDotAccSat, integer_dot<with_sign, with_sign, true>},
    {OpSUDotAccSat, integer_dot<with_sign, without_sign, true>},

    {OpShiftLeftLogical, [](In a, In b) { return a << b; }},
    {OpShiftRightLogical, [](In a, In b) { return a.as_unsigned() >> b; }},
    {OpShiftRightArithmetic, [](In a, In b) { return a.as_signed() >> b; }},
    {OpBitwiseAnd, [](In a, In b) { return a & b; }},
    {OpBitwiseOr, [](In a, In b) { return a | b; }},
    {OpBitwiseXor, [](In a, In b) { return a ^ b; }},
    {OpNot, [](In a) { return ~a; }},
    {OpBitFieldInsert, insert_field},
    {OpBitFieldUExtract, extract_field<without_sign>},
    {OpBitFieldSExtract, extract_field<with_sign>},
    {OpBitReverse, reverse_bits},
    {OpBitCount, count_bits},

    {OpLogicalAnd, [](In a, In b) { return a & b; }},
    {OpLogicalOr, [](In a, In b) { return a | b; }},
    {OpLogicalNot, [](In a) { return ~a; }},
    {OpLogicalEqual, relate<eq>},
    {OpLogicalNotEqual, relate<ne>},
    {OpAll, combine_booleans<true>},
    {OpAny, combine_booleans<false>},
    {OpSelect, [](In condition, In a, In b) { return select(condition, a, b); }},

    {OpIEqual, relate<eq>},
    {OpINotEqual, relate<ne>},
    {OpPtrEqual, relate<eq>},
    {OpPtrNotEqual, relate<ne>},
    {OpULessThan, relate<lt>},
    {OpULessThanEqual, relate<le>},
    {OpUGreaterThan, relate<gt>},
    {OpUGreaterThanEqual, relate<ge>},
    {OpSLessThan, relate<lt, with_sign>},
    {OpSLessThanEqual, relate<le, with_sign>},
    {OpSGreaterThan, relate<gt, with_sign>},
    {OpSGreaterThanEqual, relate<ge, with_sign>},
    {OpFOrdEqual, relate<eq>},
    {OpFOrdNotEqual, relate<ne>},
    {OpFOrdLessThan, relate<lt>},
    {OpFOrdLessThanEqual, relate<le>},
    {OpFOrdGreaterThan, relate<gt>},
    {OpFOrdGreaterThanEqual, relate<ge>},
    {OpFUnordEqual, relate<equ>},
    {OpFUnordNotEqual, relate<neu>},
    {OpFUnordLessThan, relate<ltu>},
    {OpFUnordLessThanEqual, relate<leu>},
    {OpFUnordGreaterThan, relate<gtu>},
    {OpFUnordGreaterThanEqual, relate<geu>},
    {OpIsNan, [](In a) { return compare(nan, a, a); }},
    {OpIsInf, is_infinite},

    {OpConvertFToU, convert<without_sign>},
    {OpConvertFToS, convert<with_sign>},
    {OpConvertUToF, convert<without_sign>},
    {OpConvertSToF, convert<with_sign>},
    {OpUConvert, convert<without_sign>},
    {OpSConvert, convert<with_sign>},
    {OpFConvert, convert<with_sign>},
    {OpConvertPtrToU, convert<without_sign>},
    {OpConvertUToPtr, convert<without_sign>},
    {OpQuantizeToF16, quantise},
    {OpBitcast, reinterpret},

    {OpExpectKHR, [](In a) { return a; }},
    {OpAssumeTrueKHR, [](Translator&) {}},
    {OpReadClockKHR, read_clock},
};

}  // namespace

Rules arithmetic_rules() { return rules; }

}  // namespace warpsim::isa::spirv
