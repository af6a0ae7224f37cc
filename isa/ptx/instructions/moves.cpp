// Moves, conversions, comparisons and selections.
#include "isa/passes/traits.h"
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

void move(Translator& t) {
  t.expect_operands(2);
  const Type type = t.type();
  if (const std::optional<size_t> vector = t.take_one_of({"v2", "v4"})) {
    const size_t count = 2U << *vector;
    return t.write_packed(t.operand(0), t.read_packed(t.operand(1), type, count), type, count);
  }
  const size_t to = t.elements(t.operand(0)).size();
  const size_t from = t.elements(t.operand(1)).size();
  const auto member = [&](size_t count) {
    if ((count != 2 && count != 4) || bits_of(type) < 8 * count) t.fail("the vector does not fit the type");
    return passes::bit_type_of(bits_of(type) / count);
  };
  const Arg value =
      from > 1 ? t.read_packed(t.operand(1), member(from), from) : t.read(t.elements(t.operand(1))[0], type);
  if (to > 1) return t.write_packed(t.operand(0), value, member(to), to);
  t.write(t.elements(t.operand(0))[0], value, type);
}

void convert(Translator& t) {
  const Type to = t.type(0);
  const Type from = t.type(1);
  const bool packs = t.has("pack");
  if (is_integer(to) && is_integer(from) && !packs && !t.has("sat")) {
    t.expect_operands(2);
    const Arg value = t.read(1, from);
    const bool narrows = bits_of(to) <= bits_of(from);
    return t.write(0,
                   narrows ? Arg(value.words().first(words_of(to)))
                           : t.extend(value, bits_of(from), is_signed(from), words_of(to)),
                   to);
  }
  const bool takes_two = packs || (is_pair(to) && !is_pair(from));
  t.expect_operands(takes_two ? 3 : 2, packs ? 4 : 0);
  std::vector<Arg> sources;
  for (size_t index = 1; index < t.operand_count(); ++index) sources.push_back(t.read(index, from));
  const Type written = packs ? Type::b32 : to;
  const Arg result = t.fresh(written);
  t.emit_as(Opcode::cvt, {result}, std::move(sources));
  t.write(0, result, written);
}

// Unsigned comparisons have names of their own.
Modifiers take_unsigned_relation(Translator& t) {
  constexpr std::array relations{Modifier::lt, Modifier::le, Modifier::gt, Modifier::ge};
  const std::optional<size_t> relation = t.take_one_of({"lo", "ls", "hi", "hs"});
  return relation ? Modifiers{relations[*relation]} : Modifiers{};
}

std::vector<Arg> comparands(Translator& t, Type type) {
  t.expect_operands(t.has("and") || t.has("or") || t.has("xor") ? 4 : 3);
  std::vector<Arg> sources{t.read(1, type), t.read(2, type)};
  if (t.operand_count() == 4) sources.push_back(t.read(3, Type::pred));
  return sources;
}

void set_predicate(Translator& t) {
  std::vector<Arg> results{t.fresh(Type::pred)};
  if (t.operand(0).kind == Expression::Kind::pair) results.push_back(t.fresh(Type::pred));
  const std::vector<Arg> sources = comparands(t, t.type());
  t.emit_as(Opcode::setp, results, sources, take_unsigned_relation(t));
  t.write_pair(0, results.front(), Type::pred, results.back());
}

void set(Translator& t) {
  const Arg result = t.fresh(t.type());
  const std::vector<Arg> sources = comparands(t, t.type(1));
  t.emit_as(Opcode::set, {result}, sources, take_unsigned_relation(t));
  t.write(0, result, t.type());
}

void select(Translator& t) {
  t.expect_operands(4);
  t.write(0, t.select(t.read(3, Type::pred), t.read(1, t.type()), t.read(2, t.type())), t.type());
}

void select_by_sign(Translator& t) {
  t.expect_operands(4);
  Modifiers relation = t.take_modifiers();
  relation.add(Modifier::ge);
  const Arg first = t.compute(Opcode::setp, t.type(1), {t.read(3, t.type(1)), zero}, relation);
  t.write(0, t.select(first, t.read(1, t.type()), t.read(2, t.type())), t.type());
}

void test_class(Translator& t) {
  t.expect_operands(2);
  const Arg result = t.fresh(Type::pred);
  t.emit_as(Opcode::testp, {result}, {t.read(1, t.type())});
  t.write(0, result, Type::pred);
}

const Rules rules("Moves and comparisons", {
                                               {"mov", move},
                                               {"cvt", convert},
                                               {"setp", set_predicate},
                                               {"set", set},
                                               {"selp", select},
                                               {"slct", select_by_sign},
                                               {"testp", test_class},
                                           });

}  // namespace
}  // namespace warpsim::isa::ptx
