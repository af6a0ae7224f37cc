// Guarding the loads whose values only a choice reads. HLSL evaluates both sides of ?: && and ||, so that in
// `i < n ? a[i] : 0` the load is out of bounds, though the shader never sees its value.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "isa/passes/builder.h"
#include "isa/passes/refine.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

constexpr size_t most_conditions = 8;

// Predicates, all of which hold wherever a value matters.
using Conditions = std::vector<Arg>;

// When a source decides the node's result, if that is not always.
std::optional<Arg> condition_for(const Node& node, size_t source) {
  if (node.opcode == Opcode::selp && source < 2) return node.sources[2].inverted(source == 1);
  const bool combines = node.type() == Type::pred && (node.opcode == Opcode::and_ || node.opcode == Opcode::or_);
  if (combines && source == 1) return node.sources[0].inverted(node.opcode == Opcode::or_);
  return std::nullopt;
}

// Walks a block from its end.
class Needs {
 public:
  explicit Needs(const Function& function) : function_(function) {}

  // When any of the node's results matters. Its readers in the block have all been noted.
  [[nodiscard]] Conditions of_results(Node& node) const {
    std::optional<Conditions> all;
    node.each_result([&](Value value) {
      if (!function_[value].computed || function_[value].uses == 0) return;
      const auto need = needs_.find(value);
      const bool all_seen = need != needs_.end() && need->second.uses == function_[value].uses;
      intersect(all, all_seen ? *need->second.conditions : Conditions{});
    });
    return all.value_or(Conditions{});
  }

  void note_sources(const Node& node, const Conditions& outer) {
    for (size_t source = 0; source < node.sources.size(); ++source) {
      Conditions conditions = outer;
      if (const auto own = condition_for(node, source); own && outer.size() < most_conditions)
        conditions.push_back(*own);
      for (const Value value : node.sources[source].words()) {
        Need& need = needs_[value];
        intersect(need.conditions, conditions);
        ++need.uses;
      }
    }
  }

 private:
  struct Need {
    std::optional<Conditions> conditions;
    uint32_t uses = 0;
  };

  static void intersect(std::optional<Conditions>& so_far, const Conditions& others) {
    if (!so_far) so_far = others;
    std::erase_if(*so_far, [&](const Arg& each) { return std::ranges::count(others, each) == 0; });
  }

  const Function& function_;
  std::unordered_map<Value, Need> needs_;
};

void guard_in_block(Function& function, Block& block) {
  Needs needs(function);
  Builder builder(function);
  std::unordered_set<Value> later;  // What is defined after the node, and so cannot guard it.
  std::vector<Node*> reversed;
  for (auto next = block.nodes.rbegin(); next != block.nodes.rend(); ++next) {
    Node& node = **next;
    node.each_result([&](Value value) { later.insert(value); });
    reversed.push_back(&node);
    const bool loads = node.opcode == Opcode::ld && (is_pure(node) ? may_fault(node) : effect_of(node) == Effect::load);
    if (node.guarded() || (!loads && !is_pure(node))) continue;
    Conditions conditions = needs.of_results(node);
    std::erase_if(conditions, [&](const Arg& each) { return later.contains(each[0]); });
    needs.note_sources(node, conditions);
    if (!loads) continue;

    builder.source = node.source;
    for (const Arg& each : conditions)
      node.guard = node.guarded() ? builder.compute(Opcode::and_, Type::pred, {node.guard, each}) : each;
    const std::vector<Node*> added = builder.take_nodes();
    reversed.insert(reversed.end(), added.rbegin(), added.rend());
  }
  block.nodes.assign(reversed.rbegin(), reversed.rend());
}

}  // namespace

void guard_chosen_loads(Function& function) {
  for (Block& block : function.blocks) guard_in_block(function, block);
  function.index();
}

}  // namespace warpsim::isa::passes
