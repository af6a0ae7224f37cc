// Arithmetic and bit operations. Most are the machine's own, with the same modifiers.
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

// What an operand's type is: the instruction's, or always a 32-bit word.
enum Role : uint8_t { typed, word };

Type type_for(const Translator& t, Role role) { return role == typed ? t.type() : Type::u32; }

Node& translate(Translator& t, Opcode opcode, Role result_role, std::initializer_list<Role> roles,
                Modifiers also = {}) {
  t.expect_operands(1 + roles.size());
  std::vector<Arg> sources;
  for (const Role role : roles) sources.push_back(t.read(sources.size() + 1, type_for(t, role)));
  const Arg result = t.fresh(type_for(t, result_role));
  Node& node = t.emit_as(opcode, {result}, std::move(sources), also);
  t.write(0, result, type_for(t, result_role));
  return node;
}

template <Opcode opcode, Role result, Role... sources>
void direct(Translator& t) {
  translate(t, opcode, result, {sources...});
}

// Without a rounding modifier, a multiply and an add may be fused.
void mark_contractible(Node& node) {
  node.contractible =
      is_float(node.type()) && !node.modifiers.has_any({Modifier::rn, Modifier::rz, Modifier::rm, Modifier::rp});
}

// a + b + the carry, a word at a time. As on the hardware, the carry after a subtraction is the opposite of a borrow.
void add_with_carry(Translator& t, const Arg& a, const Arg& b, Arg carry) {
  const Arg sum = t.function().fresh_words(a.width);
  for (unsigned at = 0; at < a.width; ++at) {
    const Arg carry_out = t.fresh(Type::pred);
    t.emit({Opcode::add3,
            {},
            {Type::u32},
            {sum[at], carry_out},
            {a[at], b.with_words(b[at]), zero, carry, passes::never}});
    carry = carry_out;
  }
  if (t.take("cc")) t.copy(t.carry(), carry);
  t.write(0, sum, t.type());
}

template <bool subtracts, bool carries_in>
void sum(Translator& t) {
  if (carries_in || t.has("cc")) {
    t.expect_operands(3);
    const Arg carry = carries_in ? t.carry() : Arg(truth).inverted(!subtracts);
    return add_with_carry(t, t.read(1, t.type()), t.read(2, t.type()).inverted(subtracts), carry);
  }
  Node& node = translate(t, Opcode::add, typed, {typed, typed});
  node.sources[1].negate = subtracts;
  mark_contractible(node);
}

Type doubled(Type type) {
  if (bits_of(type) == 16) return is_signed(type) ? Type::s32 : Type::u32;
  return is_signed(type) ? Type::s64 : Type::u64;
}

// The product, and the sum too if there is a fourth operand.
void multiply_wide(Translator& t, bool adds) {
  t.expect_operands(adds ? 4 : 3);
  const Type wide = doubled(t.type());
  const auto factor = [&](size_t index) {
    return t.extend(t.read(index, t.type()), bits_of(t.type()), is_signed(t.type()));
  };
  const Arg product = words_of(wide) == 1 ? t.compute(Opcode::mul, wide, {factor(1), factor(2)})
                                          : t.compute(Opcode::mul, t.type(), {factor(1), factor(2)}, {Modifier::wide});
  t.write(0, adds ? t.add(product, t.read(3, wide)) : product, wide);
}

void multiply(Translator& t) {
  if (t.take("wide")) return multiply_wide(t, false);
  t.take("lo");
  mark_contractible(translate(t, Opcode::mul, typed, {typed, typed}));
}

template <bool carries_in>
void multiply_add(Translator& t) {
  if (t.take("wide")) return multiply_wide(t, true);
  t.take("lo");
  if (!carries_in && !t.has("cc")) {
    translate(t, is_float(t.type()) ? Opcode::fma : Opcode::mad, typed, {typed, typed, typed});
    return;
  }
  t.expect_operands(4);
  const Modifiers half = t.take("hi") ? Modifiers{Modifier::hi} : Modifiers{};
  const Arg product = t.compute(Opcode::mul, t.type(), {t.read(1, t.type()), t.read(2, t.type())}, half);
  add_with_carry(t, product, t.read(3, t.type()), carries_in ? t.carry() : passes::never);
}

template <Opcode opcode, Role... sources>
void multiply_24(Translator& t) {
  t.take("lo");
  translate(t, opcode, typed, {sources...}, {Modifier::x24});
}

void negate(Translator& t) {
  if (is_float(t.type())) return direct<Opcode::neg, typed, typed>(t);
  t.expect_operands(2);
  const Arg a = t.read(1, t.type());
  t.write(0, t.compute(Opcode::add, t.type(), {a.negated(), t.number(0, a.width)}), t.type());
}

void complement(Translator& t) {
  t.expect_operands(2);
  t.write(0, t.compute(Opcode::mov, t.type(), {t.read(1, t.type()).inverted()}), t.type());
}

void logical_not(Translator& t) {
  t.expect_operands(2);
  const Arg a = t.read(1, t.type());
  const Arg is_zero = t.compare(Modifier::eq, t.type(), a, t.number(0, a.width));
  t.write(0, t.select(is_zero, t.number(1, a.width), t.number(0, a.width)), t.type());
}

void shift_right(Translator& t) {
  Node& node = translate(t, Opcode::shr, typed, {typed, word});
  if (node.type() == Type::b32) node.types[0] = Type::u32;
  if (node.type() == Type::b64) node.types[0] = Type::u64;
}

void lookup_logic(Translator& t) {
  const std::optional<size_t> combiner = t.take_one_of({"and", "or"});
  if (!combiner) return direct<Opcode::lop3, word, word, word, word, word>(t);
  t.expect_operands(6);
  std::vector<Arg> sources;
  for (size_t index = 1; index <= 4; ++index) sources.push_back(t.read(index, Type::b32));
  const Arg result = t.compute(Opcode::lop3, Type::b32, sources);
  const Arg verdict = t.compute(*combiner == 0 ? Opcode::and_ : Opcode::or_, Type::pred,
                                {t.compare(Modifier::ne, Type::u32, result, zero), t.read(5, Type::pred)});
  t.write_pair(0, result, Type::b32, verdict);
}

using enum Opcode;

const Rules arithmetic("Arithmetic", {
                                         {"add", sum<false, false>},
                                         {"addc", sum<false, true>},
                                         {"sub", sum<true, false>},
                                         {"subc", sum<true, true>},
                                         {"mul", multiply},
                                         {"mad", multiply_add<false>},
                                         {"madc", multiply_add<true>},
                                         {"mul24", multiply_24<mul, typed, typed>},
                                         {"mad24", multiply_24<mad, typed, typed, typed>},
                                         {"fma", direct<Opcode::fma, typed, typed, typed, typed>},
                                         {"div", direct<Opcode::div, typed, typed, typed>},
                                         {"rem", direct<rem, typed, typed, typed>},
                                         {"abs", direct<Opcode::abs, typed, typed>},
                                         {"neg", negate},
                                         {"min", direct<min, typed, typed, typed>},
                                         {"max", direct<max, typed, typed, typed>},
                                         {"sad", direct<sad, typed, typed, typed, typed>},
                                         {"dp2a", direct<dp2a, word, word, word, word>},
                                         {"dp4a", direct<dp4a, word, word, word, word>},
                                         {"copysign", direct<Opcode::copysign, typed, typed, typed>},
                                         {"rcp", direct<rcp, typed, typed>},
                                         {"sqrt", direct<Opcode::sqrt, typed, typed>},
                                         {"rsqrt", direct<rsqrt, typed, typed>},
                                         {"sin", direct<Opcode::sin, typed, typed>},
                                         {"cos", direct<Opcode::cos, typed, typed>},
                                         {"lg2", direct<lg2, typed, typed>},
                                         {"ex2", direct<ex2, typed, typed>},
                                         {"tanh", direct<Opcode::tanh, typed, typed>},
                                     });

const Rules bits("Bits", {
                             {"and", direct<and_, typed, typed, typed>},
                             {"or", direct<or_, typed, typed, typed>},
                             {"xor", direct<xor_, typed, typed, typed>},
                             {"not", complement},
                             {"cnot", logical_not},
                             {"lop3", lookup_logic},
                             {"shl", direct<shl, typed, typed, word>},
                             {"shr", shift_right},
                             {"shf", direct<shf, word, word, word, word>},
                             {"bfe", direct<bfe, typed, typed, word, word>},
                             {"bfi", direct<bfi, typed, typed, typed, word, word>},
                             {"bmsk", direct<bmsk, word, word, word>},
                             {"szext", direct<szext, word, word, word>},
                             {"brev", direct<brev, typed, typed>},
                             {"popc", direct<popc, word, typed>},
                             {"clz", direct<clz, word, typed>},
                             {"bfind", direct<bfind, word, typed>},
                             {"fns", direct<fns, word, word, word, word>},
                             {"prmt", direct<prmt, word, word, word, word>},
                         });

}  // namespace
}  // namespace warpsim::isa::ptx
