// Address folding.
#include <algorithm>
#include <cstdlib>

#include "isa/abi.h"
#include "isa/passes/passes.h"
#include "isa/passes/rewriter.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

constexpr int64_t offset_limit = 1 << 23;  // Offsets are signed, and have 24 bits.
constexpr int search_depth = 6;            // For where a generic address came from.
constexpr int search_steps = 32;           // For the constants in an address.

// The operation whose result starts with these words, cut down to their width. The low word of a sum, a product or a
// left shift depends only on the low words of its sources.
struct Step {
  Opcode opcode;
  Arg a;
  Arg b;
};

std::optional<Step> step_behind(const Rewriter& rewriter, const Arg& arg) {
  const Node* node = rewriter.function()[arg[0]].definition;
  if (node == nullptr || node->guarded() || node->sources.size() != 2 || node->result().width < arg.width ||
      !std::ranges::equal(node->result().words().first(arg.width), arg.words())) {
    return std::nullopt;
  }
  const bool widens = node->opcode == Opcode::mul && node->has(Modifier::wide) && arg.width == 1;
  const bool linear = node->opcode == Opcode::add || node->opcode == Opcode::shl || node->opcode == Opcode::mul;
  if (!widens && !(linear && is_plain_integer(*node))) return std::nullopt;
  const auto cut = [&](const Arg& source) {
    return source.with_words(Arg(source.words().first(std::min(source.width, arg.width))));
  };
  return Step{node->opcode, cut(node->sources[0]), cut(node->sources[1])};
}

// A value as the sum of a constant and the rest.
struct Sum {
  Arg rest;
  uint64_t constant = 0;
};

Sum separate_constant(Rewriter& rewriter, const Arg& arg, int& steps) {
  if (const auto number = rewriter.known(arg)) return {rewriter.number(0, arg.width), *number};
  const std::optional<Step> step = steps-- > 0 && arg.plain() ? step_behind(rewriter, arg) : std::nullopt;
  if (!step) return {arg};
  const std::optional<uint64_t> factor = rewriter.known(step->b);
  const Type type = Builder::signed_type(arg);
  if (step->opcode == Opcode::add) {
    const Sum a = separate_constant(rewriter, step->a, steps);
    if (factor && a.rest.plain()) return {a.rest, a.constant + *factor};
    const Sum b = separate_constant(rewriter, step->b, steps);
    if (a.constant == 0 && b.constant == 0) return {arg};
    return {rewriter.add(a.rest, b.rest), a.constant + b.constant};
  }
  if (!factor || (step->opcode == Opcode::shl && *factor >= 32)) return {arg};
  const Sum a = separate_constant(rewriter, step->a, steps);
  if (a.constant == 0) return {arg};
  const uint64_t scaled = step->opcode == Opcode::shl ? a.constant << *factor : a.constant * *factor;
  return {rewriter.compute(step->opcode, type, {a.rest, step->b}), scaled};
}

void fold_offset(Rewriter& rewriter, Arg& base, Arg& offset) {
  int steps = search_steps;
  const Sum sum = separate_constant(rewriter, base, steps);
  const ValueInfo place = rewriter.function()[offset[0]];
  const int64_t added = base.width == 1 ? static_cast<int32_t>(sum.constant) : static_cast<int64_t>(sum.constant);
  if (added == 0 || added >= offset_limit || added <= -offset_limit) return;
  const int64_t total = static_cast<int32_t>(place.bits) + added;
  const bool in_bank = place.kind == Operand::Kind::constant;
  if (in_bank ? total < 0 || total >= abi::bank_bytes : std::abs(total) >= offset_limit) return;
  base = sum.rest;
  offset = rewriter.function().fixed(place.kind, place.index, static_cast<uint32_t>(total));
}

// An address in shared or local memory, from the generic one that was made of it.
struct Origin {
  Modifier space;
  Arg address;
};

std::optional<Origin> origin_of(Rewriter& rewriter, const Arg& generic, int depth) {
  if (const Node* conversion = rewriter.producer(generic, Opcode::cvta)) {
    const bool windowed = !conversion->has(Modifier::to) && !conversion->has(Modifier::const_);
    if (windowed && generic.plain()) return Origin{*space_of(*conversion), conversion->sources[0][0]};
  }
  const Node* sum = depth > 0 && generic.plain() ? rewriter.integer_producer(generic, Opcode::add) : nullptr;
  for (size_t side = 0; side < 2 && sum != nullptr; ++side) {
    const Arg& other = sum->sources[1 - side];
    if (other.negate) continue;  // It may be the difference of two pointers.
    if (const auto origin = origin_of(rewriter, sum->sources[side], depth - 1)) {
      return Origin{origin->space, rewriter.add(origin->address, other[0])};
    }
  }
  return std::nullopt;
}

void fold_node(Rewriter& rewriter, Node& node) {
  if (node.opcode == Opcode::cvta && node.has(Modifier::to)) {
    const auto origin = origin_of(rewriter, node.sources[0], search_depth);
    if (origin && node.has(origin->space)) rewriter.replace(node, {origin->address[0], zero});
  }
  if (node.opcode == Opcode::cp_async) {
    fold_offset(rewriter, node.sources[0], node.sources[1]);
    fold_offset(rewriter, node.sources[2], node.sources[3]);
  }
  if (!has_address(node) || node.has(Modifier::pending)) return;
  if (!space_of(node)) {
    const auto origin = origin_of(rewriter, node.sources[0], search_depth);
    if (origin && (origin->space == Modifier::shared || node.opcode != Opcode::atom)) {
      node.modifiers.add(origin->space);
      node.sources[0] = origin->address;
    }
  }
  fold_offset(rewriter, node.sources[0], node.sources[2]);
}

}  // namespace

void fold_addresses(Function& function) { Rewriter::run(function, fold_node); }

}  // namespace warpsim::isa::passes
