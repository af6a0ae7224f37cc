// Warp-aggregated atomics.
#include <algorithm>

#include "isa/passes/builder.h"
#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

std::optional<Modifier> combiner_of(const Node& node) {
  if (node.opcode != Opcode::atom || node.guarded() || !is_integer(node.type()) || bits_of(node.type()) != 32 ||
      effect_of(node) == Effect::ordered) {
    return std::nullopt;
  }
  using enum Modifier;
  for (const Modifier combiner : {add, min, max, and_, or_, xor_}) {
    if (node.has(combiner)) return combiner;
  }
  return std::nullopt;
}

// The highest active lane acts for all. Each lane's result is as if they had gone in order, from the lowest.
void aggregate(Builder& builder, const Node& atomic, Modifier combiner, bool adds_the_same) {
  const Arg value = atomic.sources[3];
  const Arg active = builder.ballot();
  const Arg leader = builder.compute(Opcode::bfind, Type::u32, {active});
  const auto share_of = [&](const Arg& lanes) {
    return builder.compute(Opcode::mul, Type::s32, {builder.compute(Opcode::popc, Type::b32, {lanes}), value});
  };
  Node once = atomic;
  once.sources[3] =
      adds_the_same ? share_of(active) : builder.compute(Opcode::redux, atomic.type(), {value}, {combiner});
  once.guard = builder.compare(Modifier::eq, Type::u32, builder.special(Special::laneid), leader);
  if (atomic.result()[0] == zero) {
    builder.emit(once);
    return;
  }
  once.destinations = {builder.function().fresh()};
  builder.emit(once);
  const Arg old =
      builder.compute(Opcode::shfl, Type::b32, {once.result(), leader, builder.number(31)}, {Modifier::idx});
  const Arg below = builder.compute(Opcode::and_, Type::b32, {builder.special(Special::lanemask_lt), active});
  builder.copy(atomic.result(), builder.add(old, share_of(below)));
}

}  // namespace

void aggregate_atomics(Function& function) {
  const auto is_candidate = [](const Node* node) { return combiner_of(*node).has_value(); };
  const auto has_candidate = [&](const Block& block) { return std::ranges::any_of(block.nodes, is_candidate); };
  if (std::ranges::none_of(function.blocks, has_candidate)) return;

  const Divergence divergence(function);
  const auto varies = [&](const Arg& arg) {
    return std::ranges::any_of(arg.words(), [&](Value value) { return divergence.varies(value); });
  };
  Builder builder(function);
  for (Block& block : function.blocks) {
    std::vector<Node*> nodes;
    for (Node* node : block.nodes) {
      const std::optional<Modifier> combiner = combiner_of(*node);
      const bool adds_the_same = combiner == Modifier::add && !varies(node->sources[3]);
      if (!combiner || varies(node->sources[0]) || (!adds_the_same && node->result()[0] != zero)) {
        nodes.push_back(node);
        continue;
      }
      builder.source = node->source;
      aggregate(builder, *node, *combiner, adds_the_same);
      std::ranges::copy(builder.take_nodes(), std::back_inserter(nodes));
    }
    block.nodes = std::move(nodes);
  }
  function.index();
}

}  // namespace warpsim::isa::passes
