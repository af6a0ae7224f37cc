// Typed scalars, whose operators write the nodes that compute them, so that a rule reads as its formula does.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "isa/passes/builder.h"
#include "isa/types.h"

namespace warpsim::isa::spirv {

using passes::Arg;

class Arithmetic : public passes::FlowBuilder {
 public:
  using FlowBuilder::FlowBuilder;

  bool may_fuse = true;  // Whether the multiplies and adds that are written now may be fused.
};

// The bits of a register above a narrow scalar's own hold anything. Operands that do not fit are a Problem.
class Scalar {
 public:
  Scalar(Arithmetic& out, const Arg& arg, Type type) : out_(&out), arg_(arg), type_(type) {}
  static Scalar from_bits(Arithmetic& out, uint64_t bits, Type type);
  // One that nothing has written yet.
  static Scalar fresh(Arithmetic& out, Type type);

  [[nodiscard]] Arithmetic& out() const { return *out_; }
  [[nodiscard]] const Arg& arg() const { return arg_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] unsigned bits() const { return bits_of(type_); }
  [[nodiscard]] std::optional<uint64_t> known() const { return passes::number_in(out_->function(), arg_); }

  // Others of the same type.
  [[nodiscard]] Scalar like(double value) const;
  [[nodiscard]] Scalar like_bits(uint64_t bits) const { return from_bits(*out_, bits, type_); }
  [[nodiscard]] Scalar with(const Arg& arg) const { return {*out_, arg, type_}; }
  // The result of an operation on this and any other sources.
  [[nodiscard]] Scalar apply(Opcode opcode, Modifiers modifiers = {}, std::vector<Arg> others = {}) const;

  // The same bits.
  [[nodiscard]] Scalar as(Type type) const;
  [[nodiscard]] Scalar as_integer(bool is_signed) const;
  [[nodiscard]] Scalar as_signed() const { return as_integer(true); }
  [[nodiscard]] Scalar as_unsigned() const { return as_integer(false); }
  // The same value, or the nearest. A float that becomes an integer is cut toward zero; a boolean is 0 or 1.
  [[nodiscard]] Scalar to(Type type) const;
  // A narrow integer or float in 32 bits. Any other is itself.
  [[nodiscard]] Scalar widened() const;
  [[nodiscard]] Arg word() const { return to(Type::u32).arg(); }
  [[nodiscard]] Arg predicate() const;
  // Whether it may stand where the type is expected: it is the same, or differs only in its sign.
  [[nodiscard]] bool fits(Type type) const;

 private:
  Arithmetic* out_;
  Arg arg_;
  Type type_;
};

using Scalars = std::vector<Scalar>;

// An operand that may be a plain number, which takes the type of the other.
class Term {
 public:
  Term(const Scalar& scalar) : scalar_(scalar) {}  // NOLINT(*-explicit-*)
  Term(double number) : number_(number) {}         // NOLINT(*-explicit-*)

  // Two operands, in the type of the first that has one.
  static std::pair<Scalar, Scalar> both(const Term& a, const Term& b);

 private:
  std::optional<Scalar> scalar_;
  double number_ = 0;
};

// Where the sign matters, it is that of the first operand.
Scalar operator+(const Term& a, const Term& b);
Scalar operator-(const Term& a, const Term& b);
Scalar operator*(const Term& a, const Term& b);
Scalar operator/(const Term& a, const Term& b);
Scalar operator%(const Term& a, const Term& b);
Scalar operator&(const Term& a, const Term& b);
Scalar operator|(const Term& a, const Term& b);
Scalar operator^(const Term& a, const Term& b);
Scalar operator-(const Scalar& a);
Scalar operator~(const Scalar& a);
// The count may have any integer type, and is taken modulo the width.
Scalar operator<<(const Scalar& a, const Scalar& places);
Scalar operator>>(const Scalar& a, const Scalar& places);

Scalar compare(Modifier relation, const Term& a, const Term& b);
inline Scalar operator<(const Term& a, const Term& b) { return compare(Modifier::lt, a, b); }
inline Scalar equal(const Term& a, const Term& b) { return compare(Modifier::eq, a, b); }
Scalar select(const Scalar& condition, const Term& a, const Term& b);

Scalar min(const Term& a, const Term& b);
Scalar max(const Term& a, const Term& b);
inline Scalar clamp(const Scalar& a, const Term& low, const Term& high) { return min(max(a, low), high); }
Scalar abs(const Scalar& a);
Scalar fma(const Scalar& a, const Scalar& b, const Scalar& c);
Scalar sqrt(const Scalar& a);
// To a whole float, in the direction of .rni, .rzi, .rmi or .rpi.
Scalar whole(const Scalar& a, Modifier direction);
Scalar dot(std::span<const Scalar> a, std::span<const Scalar> b);

// Between floats from 0, or -1, to 1, and the 8- or 16-bit integers that stand for them.
Scalar to_normalised(const Scalar& a, Type integer);
Scalar from_normalised(const Scalar& integer);

// Scalars of one size side by side, as they are in memory, and the reverse.
Arg pack(std::span<const Scalar> scalars);
Scalars unpack(Arithmetic& out, const Arg& words, Type type, size_t count);

}  // namespace warpsim::isa::spirv
