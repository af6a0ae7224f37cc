// 64-bit integer arithmetic on 32-bit words. Division and the like stay whole, and are given a cost.
#include "isa/passes/passes.h"
#include "isa/passes/rewriter.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

Arg funnel(Rewriter& rewriter, Modifier direction, Value low, Value high, uint64_t n) {
  return rewriter.compute(Opcode::shf, Type::b32, {low, high, rewriter.number(n)}, {direction, Modifier::clamp});
}

// The word that `arg` is the extension of.
std::optional<Value> narrow_form(const Rewriter& rewriter, const Arg& arg, bool is_signed) {
  if (const auto number = rewriter.known(arg)) {
    const bool fits = is_signed ? static_cast<int64_t>(*number) == static_cast<int32_t>(*number) : *number >> 32 == 0;
    return fits ? std::optional(arg[0]) : std::nullopt;
  }
  const Node* sign = rewriter.integer_producer(arg[1], Opcode::shr);
  const bool fits = is_signed ? sign != nullptr && sign->type() == Type::s32 && sign->sources[0] == arg[0] &&
                                    rewriter.known(sign->sources[1]) == 31
                              : arg[1] == zero;
  return fits ? std::optional(arg[0]) : std::nullopt;
}

// a * b + c.
Arg multiply(Rewriter& rewriter, const Arg& a, const Arg& b, const Arg& c) {
  for (const Type type : {Type::u32, Type::s32}) {
    const auto x = narrow_form(rewriter, a, is_signed(type));
    const auto y = narrow_form(rewriter, b, is_signed(type));
    if (x && y) return rewriter.compute(Opcode::mad, type, {*x, *y, c}, {Modifier::wide});
  }
  const Arg low = rewriter.compute(Opcode::mad, Type::u32, {a[0], b[0], c}, {Modifier::wide});
  const Arg across = rewriter.mad(a[0], b[1], rewriter.compute(Opcode::mul, Type::s32, {a[1], b[0]}));
  return {low[0], rewriter.add(across, low[1])[0]};
}

// The shift by 1 to 63 places that `arg` is the result of.
struct Shift {
  Arg value;
  uint64_t places;
};

std::optional<Shift> shift_behind(const Rewriter& rewriter, const Arg& arg, Opcode direction) {
  const Node* shift = arg.plain() ? rewriter.integer_producer(arg, direction) : nullptr;
  const uint64_t places = shift != nullptr ? rewriter.known(shift->sources[1]).value_or(0) : 0;
  if (places == 0 || places > 63 || (direction == Opcode::shr && is_signed(shift->type()))) return std::nullopt;
  return Shift{shift->sources[0], places};
}

// The sums that one or two instructions do together with the operation before them.
void fuse_sum(Rewriter& rewriter, Node& node, const Arg& term, const Arg& other) {
  if (!term.plain() || !other.plain()) return;
  const auto left = shift_behind(rewriter, term, Opcode::shl);
  const auto right = shift_behind(rewriter, other, Opcode::shr);
  const Node* product = rewriter.producer(term, Opcode::mul);
  if (left && right && left->value == right->value && left->places + right->places == 64) {
    const Value low = left->value[left->places < 32 ? 0 : 1];
    const Value high = left->value[left->places < 32 ? 1 : 0];
    rewriter.replace(node, {funnel(rewriter, Modifier::l, high, low, left->places % 32)[0],
                            funnel(rewriter, Modifier::l, low, high, left->places % 32)[0]});
  } else if (product != nullptr && product->has(Modifier::wide)) {
    rewriter.replace(node, rewriter.compute(Opcode::mad, product->type(),
                                            {product->sources[0], product->sources[1], other}, {Modifier::wide}));
  } else if (product != nullptr && is_plain_integer(*product) && rewriter.dies_in(term, node)) {
    rewriter.replace(node, multiply(rewriter, product->sources[0], product->sources[1], other));
  } else if (left && left->places < 32 && rewriter.dies_in(term, node)) {
    const Arg result = rewriter.function().fresh_words(2);
    const Value carry = rewriter.function().fresh(Operand::Kind::pred);
    const Arg places = rewriter.number(left->places);
    const bool extends_sign = narrow_form(rewriter, left->value, true).has_value();
    rewriter.emit({Opcode::lea, {}, {Type::u32}, {result[0], carry}, {left->value[0], other[0], zero, places}});
    rewriter.emit({Opcode::lea,
                   {Modifier::hi},
                   {extends_sign ? Type::s32 : Type::u32},
                   {result[1]},
                   {left->value[0], other[1], extends_sign ? zero : left->value[1], places, carry}});
    rewriter.replace(node, result);
  }
}

bool is_wide(const Node& node) { return is_plain_integer(node) && bits_of(node.type()) == 64; }

void fuse_node(Rewriter& rewriter, Node& node) {
  for (size_t side = 0; side < 2 && node.opcode == Opcode::add && is_wide(node); ++side) {
    fuse_sum(rewriter, node, Arg(node.sources[side]), Arg(node.sources[1 - side]));
  }
  if (node.opcode != Opcode::add || !is_wide(node)) return;
  for (size_t side = 0; side < 2 && node.sources.size() == 2; ++side) {
    const Arg term = node.sources[side];
    const Node* inner = rewriter.integer_producer(term, Opcode::add);
    if (inner == nullptr || inner->sources.size() != 2 || !term.plain() || !rewriter.dies_in(term, node)) continue;
    if (inner->sources[0].plain() || inner->sources[1].plain() || node.sources[1 - side].plain()) {
      node.sources = {inner->sources[0], inner->sources[1], node.sources[1 - side]};
    }
  }
}

// Of two or three terms. The high word of a negated term is its complement.
Arg add_words(Rewriter& rewriter, const std::vector<Arg>& terms) {
  const Arg result = rewriter.function().fresh_words(2);
  Node low{Opcode::add3, {}, {Type::u32}, {result[0]}, {zero, zero, zero}};
  Node high{Opcode::add3, {}, {Type::u32}, {result[1]}, {zero, zero, zero}};
  for (size_t index = 0; index < terms.size(); ++index) {
    low.sources[index] = Arg(terms[index][0]).negated(terms[index].negate);
    high.sources[index] = Arg(terms[index][1]).inverted(terms[index].negate);
    if (index == 0) continue;
    low.destinations.emplace_back(rewriter.function().fresh(Operand::Kind::pred));
    high.sources.push_back(low.destinations.back());
  }
  rewriter.emit(std::move(low));
  rewriter.emit(std::move(high));
  return result;
}

Arg shift_words(Rewriter& rewriter, const Node& node, uint64_t places) {
  const Arg a = node.sources[0];
  const bool sign = is_signed(node.type());
  const auto n = static_cast<unsigned>(std::min<uint64_t>(places, 64));
  if (node.opcode == Opcode::shl) {
    if (n >= 32) return {zero, rewriter.shift_left(a[0], n - 32)[0]};
    return {rewriter.shift_left(a[0], n)[0], funnel(rewriter, Modifier::l, a[0], a[1], n)[0]};
  }
  if (n >= 32)
    return {rewriter.shift_right(a[1], n - 32, sign)[0], sign ? rewriter.shift_right(a[1], 31, true)[0] : zero};
  return {funnel(rewriter, Modifier::r, a[0], a[1], n)[0], rewriter.shift_right(a[1], n, sign)[0]};
}

void compare_words(Rewriter& rewriter, Node& node) {
  const Arg a = node.sources[0];
  const Arg b = node.sources[1];
  const Arg low = rewriter.compare(relation_of(node), Type::u32, a[0], b[0]);
  if (node.sources.size() == 2) node.modifiers.add(Modifier::and_);
  node.sources = {a[1], b[1], node.sources.size() > 2 ? node.sources[2] : truth, low};
  node.modifiers.add(Modifier::ex);
  node.types = {is_signed(node.type()) ? Type::s32 : Type::u32};
}

void split_node(Rewriter& rewriter, Node& node) {
  if (node.opcode == Opcode::setp && is_integer(node.type()) && bits_of(node.type()) == 64)
    compare_words(rewriter, node);
  if (!is_wide(node)) return;
  if (node.opcode == Opcode::add) {
    rewriter.replace(node, add_words(rewriter, node.sources));
  } else if (node.opcode == Opcode::mul) {
    rewriter.replace(node, multiply(rewriter, node.sources[0], node.sources[1], rewriter.number(0, 2)));
  } else if (node.opcode == Opcode::shl || node.opcode == Opcode::shr) {
    if (const auto places = rewriter.known(node.sources[1]))
      rewriter.replace(node, shift_words(rewriter, node, *places));
  } else if (node.opcode == Opcode::min || node.opcode == Opcode::max) {
    const Arg a = node.sources[0];
    const Arg b = node.sources[1];
    const Modifier relation = node.opcode == Opcode::min ? Modifier::lt : Modifier::gt;
    rewriter.replace(node, rewriter.select(rewriter.compare(relation, node.type(), a, b), a, b));
  }
}

}  // namespace

void split_wide(Function& function) {
  Rewriter::run(function, fuse_node);  // Which leaves some additions with three terms.
  Rewriter::run(function, split_node);
}

}  // namespace warpsim::isa::passes
