// GLSL.std.450, by the formulas of its specification.
#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

#include "isa/float_formats.h"
#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

using std::numbers::pi;

// The functions that the hardware approximates. It has them only for singles.
template <Opcode opcode>
Scalar approximate(In a) {
  require(is_float(a.type()) && a.type() != Type::f64, "this function is only for halves and singles");
  return a.widened().apply(opcode, {Modifier::approx}).to(a.type());
}

// Works in single precision, where a half's would lose too much on the way.
template <Scalar (*function)(In)>
Scalar in_singles(In a) {
  return function(a.widened()).to(a.type());
}

Scalar exp(In a) { return approximate<Opcode::ex2>(a * std::numbers::log2e); }
Scalar log(In a) { return approximate<Opcode::lg2>(a) * std::numbers::ln2; }
Scalar inverse_root(In a) { return a.type() == Type::f64 ? 1 / sqrt(a) : approximate<Opcode::rsqrt>(a); }
Scalar tan(In a) { return approximate<Opcode::sin>(a) / approximate<Opcode::cos>(a); }
Scalar with_sign_of(In sign, In a) { return a.with(sign.apply(Opcode::copysign, {}, {a.as(sign.type()).arg()}).arg()); }

// A negative base is undefined. Drivers multiply out small powers, and shaders have come to rely on that.
Scalar power(In base, In exponent) {
  Scalar product = base;
  for (const double times : {1, 2, 3, 4}) {
    if (exponent.known() == exponent.like(times).known()) return product;
    product = product * base;
  }
  return approximate<Opcode::ex2>(exponent.widened() * approximate<Opcode::lg2>(base.widened())).to(base.type());
}

// The polynomial is 4.4.49 of Abramowitz and Stegun, for ratios up to 1, where it is within 2e-8.
Scalar angle_of(In given_y, In given_x) {
  const Scalar y = given_y.to(Type::f32);
  const Scalar x = given_x.to(Type::f32);
  const Scalar ratio =
      select(equal(abs(x), abs(y)), select(equal(x, 0), 0, x.like(1)), min(abs(x), abs(y)) / max(abs(x), abs(y)));
  Scalar sum = ratio.like(0.0028662257);
  for (const double coefficient :
       {-0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528, 1.0}) {
    sum = sum * (ratio * ratio) + coefficient;
  }
  const Scalar acute = select(abs(x) < abs(y), pi / 2 - sum * ratio, sum * ratio);
  const Scalar angle = with_sign_of(y, select(x.as_signed() < 0, pi - acute, acute));
  return select(compare(Modifier::nan, x, y), x + y, angle).to(given_y.type());
}

Scalar other_side(In a) { return sqrt((1 - a) * (1 + a)); }
Scalar asin(In a) { return angle_of(a, other_side(a)); }
Scalar acos(In a) { return angle_of(other_side(a), a); }
Scalar sinh(In a) { return (exp(a) - exp(-a)) * 0.5; }
Scalar cosh(In a) { return (exp(a) + exp(-a)) * 0.5; }
Scalar asinh(In a) { return with_sign_of(a, log(abs(a) + sqrt(a * a + 1))); }
Scalar acosh(In a) { return log(a + sqrt(a * a - 1)); }
Scalar atanh(In a) { return log((1 + a) / (1 - a)) * 0.5; }

Scalar sign(In a) { return select(0 < a, 1, select(a < 0, -1, a)); }

Scalar smooth_step(In low, In high, In a) {
  const Scalar t = clamp((a - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

struct Exponent {
  explicit Exponent(In a)
      : fraction_bits(a.bits() == 64   ? 52
                      : a.bits() == 32 ? f32_format.fraction_bits
                                       : f16_format.fraction_bits) {
    require(is_float(a.type()), "an operand should be a float");
    bias = (1 << (a.bits() - fraction_bits - 2)) - 1;
  }

  unsigned fraction_bits;
  int bias;
};

// In three steps, which reach from the largest float to below the smallest.
Scalar scale(In a, In exponent) {
  const Exponent field(a);
  const auto two_to = [&](In n) {
    return ((n + field.bias).to(a.as_signed().type()) << n.like(field.fraction_bits)).as(a.type());
  };
  Scalar product = a;
  Scalar left = exponent.as_signed().to(Type::s32);
  for (int step = 0; step < 3; ++step) {
    const Scalar n = clamp(left, 1 - field.bias, field.bias);
    product = product * two_to(n);
    left = left - n;
  }
  return product;
}

std::pair<Scalar, Scalar> split_exponent(In a) {
  const Exponent field(a);
  const unsigned lift = field.fraction_bits + 1;  // Makes a subnormal number normal.
  const Scalar tiny = abs(a) < a.like_bits(uint64_t{1} << field.fraction_bits);
  const Scalar bits = select(tiny, a * static_cast<double>(uint64_t{1} << lift), a).as_unsigned();
  const Scalar mask = bits.like_bits(uint64_t{2U * field.bias + 1} << field.fraction_bits);
  const Scalar biased = ((bits & mask) >> bits.like(field.fraction_bits)).to(Type::s32);
  const Scalar exponent = biased - select(tiny, biased.like(field.bias - 1 + lift), field.bias - 1);
  return {select(equal(a, 0), a, ((bits & ~mask) | a.like(0.5).as_unsigned()).as(a.type())),
          select(equal(a, 0), 0, exponent)};
}

std::pair<Scalar, Scalar> split_whole(In a) { return {a - whole(a, Modifier::rzi), whole(a, Modifier::rzi)}; }

// The second results are stored through a pointer if there is one, and otherwise follow the first in a struct.
template <std::pair<Scalar, Scalar> (*split)(In)>
void two_results(Translator& t) {
  const bool stores = t.operand_count() > 1;
  const DataType& second_type = stores ? *t.pointer(1).layout.type : *part_of(t.result_type(), std::array{1U}).type;
  Scalars first;
  Scalars second;
  for (In a : t.scalars(0)) {
    const auto [one, other] = split(a);
    first.push_back(one);
    second.push_back(other.to(second_type.scalar));
  }
  if (stores) t.pointer(1).store(t, second);
  if (!stores) first.insert(first.end(), second.begin(), second.end());
  t.define(std::move(first));
}

template <Type integer>
void pack_normalised(Translator& t) {
  Scalars parts;
  for (In each : t.scalars(0)) parts.push_back(to_normalised(each, integer));
  t.define(unpack(t, pack(parts), Type::u32, 1));
}

template <Type integer>
void unpack_normalised(Translator& t) {
  Scalars parts = unpack(t, t.scalar(0).word(), integer, 32 / bits_of(integer));
  for (Scalar& each : parts) each = from_normalised(each);
  t.define(std::move(parts));
}

void pack_halves(Translator& t) {
  const Scalars& both = t.scalars(0);
  require(both.size() == 2, "an operand should have two components");
  const Scalar word = Scalar::fresh(t, Type::u32);
  t.emit({Opcode::cvt,
          {Modifier::rn},
          {Type::f16x2, Type::f32},
          {word.arg()},
          {both[1].as(Type::f32).arg(), both[0].as(Type::f32).arg()}});
  t.define({word});
}

void unpack_halves(Translator& t) {
  const Scalars both = unpack(t, t.scalar(0).word(), Type::f16, 2);
  t.define({both[0].widened(), both[1].widened()});
}

// Each gives -1 if there is no such bit.
template <bool sign>
Scalar highest_bit(In a) {
  const Scalar word = a.as_integer(sign).widened();
  const Scalar position = Scalar::fresh(a.out(), Type::s32);
  a.out().emit({Opcode::bfind, {}, {word.type()}, {position.arg()}, {word.arg()}});
  return position;
}

Scalar lowest_bit(In a) { return highest_bit<false>(a & -a); }

template <Scalar (*find)(In)>
void find_bit(Translator& t) {
  t.define_each(0, [&](In a) { return find(a).to(t.result_type().scalar); });
}

Scalar length(const Scalars& v) { return v.size() == 1 ? abs(v[0]) : sqrt(dot(v, v)); }

// Of two operands of one size.
Scalars each_pair(Translator& t, const std::function<Scalar(In, In)>& operation) {
  require(t.scalars(0).size() == t.scalars(1).size(), "the operands differ in size");
  Scalars results;
  for (In a : t.scalars(0)) results.push_back(operation(a, t.scalars(1)[results.size()]));
  return results;
}

void distance(Translator& t) {
  t.define({length(each_pair(t, [](In a, In b) { return a - b; }))});
}

void normalise(Translator& t) {
  const Scalar factor = inverse_root(dot(t.scalars(0), t.scalars(0)));
  t.define_each(0, [&](In a) { return a * factor; });
}

void cross(Translator& t) {
  const Scalars& a = t.scalars(0);
  const Scalars& b = t.scalars(1);
  require(a.size() == 3 && b.size() == 3, "a cross product is of three components");
  t.define({a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]});
}

void face_forward(Translator& t) {
  const Scalar faces = dot(t.scalars(2), t.scalars(1)) < 0;
  t.define_each(0, [&](In normal) { return select(faces, normal, -normal); });
}

void reflect(Translator& t) {
  const Scalar twice = 2 * dot(t.scalars(1), t.scalars(0));
  t.define(each_pair(t, [&](In incident, In normal) { return incident - twice * normal; }));
}

void refract(Translator& t) {
  const Scalar cosine = dot(t.scalars(1), t.scalars(0));
  const Scalar eta = t.scalar(2).to(cosine.type());
  const Scalar k = 1 - eta * eta * (1 - cosine * cosine);
  const Scalar bend = eta * cosine + sqrt(k);
  t.define(each_pair(t, [&](In incident, In normal) { return select(k < 0, 0, eta * incident - bend * normal); }));
}

// A square matrix without one column and one row.
Scalars minor_of(const Scalars& matrix, size_t side, size_t column, size_t row) {
  Scalars rest;
  for (size_t at = 0; at < matrix.size(); ++at) {
    if (at / side != column && at % side != row) rest.push_back(matrix[at]);
  }
  return rest;
}

// The passes share the smaller determinants that this repeats.
Scalar determinant(const Scalars& matrix, size_t side) {
  if (side == 1) return matrix[0];
  const auto term = [&](size_t row) { return matrix[row] * determinant(minor_of(matrix, side, 0, row), side - 1); };
  Scalar sum = term(0);
  for (size_t row = 1; row < side; ++row) sum = row % 2 == 0 ? sum + term(row) : sum - term(row);
  return sum;
}

size_t side_of(const Datum& matrix) {
  require(matrix.type->kind == DataType::Kind::matrix && matrix.type->count == matrix.type->element->count,
          "a matrix should be square");
  return matrix.type->count;
}

void invert(Translator& t) {
  const size_t side = side_of(t.datum(0));
  require(side > 1, "a matrix has at least two columns");
  const Scalar factor = 1 / determinant(t.scalars(0), side);
  Scalars inverse;
  for (size_t at = 0; at < side * side; ++at) {
    const Scalar cofactor = determinant(minor_of(t.scalars(0), side, at % side, at / side), side - 1);
    inverse.push_back(((at / side + at % side) % 2 == 0 ? cofactor : -cofactor) * factor);
  }
  t.define(std::move(inverse));
}

constexpr Rule<uint32_t> rules[] = {
    {GLSLstd450Round, [](In a) { return whole(a, Modifier::rni); }},
    {GLSLstd450RoundEven, [](In a) { return whole(a, Modifier::rni); }},
    {GLSLstd450Trunc, [](In a) { return whole(a, Modifier::rzi); }},
    {GLSLstd450Floor, [](In a) { return whole(a, Modifier::rmi); }},
    {GLSLstd450Ceil, [](In a) { return whole(a, Modifier::rpi); }},
    {GLSLstd450Fract, [](In a) { return a - whole(a, Modifier::rmi); }},
    {GLSLstd450FAbs, abs},
    {GLSLstd450SAbs, abs},
    {GLSLstd450FSign, sign},
    {GLSLstd450SSign, [](In a) { return clamp(a.as_signed(), -1, 1); }},
    {GLSLstd450Modf, two_results<split_whole>},
    {GLSLstd450ModfStruct, two_results<split_whole>},
    {GLSLstd450Frexp, two_results<split_exponent>},
    {GLSLstd450FrexpStruct, two_results<split_exponent>},
    {GLSLstd450Ldexp, scale},

    {GLSLstd450Radians, [](In a) { return a * (pi / 180); }},
    {GLSLstd450Degrees, [](In a) { return a * (180 / pi); }},
    {GLSLstd450Sin, approximate<Opcode::sin>},
    {GLSLstd450Cos, approximate<Opcode::cos>},
    {GLSLstd450Tan, in_singles<tan>},
    {GLSLstd450Asin, in_singles<asin>},
    {GLSLstd450Acos, in_singles<acos>},
    {GLSLstd450Atan, [](In a) { return angle_of(a, a.like(1)); }},
    {GLSLstd450Atan2, angle_of},
    {GLSLstd450Sinh, in_singles<sinh>},
    {GLSLstd450Cosh, in_singles<cosh>},
    {GLSLstd450Tanh, approximate<Opcode::tanh>},
    {GLSLstd450Asinh, in_singles<asinh>},
    {GLSLstd450Acosh, in_singles<acosh>},
    {GLSLstd450Atanh, in_singles<atanh>},
    {GLSLstd450Pow, power},
    {GLSLstd450Exp, in_singles<exp>},
    {GLSLstd450Log, in_singles<log>},
    {GLSLstd450Exp2, approximate<Opcode::ex2>},
    {GLSLstd450Log2, approximate<Opcode::lg2>},
    {GLSLstd450Sqrt, sqrt},
    {GLSLstd450InverseSqrt, inverse_root},

    {GLSLstd450FMin, [](In a, In b) { return min(a, b); }},
    {GLSLstd450NMin, [](In a, In b) { return min(a, b); }},
    {GLSLstd450UMin, [](In a, In b) { return min(a.as_unsigned(), b); }},
    {GLSLstd450SMin, [](In a, In b) { return min(a.as_signed(), b); }},
    {GLSLstd450FMax, [](In a, In b) { return max(a, b); }},
    {GLSLstd450NMax, [](In a, In b) { return max(a, b); }},
    {GLSLstd450UMax, [](In a, In b) { return max(a.as_unsigned(), b); }},
    {GLSLstd450SMax, [](In a, In b) { return max(a.as_signed(), b); }},
    {GLSLstd450FClamp, [](In a, In low, In high) { return clamp(a, low, high); }},
    {GLSLstd450NClamp, [](In a, In low, In high) { return clamp(a, low, high); }},
    {GLSLstd450UClamp, [](In a, In low, In high) { return clamp(a.as_unsigned(), low, high); }},
    {GLSLstd450SClamp, [](In a, In low, In high) { return clamp(a.as_signed(), low, high); }},
    {GLSLstd450FMix, [](In a, In b, In share) { return a * (1 - share) + b * share; }},
    {GLSLstd450Step, [](In edge, In a) { return select(a < edge, 0, a.like(1)); }},
    {GLSLstd450SmoothStep, smooth_step},
    {GLSLstd450Fma, [](In a, In b, In c) { return fma(a, b, c); }},

    {GLSLstd450PackSnorm4x8, pack_normalised<Type::s8>},
    {GLSLstd450PackUnorm4x8, pack_normalised<Type::u8>},
    {GLSLstd450PackSnorm2x16, pack_normalised<Type::s16>},
    {GLSLstd450PackUnorm2x16, pack_normalised<Type::u16>},
    {GLSLstd450PackHalf2x16, pack_halves},
    {GLSLstd450PackDouble2x32, [](Translator& t) { t.define(unpack(t, pack(t.scalars(0)), Type::f64, 1)); }},
    {GLSLstd450UnpackSnorm4x8, unpack_normalised<Type::s8>},
    {GLSLstd450UnpackUnorm4x8, unpack_normalised<Type::u8>},
    {GLSLstd450UnpackSnorm2x16, unpack_normalised<Type::s16>},
    {GLSLstd450UnpackUnorm2x16, unpack_normalised<Type::u16>},
    {GLSLstd450UnpackHalf2x16, unpack_halves},
    {GLSLstd450UnpackDouble2x32, [](Translator& t) { t.define(unpack(t, t.scalar(0).arg(), Type::u32, 2)); }},
    {GLSLstd450FindILsb, find_bit<lowest_bit>},
    {GLSLstd450FindUMsb, find_bit<highest_bit<false>>},
    {GLSLstd450FindSMsb, find_bit<highest_bit<true>>},

    {GLSLstd450Length, [](Translator& t) { t.define({length(t.scalars(0))}); }},
    {GLSLstd450Distance, distance},
    {GLSLstd450Normalize, normalise},
    {GLSLstd450Cross, cross},
    {GLSLstd450FaceForward, face_forward},
    {GLSLstd450Reflect, reflect},
    {GLSLstd450Refract, refract},
    {GLSLstd450Determinant, [](Translator& t) { t.define({determinant(t.scalars(0), side_of(t.datum(0)))}); }},
    {GLSLstd450MatrixInverse, invert},
};

}  // namespace

std::span<const Rule<uint32_t>> glsl_rules() { return rules; }

}  // namespace warpsim::isa::spirv
