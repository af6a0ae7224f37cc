// Integer arithmetic, logic and comparisons.
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

void take_signedness(Translation& t) { t.result.types = {t.take("U32") ? u32 : s32}; }

void write_with_carries(Translation& t, Type type = b32) {
  t.write(t.value(type));
  while (t.at_predicate()) t.write(t.predicate());
}

void read_carries(Translation& t) {
  if (!t.take("X")) return;
  while (t.at_predicate()) t.read({t.predicate()});
}

bool has_carries(const Instruction& instruction) {
  return instruction.destinations.size() > 1 || instruction.sources.size() > 3;
}

void iadd3(Translation& t) {
  write_with_carries(t);
  const Operand a = t.value();
  const Operand b = t.value();
  const Operand c = t.value();
  t.read({a, b, c});
  read_carries(t);
  if (!has_carries(t.result) && is_zero(c) && !c.invert) t.become(Opcode::add, u32, {a, b});
}

void iadd3_wide(Translation& t) {
  t.write(t.value(u64));
  const Operand partial = t.compute(Opcode::add, {}, u64, {t.value(u64), t.value(u64)});
  t.read({t.compute(Opcode::add, {}, u64, {partial, t.value(u64)})});
}

void viadd(Translation& t) {
  same_operands(t);
  if (!t.take("16x2")) return;
  t.result.types = {u16x2};
  // Each half is negated by itself.
  for (Operand& source : t.result.sources) {
    if (!std::exchange(source.negate, false)) continue;
    source.invert = true;
    source =
        t.compute(Opcode::add, {}, u16x2, {t.compute(Opcode::mov, {}, b32, {source}), Operand::immediate(0x10001)});
  }
}

void imad(Translation& t) {
  // These three only tell the reader what the operands amount to.
  t.ignore({"MOV", "IADD", "SHL"});
  take_signedness(t);
  const bool high = t.take("HI");
  const bool whole = t.take("WIDE");
  t.result.modifiers = high ? Modifiers{wide, hi} : Modifiers{whole ? wide : lo};
  write_with_carries(t, whole ? b64 : b32);
  const Operand a = t.value();
  const Operand b = t.value();
  const Operand c = t.value(high || whole ? b64 : b32);
  t.read({a, b, c});
  read_carries(t);
  // The compiler often uses this for something simpler, which costs the host less.
  if (high || whole || has_carries(t.result)) return;
  if (is_zero(a) && !c.negate) t.become(Opcode::mov, b32, {c});
  if (b == Operand::immediate(1)) t.become(Opcode::add, u32, {a, c});
}

void lea(Translation& t) {
  const bool high = t.pass({hi});
  const bool extends_sign = t.take("SX32");
  if (extends_sign) t.result.types = {s32};
  write_with_carries(t);
  t.read({t.value(), t.value(), high && !extends_sign ? t.value() : Operand::zero(), t.value()});
  read_carries(t);
}

void take_min_max_modifiers(Translation& t) {
  t.result.types = {t.take_type({u32, s16x2, u16x2}).value_or(s32)};
  t.pass({relu});
}

void min_max(Translation& t) {
  take_min_max_modifiers(t);
  t.write(t.value());
  t.read({t.value(), t.value(), t.predicate()});
}

// The minimum or maximum of c and of the sum, minimum or maximum of a and b.
template <Opcode first>
void then_min_max(Translation& t) {
  take_min_max_modifiers(t);
  t.write(t.value());
  std::vector<Operand> inner{t.value(), t.value()};
  const Operand c = t.value();
  const Operand smaller = t.predicate();
  if (first == Opcode::min) inner.push_back(smaller);
  t.read({t.compute(first, {}, t.result.type(), std::move(inner)), c, smaller});
}

void signed_or_not(Translation& t) {
  take_signedness(t);
  same_operands(t);
}

// The absolute differences of four bytes: side by side, or with .ACC added to c.
void vabsdiff4(Translation& t) {
  t.choose({{"ACC", add}});
  t.result.types = {t.take("U8") ? u8 : s8};
  same_operands(t);
}

void dot_product(Translation& t) {
  t.pass({lo, hi});
  for (const size_t factor : {0, 1}) {
    const std::optional<Type> element = t.take_type({s8, u8, s16, u16});
    require(element.has_value());
    t.result.types.at(factor) = element == s8 || element == s16 ? s32 : u32;
  }
  same_operands(t);
}

void lop3(Translation& t) {
  if (t.take("PAND")) t.result.modifiers.add(and_);
  const std::optional<Operand> nonzero = t.at_predicate() ? std::optional(t.predicate()) : std::nullopt;
  t.write(t.value());
  t.read({t.value(), t.value(), t.value(), t.value()});
  const Operand other = t.predicate();
  if (nonzero) {
    t.write(*nonzero);
    t.read({other});
  }
}

// Two functions of three predicates, each of which may be the sign of a register.
void plop3(Translation& t) {
  const auto input = [&] {
    return t.take_suffix("SIGN") ? t.compute(Opcode::setp, {lt}, s32, {t.value(), Operand::zero()}) : t.predicate();
  };
  t.write(t.predicate());
  const Operand second = t.predicate();
  t.read({input(), input(), input(), t.value()});
  std::vector<Operand> sources = t.result.sources;
  sources.back() = t.value();
  if (!is_true(second)) t.after({Opcode::mov, {}, {pred}, {second}, {t.compute(Opcode::lop3, {}, pred, sources)}});
}

void take_wrap(Translation& t) { t.choose({{"W", wrap}}, clamp); }

void funnel_shift(Translation& t) {
  t.pass({l, r, hi});
  take_wrap(t);
  t.result.types = {t.take_type({u32, s32, u64, s64}).value_or(none)};
  t.write(t.value());
  const Operand low = t.value();
  const Operand count = t.value();
  t.read({low, t.value(), count});
}

void permute(Translation& t) {
  t.pass({f4e, b4e, rc8, ecl, ecr, rc16});
  t.write(t.value());
  const Operand a = t.value();
  const Operand selector = t.value();
  t.read({a, t.value(), selector});
}

void bit_mask(Translation& t) {
  take_wrap(t);
  same_operands(t);
}

void extend(Translation& t) {
  take_wrap(t);
  signed_or_not(t);
}

void find_leading_one(Translation& t) {
  t.choose({{"SH", shiftamt}});
  signed_or_not(t);
}

void compare(Translation& t) {
  pass_comparison(t);
  t.pass({ex});
  take_signedness(t);
  t.write(t.predicate());
  t.write(t.predicate());
  same_sources(t);
}

}  // namespace

Forms integer_forms() {
  return {
      {"IADD3", Pipe::alu, Opcode::add3, u32, iadd3},
      {"IADD3.64", Pipe::alu, Opcode::mov, b64, iadd3_wide},
      {"VIADD", Pipe::imad, Opcode::add, u32, viadd},
      {"IMAD", Pipe::imad, Opcode::mad, s32, imad},
      {"LEA", Pipe::alu, Opcode::lea, u32, lea},
      {"IABS", Pipe::alu, Opcode::abs, s32, same_operands},
      {"IMNMX", Pipe::alu, Opcode::min, s32, min_max},
      {"VIMNMX", Pipe::alu, Opcode::min, s32, min_max},
      {"VIMNMX3", Pipe::alu, Opcode::min, s32, then_min_max<Opcode::min>},
      {"VIADDMNMX", Pipe::alu, Opcode::min, s32, then_min_max<Opcode::add>},
      {"VABSDIFF", Pipe::alu, Opcode::sad, s32, signed_or_not},
      {"VABSDIFF4", Pipe::alu, Opcode::sad, none, vabsdiff4, {v4}},
      {"IDP.2A", Pipe::imad, Opcode::dp2a, none, dot_product},
      {"IDP.4A", Pipe::imad, Opcode::dp4a, none, dot_product},
      {"LOP3.LUT", Pipe::alu, Opcode::lop3, b32, lop3},
      {"PLOP3.LUT", Pipe::alu, Opcode::lop3, pred, plop3},
      {"SHF", Pipe::alu, Opcode::shf, none, funnel_shift},
      {"PRMT", Pipe::alu, Opcode::prmt, b32, permute},
      {"BMSK", Pipe::alu, Opcode::bmsk, b32, bit_mask},
      {"SGXT", Pipe::alu, Opcode::szext, s32, extend},
      {"BREV", Pipe::xu, Opcode::brev, b32, same_operands},
      {"POPC", Pipe::xu, Opcode::popc, b32, same_operands},
      {"FLO", Pipe::xu, Opcode::bfind, s32, find_leading_one},
      {"ISETP", Pipe::alu, Opcode::setp, s32, compare},
  };
}

}  // namespace warpsim::isa::sass
