// Sharing loads, along paths with no join and no store that may reach them.
#include <algorithm>

#include "isa/passes/refine.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {

void share_loads(Function& function) {
  constexpr size_t most_remembered = 64;
  std::vector<std::vector<const Node*>> at_end(function.blocks.size());
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    Block& block = function.blocks[id];
    std::vector<const Node*>& known = at_end[id];
    if (block.predecessors.size() == 1) known = at_end[block.predecessors[0]];
    std::vector<Node*> nodes;
    for (Node* node : block.nodes) {
      const Effect effect = node->opcode == Opcode::bra ? Effect::none : effect_of(*node);
      if (effect == Effect::ordered) known.clear();
      if (effect == Effect::store)
        std::erase_if(known, [&](const Node* load) { return may_overlap(function, *load, *node); });
      nodes.push_back(node);
      if (effect != Effect::load || node->opcode != Opcode::ld || node->guarded()) continue;

      const auto earlier = std::ranges::find_if(known, [&](const Node* load) {
        return load->sources == node->sources && load->types == node->types && load->modifiers == node->modifiers;
      });
      if (earlier == known.end()) {
        if (known.size() == most_remembered) known.erase(known.begin());
        known.push_back(node);
        continue;
      }
      nodes.pop_back();
      for (unsigned word = 0; word < node->result().width; ++word) {
        nodes.push_back(function.make_copy(node->result()[word], (*earlier)->result()[word], node->source));
      }
    }
    block.nodes = std::move(nodes);
  }
  function.index();
}

}  // namespace warpsim::isa::passes
