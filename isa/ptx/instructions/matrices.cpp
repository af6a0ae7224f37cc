// Matrix instructions whose fragments are laid out as the machine's are.
#include "isa/ptx/instructions/matrices.h"
#include "isa/ptx/instructions/address.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

Arg checked_range(const Translator& t, std::span<const Value> words) {
  if (words.empty() || words.size() > Arg::max_width) t.fail("a fragment has the wrong number of registers");
  return Arg(words);
}

// A sparse product has two more operands: which elements of A are present, and which lanes say so.
void multiply(Translator& t) {
  const bool sparse = t.take_one_of({"sp", "sp::ordered_metadata"}).has_value();
  t.expect_operands(sparse ? 6 : 4);
  t.take("sync");
  t.take("aligned");
  const bool a_by_column = t.take_one_of({"row", "col"}) == 1;
  const bool b_by_row = t.take_one_of({"row", "col"}) == 0;
  const Modifiers modifiers = t.take_modifiers() | Modifiers{a_by_column ? Modifier::acol : Modifier::arow,
                                                             b_by_row ? Modifier::brow : Modifier::bcol};
  const std::vector<Value> a = read_fragment(t, 1, t.type(1));
  const std::vector<Value> b = read_fragment(t, 2, t.type(2));
  const Arg c = checked_range(t, read_fragment(t, 3, t.type(3)));
  const size_t width = t.elements(t.operand(0)).size() * words_of(register_type(t.type()));
  Node product{
      Opcode::mma, modifiers, t.types(), {t.function().fresh_words(checked_range(t, std::vector<Value>(width)).width)}};
  if (t.type() == Type::f64 && modifiers.has(Modifier::m16n8k16)) {  // Its fragments are too long to be operands.
    product.modifiers.remove(Modifier::m16n8k16);
    product.modifiers.add(Modifier::m16n8k8);
    emit_in_halves(t, product, a, b, c);
  } else {
    product.sources = {checked_range(t, a), checked_range(t, b), c};
    if (sparse) {
      product.modifiers.add(Modifier::sp);
      product.sources.insert(product.sources.end(), {t.read(4, Type::b32), t.number(t.read_literal(5))});
    }
    t.emit(product);
  }
  write_fragment(t, 0, product.result().words(), t.type());
}

void take_matrix_suffixes(Translator& t) {
  t.expect_operands(2);
  t.take("sync");
  t.take("aligned");
  if (!t.take("m8n8")) t.fail("sm_90 has only the shape .m8n8");
}

unsigned matrix_count(const Translator& t) { return t.has("x4") ? 4 : t.has("x2") ? 2 : 1; }

void load(Translator& t) {
  take_matrix_suffixes(t);
  const Address address = read_shared_address(t, 1, take_space(t));
  const Arg matrices = t.function().fresh_words(matrix_count(t));
  t.emit_as(Opcode::ldmatrix, {matrices}, address.followed_by(), address.space);
  write_fragment(t, 0, matrices.words(), Type::b32);
}

void store(Translator& t) {
  take_matrix_suffixes(t);
  const Address address = read_shared_address(t, 0, take_space(t));
  const Arg matrices = t.read_packed(t.operand(1), Type::b32, matrix_count(t));
  t.emit_as(Opcode::stmatrix, {}, address.followed_by({matrices}), address.space);
}

void transpose(Translator& t) {
  take_matrix_suffixes(t);
  const Arg result = t.fresh(Type::b32);
  t.emit_as(Opcode::movmatrix, {result}, {t.read(1, Type::b32)});
  t.write(0, result, Type::b32);
}

const Rules rules("Matrices", {
                                  {"mma", multiply},
                                  {"ldmatrix", load},
                                  {"stmatrix", store},
                                  {"movmatrix", transpose},
                              });

}  // namespace

void emit_in_halves(Translator& t, Node product, std::span<const Value> a, std::span<const Value> b, const Arg& c) {
  Node first = product;
  first.destinations = {t.function().fresh_words(product.result().width)};
  first.sources = {checked_range(t, a.first(a.size() / 2)), checked_range(t, b.first(b.size() / 2)), c};
  product.sources = {checked_range(t, a.last(a.size() / 2)), checked_range(t, b.last(b.size() / 2)), first.result()};
  t.emit(std::move(first));
  t.emit(std::move(product));
}

std::vector<Value> read_fragment(Translator& t, size_t operand, Type element) {
  std::vector<Value> words;
  for (const Expression& member : t.elements(t.operand(operand))) {
    const Arg value = t.read(member, register_type(element));
    words.insert(words.end(), value.words().begin(), value.words().end());
  }
  return words;
}

void write_fragment(Translator& t, size_t operand, std::span<const Value> words, Type element) {
  const std::vector<Expression> members = t.elements(t.operand(operand));
  const Type type = register_type(element);
  if (members.size() * words_of(type) != words.size()) t.fail("its result has the wrong number of registers");
  for (size_t index = 0; index < members.size(); ++index) {
    t.write(members[index], Arg(words.subspan(index * words_of(type), words_of(type))), type);
  }
}

}  // namespace warpsim::isa::ptx
