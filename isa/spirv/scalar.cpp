// Narrow integers are computed in whole words, and extended only for the operations that look at their high bits.
#include "isa/spirv/scalar.h"

#include <algorithm>
#include <bit>

#include "isa/float_formats.h"
#include "isa/spirv/statement.h"

namespace warpsim::isa::spirv {
namespace {

void require_fit(bool condition) { require(condition, "an operand's type does not fit its instruction"); }

Type integer_type(unsigned bits, bool sign) {
  using enum Type;
  const std::array choices = sign ? std::array{s8, s16, s32, s64} : std::array{u8, u16, u32, u64};
  return choices[std::countr_zero(bits / 8)];
}

// The type in which the machine computes.
Type working_type(Type type) {
  return is_integer(type) && bits_of(type) < 32 ? integer_type(32, is_signed(type)) : type;
}

Scalar fusable(const Scalar& a, Opcode opcode, const Arg& b) {
  require_fit(a.type() != Type::pred);
  const Scalar result = a.apply(opcode, {}, {b});
  a.out().function()[result.arg()[0]].definition->contractible = is_float(a.type()) && a.out().may_fuse;
  return result;
}

// For an operation that depends on the high bits of an integer.
Scalar on_whole(Opcode opcode, const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  require_fit(x.type() != Type::pred);
  if (is_float(x.type()) && opcode != Opcode::div) return x.apply(opcode, {}, {y.arg()});
  const Modifiers rounding = is_float(x.type()) ? Modifiers{Modifier::rn} : Modifiers{};
  return x.widened().apply(opcode, rounding, {y.widened().arg()}).to(x.type());
}

Scalar bitwise(Opcode opcode, const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  require_fit(!is_float(x.type()));
  const Type type = x.type() == Type::pred ? Type::pred : Arithmetic::bit_type(x.arg());
  return x.with(x.out().compute(opcode, type, {x.arg(), y.arg()}));
}

Arg shift_count(const Scalar& a, const Scalar& places) {
  require_fit(is_integer(a.type()) && is_integer(places.type()));
  return a.out().mask(places.arg()[0], a.bits() - 1);
}

double largest(Type integer) {
  return static_cast<double>((1U << (bits_of(integer) - (is_signed(integer) ? 1 : 0))) - 1);
}

}  // namespace

Scalar Scalar::from_bits(Arithmetic& out, uint64_t bits, Type type) {
  require_fit(type != Type::none);
  if (type != Type::pred) return {out, out.number(bits, words_of(type)), type};
  const Scalar truth(out, passes::truth, type);
  return bits != 0 ? truth : ~truth;
}

Scalar Scalar::fresh(Arithmetic& out, Type type) {
  require_fit(type != Type::none);
  return {out,
          out.function().fresh_words(words_of(type), type == Type::pred ? Operand::Kind::pred : Operand::Kind::reg),
          type};
}

Scalar Scalar::like(double value) const {
  if (type_ == Type::f64) return like_bits(std::bit_cast<uint64_t>(value));
  if (!is_float(type_)) return like_bits(static_cast<int64_t>(value));
  return like_bits(narrow(value, type_ == Type::f32 ? f32_format : f16_format, Rounding::nearest_even));
}

Scalar Scalar::apply(Opcode opcode, Modifiers modifiers, std::vector<Arg> others) const {
  require_fit(type_ != Type::pred);
  others.insert(others.begin(), arg_);
  return with(out_->compute(opcode, working_type(type_), std::move(others), modifiers));
}

Scalar Scalar::as(Type type) const {
  require_fit(bits_of(type) == bits());
  return {*out_, arg_, type};
}

Scalar Scalar::as_integer(bool is_signed) const {
  require_fit(type_ != Type::pred);
  return as(integer_type(bits(), is_signed));
}

Scalar Scalar::to(Type type) const {
  require_fit(type != Type::none);
  if (type == type_) return *this;
  if (type == Type::pred) return compare(Modifier::ne, *this, 0);
  const Scalar model(*out_, passes::zero, type);
  if (type_ == Type::pred) return select(*this, model.like(1), 0);
  if (is_integer(type_) && is_integer(type)) {
    return model.with(bits_of(type) <= bits() ? Arg(arg_.words().first(words_of(type)))
                                              : out_->extend(arg_, bits(), is_signed(type_), words_of(type)));
  }
  const Scalar from = is_integer(type_) ? widened() : *this;
  const bool is_exact = is_float(type_) && bits_of(type) > bits();
  const Modifiers rounding = is_integer(type) ? Modifiers{Modifier::rzi}
                             : is_exact       ? Modifiers{}
                                              : Modifiers{Modifier::rn};
  return model.with(out_->convert(from.arg_, working_type(type), from.type_, rounding));
}

Scalar Scalar::widened() const { return to(type_ == Type::f16 ? Type::f32 : working_type(type_)); }

Arg Scalar::predicate() const {
  require_fit(type_ == Type::pred);
  return arg_;
}

bool Scalar::fits(Type type) const {
  return type == type_ || (is_integer(type) && is_integer(type_) && bits_of(type) == bits());
}

std::pair<Scalar, Scalar> Term::both(const Term& a, const Term& b) {
  const Scalar first = a.scalar_ ? *a.scalar_ : b.scalar_.value().like(a.number_);
  if (!b.scalar_) return {first, first.like(b.number_)};
  require_fit(b.scalar_->fits(first.type()));
  return {first, b.scalar_->as(first.type())};
}

Scalar operator+(const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  return fusable(x, Opcode::add, y.arg());
}

Scalar operator-(const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  return fusable(x, Opcode::add, y.arg().negated());
}

Scalar operator*(const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  return fusable(x, Opcode::mul, y.arg());
}

Scalar operator/(const Term& a, const Term& b) { return on_whole(Opcode::div, a, b); }
Scalar operator%(const Term& a, const Term& b) { return on_whole(Opcode::rem, a, b); }
Scalar operator&(const Term& a, const Term& b) { return bitwise(Opcode::and_, a, b); }
Scalar operator|(const Term& a, const Term& b) { return bitwise(Opcode::or_, a, b); }
Scalar operator^(const Term& a, const Term& b) { return bitwise(Opcode::xor_, a, b); }
Scalar min(const Term& a, const Term& b) { return on_whole(Opcode::min, a, b); }
Scalar max(const Term& a, const Term& b) { return on_whole(Opcode::max, a, b); }

Scalar operator-(const Scalar& a) { return is_float(a.type()) ? a.apply(Opcode::neg) : 0 - a; }

Scalar operator~(const Scalar& a) {
  if (a.type() != Type::pred) return a ^ -1;
  return a.with(a.out().compute(Opcode::mov, Type::pred, {a.arg().inverted()}));
}

Scalar operator<<(const Scalar& a, const Scalar& places) {
  return a.with(a.out().compute(Opcode::shl, Arithmetic::bit_type(a.arg()), {a.arg(), shift_count(a, places)}));
}

Scalar operator>>(const Scalar& a, const Scalar& places) {
  return a.widened().apply(Opcode::shr, {}, {shift_count(a, places)}).to(a.type());
}

Scalar compare(Modifier relation, const Term& a, const Term& b) {
  auto [x, y] = Term::both(a, b);
  if (x.type() == Type::pred) {
    require_fit(relation == Modifier::eq || relation == Modifier::ne);
    return relation == Modifier::ne ? x ^ y : ~(x ^ y);
  }
  require_fit(is_float(x.type()) || relation <= Modifier::ge);
  if (is_integer(x.type())) std::tie(x, y) = std::pair(x.widened(), y.widened());
  return {x.out(), x.out().compare(relation, x.type(), x.arg(), y.arg()), Type::pred};
}

Scalar select(const Scalar& condition, const Term& a, const Term& b) {
  const auto [x, y] = Term::both(a, b);
  if (x.type() == Type::pred) return (condition & x) | (~condition & y);
  return x.with(x.out().select(condition.predicate(), x.arg(), y.arg()));
}

Scalar abs(const Scalar& a) {
  return is_float(a.type()) ? a.apply(Opcode::abs) : a.as_signed().widened().apply(Opcode::abs).to(a.type());
}

Scalar fma(const Scalar& a, const Scalar& b, const Scalar& c) {
  require_fit(is_float(a.type()));
  return a.apply(Opcode::fma, {Modifier::rn}, {b.as(a.type()).arg(), c.as(a.type()).arg()});
}

Scalar sqrt(const Scalar& a) { return a.widened().apply(Opcode::sqrt, {Modifier::rn}).to(a.type()); }

Scalar whole(const Scalar& a, Modifier direction) {
  require_fit(is_float(a.type()));
  return a.with(a.out().convert(a.arg(), a.type(), a.type(), {direction}));
}

Scalar dot(std::span<const Scalar> a, std::span<const Scalar> b) {
  require_fit(!a.empty() && a.size() == b.size());
  Scalar sum = a[0] * b[0];
  for (size_t index = 1; index < a.size(); ++index) sum = a[index] * b[index] + sum;
  return sum;
}

Scalar to_normalised(const Scalar& a, Type integer) {
  const Scalar scaled = clamp(a.to(Type::f32), is_signed(integer) ? -1 : 0, 1) * largest(integer);
  return {a.out(), a.out().convert(scaled.arg(), Type::s32, Type::f32, {Modifier::rni}), integer};
}

// The product is off by less than a unit in the last place, and the second step corrects it.
Scalar from_normalised(const Scalar& integer) {
  const Scalar value = integer.to(Type::f32);
  const Scalar one = value.like(largest(integer.type()));
  const Scalar reciprocal = value.like(1 / largest(integer.type()));
  const Scalar guess = value.apply(Opcode::mul, {Modifier::rn}, {reciprocal.arg()});
  const Scalar quotient = fma(fma(-guess, one, value), reciprocal, guess);
  return is_signed(integer.type()) ? max(quotient, -1) : quotient;
}

Arg pack(std::span<const Scalar> scalars) {
  require_fit(!scalars.empty() && scalars.size() * scalars[0].bits() <= 32 * Arg::max_width);
  std::vector<passes::Value> words;
  for (unsigned at = 0; const Scalar& scalar : scalars) {
    require_fit(scalar.type() != Type::pred && scalar.bits() == scalars[0].bits());
    if (at % 32 == 0) {
      std::ranges::copy(scalar.arg().words(), std::back_inserter(words));
    } else {
      // Each digit of the selector picks a byte: 0 to 3 of the word so far, and 4 and 5 of the scalar.
      const uint32_t selector = (0x3210U & ((1U << (at % 32 / 2)) - 1)) | (0x54U << (at % 32 / 2) & 0xffffU);
      words.back() =
          scalar.out().compute(Opcode::prmt, Type::b32, {words.back(), scalar.arg(), scalar.out().number(selector)})[0];
    }
    at += scalar.bits();
  }
  return Arg(words);
}

Scalars unpack(Arithmetic& out, const Arg& words, Type type, size_t count) {
  require_fit(bits_of(type) >= 8 && count * bits_of(type) <= size_t{32} * words.width);
  Scalars scalars;
  for (unsigned at = 0; scalars.size() < count; at += bits_of(type)) {
    const Arg part(words.words().subspan(at / 32, words_of(type)));
    scalars.emplace_back(out, at % 32 == 0 ? part : out.shift_right(part, at % 32), type);
  }
  return scalars;
}

}  // namespace warpsim::isa::spirv
