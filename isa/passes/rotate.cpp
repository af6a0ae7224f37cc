// Turning loops that test before each round, as a shader's source has them, into loops that test after it.
#include <algorithm>

#include "isa/passes/flow.h"
#include "isa/passes/refine.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {

void rotate_loops(Function& function) {
  constexpr ptrdiff_t longest_test = 40;  // The most nodes that are worth a second copy.
  const Flow flow(function);
  for (const Loop& loop : flow.loops()) {
    const Block& header = function.blocks[loop.header];
    Block& latch = function.blocks[loop.latch];
    if (!header.conditional() || latch.successors.size() != 1) continue;
    if (std::ranges::count(header.nodes, false, &Node::is_copy) > longest_test) continue;
    const auto stays = [&](BlockId target) { return flow.contains(&loop, target); };
    // Lanes must meet at one copy of a barrier or a collective.
    const auto may_be_copied = [&](const Node* node) {
      return node == &header.end() || is_pure(*node) || effect_of(*node) == Effect::load;
    };
    if (std::ranges::count_if(header.successors, stays) != 1 || !std::ranges::all_of(header.nodes, may_be_copied))
      continue;
    latch.nodes.pop_back();
    for (const Node* node : header.nodes) latch.nodes.push_back(function.make(*node));
    latch.successors = header.successors;
    function.blocks[*std::ranges::find_if(header.successors, stays)].take_hints(header);
  }
}

}  // namespace warpsim::isa::passes
