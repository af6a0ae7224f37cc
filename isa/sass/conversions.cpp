// Conversions. The mnemonic says between which kinds of number, and the modifiers give the types that are not 32-bit.
#include "isa/sass/forms.h"
#include "isa/types.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

Type take_float(Translation& t) { return t.take_type({f16, bf16, tf32, f32, f64, e4m3, e5m2}).value_or(f32); }

Type take_integer(Translation& t) {
  return t.take_type({u2, s2, u4, s4, u8, s8, u16, s16, u32, s32, u64, s64}).value_or(s32);
}

void take_rounding(Translation& t) { t.choose({{"RZ", rz}, {"RM", rm}, {"RP", rp}}, rn); }

Modifier take_integer_rounding(Translation& t) {
  return t.take<Modifier>({{"TRUNC", rzi}, {"FLOOR", rmi}, {"CEIL", rpi}}).value_or(rni);
}

// The source may be any byte of its register.
Operand source_of(Translation& t, Type type) {
  uint64_t shift = 0;
  for (const std::string_view byte : {"B1", "B2", "B3"}) {
    shift += 8;
    if (t.take_suffix(byte)) return t.compute(Opcode::shr, {}, u32, {t.value(), Operand::immediate(shift)});
  }
  return t.value(type);
}

void convert(Translation& t, Type to_type, Type from_type) {
  t.result.types = {to_type, from_type};
  t.write(t.value(to_type));
  t.read({source_of(t, from_type)});
}

void integer_to_float(Translation& t) {
  take_rounding(t);
  const Type to_type = take_float(t);
  convert(t, to_type, take_integer(t));
}

void float_to_integer(Translation& t) {
  t.pass({ftz});
  t.result.modifiers.add(take_integer_rounding(t));
  const Type to_type = take_integer(t);
  const Type from_type = take_float(t);
  // NaN becomes zero, as cvt has it, unless a type has 64 bits.
  require(t.take("NTZ") == (words_of(to_type) == 1 && words_of(from_type) == 1));
  convert(t, to_type, from_type);
}

void float_to_float(Translation& t) {
  t.pass({ftz});
  const Type to_type = take_float(t);
  const Type from_type = take_float(t);
  if (bits_of(to_type) <= bits_of(from_type)) take_rounding(t);
  convert(t, to_type, from_type);
}

void round_to_integer(Translation& t) {
  t.pass({ftz});
  t.result.modifiers.add(take_integer_rounding(t));
  const Type type = take_float(t);
  convert(t, type, type);
}

void integer_to_integer(Translation& t) {
  t.pass({sat});
  const Type to_type = take_integer(t);
  convert(t, to_type, take_integer(t));
}

// The two results go in the low bits, and c above them.
void finish_pack(Translation& t, Type to_type, const Operand& a, const Operand& b) {
  t.result.types = {to_type, s32};
  t.read({a, b});
  // The suffix only says how many bits of c are left.
  if (!t.take_suffix("24")) t.take_suffix("28");
  const Operand c = t.value();
  if (bits_of(to_type) == 16) return;
  t.result.types[2] = b32;
  t.read({c});
}

void pack_integers(Translation& t) {
  const Type to_type = take_integer(t);
  require(t.take("SAT") && t.take("S32"));
  t.write(t.value());
  const Operand a = t.value();
  finish_pack(t, to_type, a, t.value());
}

void pack_floats_as_integers(Translation& t) {
  const Type to_type = take_integer(t);
  require(t.take("F32") && t.take("NTZ"));
  const Modifier rounding = take_integer_rounding(t);
  t.write(t.value());
  const std::array<Operand, 2> rounded{t.scratch(), t.scratch()};
  for (const Operand& each : rounded) t.before({Opcode::cvt, {rounding}, {s32, f32}, {each}, {t.value(f32)}});
  finish_pack(t, to_type, rounded[0], rounded[1]);
}

Type pair_of(Type element) {
  for (const Type pair : {f16x2, bf16x2, e4m3x2, e5m2x2}) {
    if (element_of(pair) == element) return pair;
  }
  return none;
}

void pack_floats(Translation& t) {
  struct Shape {
    bool packs = false;    // Two values to a pair.
    bool unpacks = false;  // A pair to a pair.
    bool merges = false;   // A 16-bit result goes below the low half of a last operand.
  };
  const std::optional<Shape> known = t.take<Shape>({{"PACK_B", {}},
                                                    {"PACK_AB", {.packs = true}},
                                                    {"UNPACK_B", {.unpacks = true}},
                                                    {"MERGE_C", {.merges = true}},
                                                    {"PACK_AB_MERGE_C", {.packs = true, .merges = true}},
                                                    {"UNPACK_B_MERGE_C", {.unpacks = true, .merges = true}}});
  require(known.has_value());
  const Shape shape = known.value_or(Shape{});
  t.pass({relu, satfinite});
  take_rounding(t);
  const Type to_type = take_float(t);
  const Type from_type = take_float(t);
  convert(t, shape.packs || shape.unpacks ? pair_of(to_type) : to_type, shape.unpacks ? pair_of(from_type) : from_type);
  if (shape.packs) t.read({t.value(from_type)});
  const Operand above = shape.merges ? t.value() : Operand::zero();
  if (is_zero(above)) return;
  require(bits_of(to_type) == 8, "merging a half");
  const Operand low = t.scratch();
  t.before({Opcode::cvt, t.result.modifiers, t.result.types, {low}, t.result.sources});
  t.become(Opcode::prmt, b32, {low, above, Operand::immediate(0x5410)});
}

}  // namespace

Forms conversion_forms() {
  return {
      {"I2F", Pipe::xu, Opcode::cvt, none, integer_to_float},
      {"I2FP", Pipe::alu, Opcode::cvt, none, integer_to_float},
      {"F2I", Pipe::xu, Opcode::cvt, none, float_to_integer},
      {"F2IP", Pipe::alu, Opcode::cvt, none, pack_floats_as_integers, {pack, sat}},
      {"F2F", Pipe::xu, Opcode::cvt, none, float_to_float},
      {"F2FP", Pipe::alu, Opcode::cvt, none, pack_floats},
      {"FRND", Pipe::xu, Opcode::cvt, none, round_to_integer},
      {"I2I", Pipe::alu, Opcode::cvt, none, integer_to_integer},
      {"I2IP", Pipe::alu, Opcode::cvt, none, pack_integers, {pack, sat}},
  };
}

}  // namespace warpsim::isa::sass
