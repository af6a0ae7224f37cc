// Moving what does not change in a loop to its preheader.
#include <algorithm>

#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

void hoist_from(Function& function, const Flow& flow, const Loop& loop) {
  const auto is_inside = [&](BlockId id) { return flow.contains(&loop, id); };
  bool may_have_left = false;  // Some earlier block has a way out of the loop.
  const auto hoist = [&](Node* node) {
    bool invariant = is_pure(*node) && !node->guarded() && !(may_have_left && may_fault(*node));
    node->each_use(
        [&](Value value) { invariant = invariant && !(function[value].computed && is_inside(function[value].block)); });
    if (!invariant) return false;
    function.blocks[loop.preheader].append(node);
    node->each_result([&](Value value) { function[value].block = loop.preheader; });
    return true;
  };
  for (const BlockId id : loop.blocks) {
    Block& block = function.blocks[id];
    if (flow.loop_of(id) == &loop && flow.dominates(id, loop.latch)) std::erase_if(block.nodes, hoist);
    may_have_left = may_have_left || !std::ranges::all_of(block.successors, is_inside);
  }
}

}  // namespace

void hoist_invariants(Function& function) {
  const Flow flow(function);
  for (auto loop = flow.loops().rbegin(); loop != flow.loops().rend(); ++loop) hoist_from(function, flow, *loop);
  function.index();
}

}  // namespace warpsim::isa::passes
