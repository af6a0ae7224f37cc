// Local variables: into registers where every access is to a known place, and otherwise into the frame.
#include <map>
#include <utility>

#include "isa/passes/refine.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

template <class Visit>
void each_access(Function& function, Visit visit) {
  for (Block& block : function.blocks) {
    for (Node* node : block.nodes) {
      if (node->local != no_local) visit(*node, function[node->sources[2][0]].bits);
    }
  }
}

}  // namespace

// A front end accesses each scalar of a local whole and alone, with an untyped load or store.
void promote_locals(Function& function) {
  std::vector<bool> in_memory(function.locals.size());
  each_access(function, [&](const Node& node, uint32_t offset) {
    if (node.sources[0] != Arg(stack_pointer) || offset >= function.locals[node.local].bytes)
      in_memory[node.local] = true;
  });

  std::map<std::pair<uint32_t, uint32_t>, Value> words;  // By local and offset.
  each_access(function, [&](Node& node, uint32_t offset) {
    if (in_memory[node.local]) return;
    const bool loads = node.opcode == Opcode::ld;
    const Arg data = loads ? node.result() : node.sources[3];
    Arg held = data;
    for (unsigned word = 0; word < held.width; ++word) {
      const auto [entry, added] = words.try_emplace({node.local, offset + 4 * word});
      if (added) entry->second = function.fresh();
      held.values[word] = entry->second;
    }
    node = *(loads ? function.make_copy(data, held, node.source) : function.make_copy(held, data, node.source));
  });
}

void place_locals(Function& function) {
  std::map<uint32_t, uint32_t> starts;
  each_access(function, [&](Node& node, uint32_t offset) {
    const Local& local = function.locals[node.local];
    const auto [start, added] = starts.try_emplace(std::exchange(node.local, no_local));
    if (added) start->second = function.add_to_frame(local.bytes, local.alignment);
    node.sources[2] = function.immediate(start->second + offset);
  });
  function.locals.clear();
}

}  // namespace warpsim::isa::passes
