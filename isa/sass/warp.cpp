// Instructions that work across a warp's lanes: shuffles, votes, reductions and matrix products.
#include "isa/lanes.h"
#include "isa/sass/forms.h"
#include "isa/types.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

// The machine names the predicate first.
void write_predicate_then_value(Translation& t) {
  const Operand predicate = t.at_predicate() ? t.predicate() : Operand::always();
  t.write(t.value());
  if (!is_true(predicate)) t.write(predicate);
}

void shuffle(Translation& t) {
  t.pass({up, down, bfly, idx});
  write_predicate_then_value(t);
  same_sources(t);
}

void vote(Translation& t) {
  t.choose({{"ANY", any}, {"ALL", all}, {"EQ", uni}});
  t.write(t.at_predicate() ? Operand::zero() : t.value());
  t.write(t.predicate());
  t.read({t.predicate()});
}

void match(Translation& t) {
  t.pass({any, all});
  if (t.take("U64")) t.result.types = {b64};
  write_predicate_then_value(t);
  same_sources(t);
}

void reduce(Translation& t) {
  t.choose({{"SUM", add}, {"MIN", min}, {"MAX", max}, {"OR", or_}, {"XOR", xor_}}, and_);
  t.result.types = {t.result.modifiers.has_any({and_, or_, xor_}) ? b32 : t.take("S32") ? s32 : u32};
  same_operands(t);
}

// Picks the first active lane.
void elect(Translation& t) {
  t.write(t.predicate());
  const Operand leader = t.value();
  const std::string_view candidates = t.text();
  require(candidates == "PT" || candidates == "~URZ");
  const Operand first = first_active_lane(t);
  t.before({Opcode::mov, {}, {b32}, {leader}, {first}});
  t.read({first, t.compute(Opcode::s2r, {}, u32, {Operand::special(Special::laneid)})});
}

// An m x k matrix times a k x 8 one.
struct Shape {
  Modifier modifier;
  unsigned m;
  unsigned k;
};

void multiply_matrices(Translation& t, Type accumulator, Type a, Type b) {
  const Shape shape = t.take<Shape>({{"8x8x4", {m8n8k4, 8, 4}},
                                     {"8816", {m8n8k16, 8, 16}},
                                     {"88128", {m8n8k128, 8, 128}},
                                     {"1684", {m16n8k4, 16, 4}},
                                     {"16x8x4", {m16n8k4, 16, 4}},
                                     {"1688", {m16n8k8, 16, 8}},
                                     {"16x8x8", {m16n8k8, 16, 8}},
                                     {"16816", {m16n8k16, 16, 16}},
                                     {"16x8x16", {m16n8k16, 16, 16}},
                                     {"16832", {m16n8k32, 16, 32}},
                                     {"16864", {m16n8k64, 16, 64}},
                                     {"168128", {m16n8k128, 16, 128}},
                                     {"168256", {m16n8k256, 16, 256}}})
                          .value_or(Shape{});
  require(shape.m != 0, "this shape");
  for (const Modifier modifier : {shape.modifier, arow, bcol}) t.result.modifiers.add(modifier);
  t.result.types = {accumulator, a, b, accumulator};
  const auto fragment = [&](unsigned elements, Type type) {
    if (!t.take_suffix("ROW")) t.take_suffix("COL");
    return t.registers(elements * bits_of(type) / (warp_size * 32));
  };
  constexpr unsigned n = 8;
  t.write(fragment(shape.m * n, accumulator));
  // A sparse a has half its elements, and is followed by their places and by which lanes hold those.
  const bool sparse = t.pass({sp});
  t.read({fragment(shape.m * shape.k / (sparse ? 2 : 1), a), fragment(shape.k * n, b),
          fragment(shape.m * n, accumulator)});
  if (sparse) t.read({t.value(), t.value()});
}

void hmma(Translation& t) {
  const Type accumulator = t.take_type({f16, f32}).value_or(none);
  const Type factor = t.take_type({bf16, tf32}).value_or(f16);
  multiply_matrices(t, accumulator, factor, factor);
}

void imma(Translation& t) {
  t.choose({{"SAT", satfinite}});
  const Type a = t.take_type({s8, u8}).value_or(none);
  multiply_matrices(t, s32, a, t.take_type({s8, u8}).value_or(none));
}

void bmma(Translation& t) {
  t.pass({and_, xor_, popc});
  multiply_matrices(t, s32, b1, b1);
}

void dmma(Translation& t) {
  t.pass({rz, rm, rp});
  multiply_matrices(t, f64, f64, f64);
}

void transpose(Translation& t) {
  require(t.take("MT88"));
  same_operands(t);
}

}  // namespace

Operand first_active_lane(Translation& t) {
  const Operand active = t.compute(Opcode::vote, {any}, b32, {Operand::always()});
  return t.compute(Opcode::clz, {}, b32, {t.compute(Opcode::brev, {}, b32, {active})});
}

Forms warp_forms() {
  return {
      {"SHFL", Pipe::lsu, Opcode::shfl, b32, shuffle},
      {"VOTE", Pipe::alu, Opcode::vote, b32, vote},
      {"VOTEU", Pipe::uniform, Opcode::vote, b32, vote},
      {"MATCH", {}, Opcode::match, b32, match},
      {"REDUX", {}, Opcode::redux, u32, reduce},
      {"ELECT", Pipe::alu, Opcode::setp, u32, elect, {eq}},
      {"HMMA", Pipe::tensor, Opcode::mma, none, hmma},
      {"IMMA", Pipe::tensor, Opcode::mma, none, imma},
      {"BMMA", Pipe::tensor, Opcode::mma, none, bmma},
      {"DMMA", Pipe::tensor, Opcode::mma, none, dmma},
      {"MOVM.16", {}, Opcode::movmatrix, b16, transpose, {trans}},
  };
}

}  // namespace warpsim::isa::sass
