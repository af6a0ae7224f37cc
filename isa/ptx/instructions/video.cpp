// The video instructions, as plain operations. sm_90 has only vabsdiff4, so where ptxas's expansion departs from the
// manual, these follow ptxas.
#include <algorithm>
#include <array>

#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

enum class Operation : uint8_t { add, subtract, average, distance, min, max, left, right, compare };

// An operand's register, and what follows its name, such as "b3210".
struct Selected {
  Expression whole;
  std::string_view selector;
};

Selected split_selector(const Translator& t, size_t operand) {
  Selected result{t.operand(operand)};
  const size_t dot = result.whole.name.find('.');
  if (dot != std::string_view::npos) result.selector = result.whole.name.substr(dot + 1);
  result.whole.name = result.whole.name.substr(0, dot);
  result.whole.negate = false;
  return result;
}

struct Field {
  unsigned position = 0;
  unsigned bits = 32;
};

Field field_of(const Translator& t, std::string_view selector) {
  if (selector.empty()) return {};
  const unsigned bits = selector[0] == 'b' ? 8 : 16;
  const unsigned position = selector.size() == 2 ? (selector[1] - '0') * bits : 32;
  if ((selector[0] != 'b' && selector[0] != 'h') || position >= 32)
    t.fail("a selector is one of .b0 to .b3, .h0 and .h1");
  return {position, bits};
}

Arg extract(Translator& t, const Arg& word, Field field, Type type, unsigned width) {
  return t.extend(t.shift_right(word, field.position), field.bits, is_signed(type), width);
}

Arg insert(Translator& t, const Arg& value, const Arg& into, Field field) {
  return t.compute(Opcode::bfi, Type::b32, {value[0], into, t.number(field.position), t.number(field.bits)});
}

Arg read_part(Translator& t, size_t operand, Type type) {
  const Selected source = split_selector(t, operand);
  return extract(t, t.read(source.whole, Type::b32), field_of(t, source.selector), type, 2);
}

Arg extreme(Translator& t, Opcode which, const Arg& a, const Arg& b) {
  return t.compute(which, Translator::signed_type(a), {a, b});
}

Arg saturate(Translator& t, const Arg& value, unsigned bits, bool to_signed) {
  const uint64_t above = uint64_t{1} << (to_signed ? bits - 1 : bits);
  const Arg capped = extreme(t, Opcode::min, value, t.number(above - 1, value.width));
  return extreme(t, Opcode::max, capped, t.number(to_signed ? -above : 0, value.width));
}

Modifier take_relation(Translator& t) {
  using enum Modifier;
  const std::optional<size_t> which = t.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  if (!which) t.fail("it needs a comparison");
  return std::array{eq, ne, lt, le, gt, ge}[*which];
}

Arg shift(Translator& t, Opcode direction, const Arg& a, const Arg& b) {
  const bool wraps = t.take_one_of({"clamp", "wrap"}) == 1;
  const Arg amount = wraps ? t.mask(b[0], 31) : t.compute(Opcode::min, Type::u32, {b[0], t.number(32)});
  return t.compute(direction, Type::s64, {a, amount});
}

Arg apply(Translator& t, Operation operation, Modifier relation, const Arg& a, const Arg& b) {
  const Type type = Translator::signed_type(a);
  switch (operation) {
    case Operation::add:
      return t.add(a, b);
    case Operation::subtract:
      return t.add(a, b.negated());
    case Operation::distance:
      return t.compute(Opcode::abs, type, {t.add(a, b.negated())});
    case Operation::min:
      return extreme(t, Opcode::min, a, b);
    case Operation::max:
      return extreme(t, Opcode::max, a, b);
    case Operation::left:
      return shift(t, Opcode::shl, a, b);
    case Operation::right:
      return shift(t, Opcode::shr, a, b);
    case Operation::compare:
      return t.select(t.compare(relation, type, a, b), t.number(1, a.width), t.number(0, a.width));
    case Operation::average:
      break;
  }
  const Arg sum = t.add(a, b);  // Halves round away from zero.
  return t.shift_right(t.add(t.add(sum, t.number(1)), t.shift_right(sum, 31, true)), 1, true);
}

struct Types {
  Type result, a, b;
};

Types types_of(const Translator& t, Operation operation) {
  if (operation == Operation::compare) return {Type::u32, t.type(0), t.type(1)};
  return {t.type(0), t.type(1), t.type(2)};
}

Arg saturate_scalar(Translator& t, Operation operation, Arg value, unsigned bits, bool to_signed) {
  if (operation == Operation::left) value = t.shift_right(t.shift_left(value, 30), 30, true);  // It keeps 34 bits.
  const bool shifts = operation == Operation::left || operation == Operation::right;
  if (shifts) bits = 32;
  if (bits < 32) {  // A negative value counts as too large.
    return t.compute(Opcode::min, Type::u64, {value, t.number((1U << (to_signed ? bits - 1 : bits)) - 1, 2)});
  }
  const bool has_ceiling = to_signed || operation == Operation::left;
  return has_ceiling ? saturate(t, value, bits, to_signed) : extreme(t, Opcode::max, value, t.number(0, 2));
}

template <Operation operation>
void scalar(Translator& t) {
  t.expect_operands(3, 4);
  const Types types = types_of(t, operation);
  const Modifier relation = operation == Operation::compare ? take_relation(t) : Modifier::eq;
  const Selected target = split_selector(t, 0);
  const Field field = field_of(t, target.selector);
  const bool saturates = t.take("sat");
  Arg value = apply(t, operation, relation, read_part(t, 1, types.a), read_part(t, 2, types.b));
  if (saturates) value = saturate_scalar(t, operation, value, field.bits, is_signed(types.result));
  if (const std::optional<size_t> second = t.take_one_of({"add", "min", "max"})) {
    const bool cut_to_word =
        operation == Operation::add || operation == Operation::subtract || (operation == Operation::left && saturates);
    const Arg c = t.extend(t.read(3, Type::b32), 32, is_signed(t.type()), 2);
    value =
        t.compute(std::array{Opcode::add, Opcode::min, Opcode::max}[*second],
                  is_signed(t.type()) ? Type::s64 : Type::u64, {cut_to_word ? t.extend(value, 32, true, 2) : value, c});
  } else if (field.bits < 32) {
    const bool high_half = field.bits == 16 && field.position == 16;  // Which takes the result's own high half.
    value = insert(t, high_half ? t.shift_right(value, 16) : value, t.read(3, Type::b32), field);
  }
  t.write(target.whole, value[0], Type::b32);
}

// The factors and the addend are taken as signed words, whatever their types.
void multiply_add(Translator& t) {
  t.expect_operands(4);
  const bool negates_product = t.operand(1).negate != t.operand(2).negate;
  const bool negates_addend = t.operand(3).negate;
  const bool to_signed = is_signed(t.type(1)) || is_signed(t.type(2)) || negates_product || negates_addend;
  const Arg product = t.compute(Opcode::mul, Type::s32, {read_part(t, 1, t.type(1))[0], read_part(t, 2, t.type(2))[0]},
                                {Modifier::wide});
  const Arg addend = t.extend(t.read(split_selector(t, 3).whole, Type::b32), 32, true, 2);
  Arg value = t.add(product.negated(negates_product), addend.negated(negates_addend));
  if (t.take("po")) value = t.add(value, t.number(1, 2));
  if (const std::optional<size_t> scale = t.take_one_of({"shr7", "shr15"})) {
    value = t.shift_right(value, *scale == 0 ? 7 : 15, to_signed);
  }
  t.write(0, (t.take("sat") ? saturate(t, value, 32, to_signed) : value)[0], Type::b32);
}

template <Operation operation, unsigned lanes>
void packed(Translator& t) {
  t.expect_operands(4);
  constexpr unsigned bits = 32 / lanes;
  const Types types = types_of(t, operation);
  const Modifier relation = operation == Operation::compare ? take_relation(t) : Modifier::eq;
  const bool saturates = t.take("sat");
  const bool accumulates = t.take("add");
  const Selected target = split_selector(t, 0);
  const std::array sources{split_selector(t, 1), split_selector(t, 2)};

  if (operation == Operation::distance && lanes == 4 && types.a == types.b && !saturates && target.selector.empty() &&
      sources[0].selector.empty() && sources[1].selector.empty()) {
    const Arg distances =
        t.compute(Opcode::sad, is_signed(types.a) ? Type::s8 : Type::u8,
                  {t.read(1, Type::b32), t.read(2, Type::b32), accumulates ? t.read(3, Type::b32) : zero},
                  accumulates ? Modifiers{Modifier::v4, Modifier::add} : Modifiers{Modifier::v4});
    return t.write(0, distances, Type::b32);
  }

  // A selector names, from the highest lane down, lanes of a and then of b.
  const auto lane_of = [&](unsigned side, unsigned lane, Type type) {
    const std::string_view selector = sources[side].selector;
    if (!selector.empty() && selector.size() != lanes + 1) t.fail("a selector names one part for each lane");
    const unsigned part = selector.empty() ? side * lanes + lane : selector[lanes - lane] - '0';
    if (part >= 2 * lanes) t.fail("a selector names a part that there is not");
    return extract(t, t.read(sources[part / lanes].whole, Type::b32), {part % lanes * bits, bits}, type, 1);
  };
  Arg result = t.read(3, Type::b32);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (!target.selector.empty() && target.selector.find(static_cast<char>('0' + lane)) == std::string_view::npos)
      continue;
    Arg value = apply(t, operation, relation, lane_of(0, lane, types.a), lane_of(1, lane, types.b));
    if (saturates) value = saturate(t, value, bits, is_signed(types.result));
    result = accumulates ? t.add(result, value) : insert(t, value, result, {lane * bits, bits});
  }
  t.write(target.whole, result, Type::b32);
}

using enum Operation;

const Rules rules("Video", {
                               {"vadd", scalar<add>},
                               {"vsub", scalar<subtract>},
                               {"vabsdiff", scalar<distance>},
                               {"vmin", scalar<min>},
                               {"vmax", scalar<max>},
                               {"vshl", scalar<left>},
                               {"vshr", scalar<right>},
                               {"vset", scalar<compare>},
                               {"vmad", multiply_add},
                               {"vadd2", packed<add, 2>},
                               {"vsub2", packed<subtract, 2>},
                               {"vavrg2", packed<average, 2>},
                               {"vabsdiff2", packed<distance, 2>},
                               {"vmin2", packed<min, 2>},
                               {"vmax2", packed<max, 2>},
                               {"vset2", packed<compare, 2>},
                               {"vadd4", packed<add, 4>},
                               {"vsub4", packed<subtract, 4>},
                               {"vavrg4", packed<average, 4>},
                               {"vabsdiff4", packed<distance, 4>},
                               {"vmin4", packed<min, 4>},
                               {"vmax4", packed<max, 4>},
                               {"vset4", packed<compare, 4>},
                           });

}  // namespace
}  // namespace warpsim::isa::ptx
