// Floating-point arithmetic and comparisons, in half, single and double precision.
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

void take_format(Translation& t) {
  if (t.take("BF16_V2")) t.result.types = {bf16x2};
  t.pass({ftz});
}

void arithmetic(Translation& t) {
  take_format(t);
  t.choose({{"RZ", rz}, {"RM", rm}, {"RP", rp}}, rn);
  t.pass({sat, relu});
  same_operands(t);
}

// The product may be scaled by a power of two.
void fmul(Translation& t) {
  arithmetic(t);
  const std::optional<int> exponent =
      t.take<int>({{"D8", -3}, {"D4", -2}, {"D2", -1}, {"M2", 1}, {"M4", 2}, {"M8", 3}});
  if (exponent) t.read({Operand::immediate(static_cast<uint32_t>(*exponent))});
}

bool is_negative_zero(const Operand& operand) { return is_zero(operand) && operand.negate; }

// With .F32, adding a half to -0 is how the compiler widens it.
void hadd2(Translation& t) {
  if (!t.take("F32")) return arithmetic(t);
  t.result.opcode = Opcode::cvt;
  t.result.types = {f32, f16};
  t.pass({sat});
  t.write(t.value());
  require(is_negative_zero(t.value()));
  t.read({t.value(f16x2)});
}

// -0 * 0 + c is how the compiler loads a number when the other pipes are busy.
void hfma2(Translation& t) {
  t.ignore({"MMA"});
  arithmetic(t);
  const std::vector<Operand>& sources = t.result.sources;
  if (sources.size() == 3 && t.result.modifiers == Modifiers{rn} && is_negative_zero(sources[0]) &&
      is_zero(sources[1]) && !sources[1].negate && sources[2].kind == Operand::Kind::immediate) {
    t.become(Opcode::mov, b32, {sources[2]});
  }
}

void min_max(Translation& t) {
  take_format(t);
  t.pass({NaN});
  const bool combines_signs = t.pass({xorsign});
  same_operands(t);
  if (!combines_signs) return;
  // The signs are those of the operands before their absolute values are taken, as with PTX's .xorsign.abs.
  t.result.modifiers.add(Modifier::abs);
  for (const size_t source : {0, 1}) {
    Operand& operand = t.result.sources.at(source);
    const uint64_t signs = t.result.type() == f32 ? 0x80000000 : 0x80008000;
    require(std::exchange(operand.absolute, false) ||
            (operand.kind == Operand::Kind::immediate && (operand.value & signs) == 0));
  }
}

void compare(Translation& t) {
  take_format(t);
  const bool picks = t.pass({min, max});
  if (!picks) pass_comparison(t);
  t.write(t.predicate());
  t.write(t.predicate());
  t.read({t.value(t.result.type()), t.value(t.result.type())});
  const Operand other = t.predicate();
  if (picks) {
    require(t.take("AND") && is_true(other));
  } else {
    t.read({other});
  }
}

// .BF gives 1.0 for true, rather than all ones.
void compare_to_value(Translation& t) {
  take_format(t);
  pass_comparison(t);
  const bool as_float = t.take("BF");
  same_operands(t);
  t.result.types = {as_float ? t.result.type() : u32, t.result.type()};
}

void check_division(Translation& t) {
  t.write(t.predicate());
  same_sources(t);
}

void transcendental(Translation& t) {
  const Type type = t.take_type({f16, bf16}).value_or(f32);
  t.result.types = {type};
  t.result.modifiers.add(approx);
  if (t.result.opcode != Opcode::tanh && type != f16) t.result.modifiers.add(ftz);
  same_operands(t);
}

// From the high word of a double to the high word of the result.
void high_words(Translation& t) {
  t.write(t.value());
  t.read({t.value(f32)});
}

}  // namespace

Forms floating_forms() {
  return {
      {"FADD", Pipe::fma, Opcode::add, f32, arithmetic},
      {"FMUL", Pipe::fma, Opcode::mul, f32, fmul},
      {"FFMA", Pipe::fma, Opcode::fma, f32, arithmetic},
      {"FMNMX", Pipe::alu, Opcode::min, f32, min_max},
      {"FSETP", Pipe::alu, Opcode::setp, f32, compare},
      {"FSET", Pipe::alu, Opcode::set, f32, compare_to_value},
      {"FCHK", Pipe::xu, Opcode::testp, f32, check_division, {Modifier::div}},
      {"DADD", Pipe::fp64, Opcode::add, f64, arithmetic},
      {"DMUL", Pipe::fp64, Opcode::mul, f64, arithmetic},
      {"DFMA", Pipe::fp64, Opcode::fma, f64, arithmetic},
      {"DSETP", Pipe::fp64, Opcode::setp, f64, compare},
      {"HADD2", Pipe::fp16, Opcode::add, f16x2, hadd2},
      {"HMUL2", Pipe::fp16, Opcode::mul, f16x2, arithmetic},
      {"HFMA2", Pipe::fp16, Opcode::fma, f16x2, hfma2},
      {"HMNMX2", Pipe::alu, Opcode::min, f16x2, min_max},
      {"HSETP2", Pipe::fp16, Opcode::setp, f16x2, compare},
      {"HSET2", Pipe::fp16, Opcode::set, f16x2, compare_to_value},
      {"MUFU.RCP", Pipe::xu, Opcode::rcp, f32, transcendental},
      {"MUFU.RSQ", Pipe::xu, Opcode::rsqrt, f32, transcendental},
      {"MUFU.SQRT", Pipe::xu, Opcode::sqrt, f32, transcendental},
      {"MUFU.EX2", Pipe::xu, Opcode::ex2, f32, transcendental},
      {"MUFU.LG2", Pipe::xu, Opcode::lg2, f32, transcendental},
      {"MUFU.TANH", Pipe::xu, Opcode::tanh, f32, transcendental},
      {"MUFU.SIN", Pipe::xu, Opcode::sin, f32, transcendental, {turns}},
      {"MUFU.COS", Pipe::xu, Opcode::cos, f32, transcendental, {turns}},
      {"MUFU.RCP64H", Pipe::xu, Opcode::rcp, f64, high_words, {approx, ftz, hi}},
      {"MUFU.RSQ64H", Pipe::xu, Opcode::rsqrt, f64, high_words, {approx, ftz, hi}},
  };
}

}  // namespace warpsim::isa::sass
