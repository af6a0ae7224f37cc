// The waits that come before shuffles, votes and the like.
#include <algorithm>

#include "isa/lanes.h"
#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

struct Site {
  BlockId block;
  Node* wait;
  Node* collective;
};

// Lanes on different paths may take part in one collective, each through its own copy of the instruction.
bool may_pair(const Flow& flow, const Site& a, const Site& b) {
  return a.collective->opcode == b.collective->opcode && a.collective->modifiers == b.collective->modifiers &&
         !flow.dominates(a.block, b.block) && !flow.dominates(b.block, a.block);
}

// Every copy has the same operands, so that one of them can be run for all the lanes.
void make_joint(Function& function, const Site& site) {
  Node& node = *site.collective;
  const bool has_verdict = node.opcode == Opcode::match ? node.has(Modifier::all) : node.opcode != Opcode::redux;
  node.destinations.resize(has_verdict ? 2 : 1, truth);
  for (Arg& result : node.destinations) {
    if (!function[result[0]].computed)
      result = function.fresh(result[0] == truth ? Operand::Kind::pred : Operand::Kind::reg);
  }
  node.joint_members = site.wait->sources[0][0];
  site.wait->block = no_block;
}

}  // namespace

void prepare_collectives(Function& function, const Divergence& divergence) {
  std::vector<Site> sites;
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    Node* wait = nullptr;
    for (Node* node : function.blocks[id].nodes) {
      if (is_collective(node) && wait != nullptr) sites.push_back({id, wait, node});
      if (!is_pure(*node)) wait = nullptr;
      if (node->opcode != Opcode::warpsync) continue;
      if (!function.kernel || !divergence.converged(id)) {
        if (node->free) wait = node;
      } else if (node->sources[0][0] != function.immediate(all_lanes)) {
        continue;  // The checker tests its mask.
      } else if (node->free) {
        node->block = no_block;
      } else {
        *node = {.opcode = Opcode::nop, .source = node->source};
        node->block = id;
      }
    }
  }

  std::vector<Site> kinds;  // One site of each kind from each block.
  for (const Site& site : sites) {
    const auto is_like = [&](const Site& other) {
      return other.block == site.block && other.collective->modifiers == site.collective->modifiers &&
             other.collective->opcode == site.collective->opcode;
    };
    if (std::ranges::none_of(kinds, is_like)) kinds.push_back(site);
  }
  for (const Site& site : sites) {
    const auto pairs = [&](const Site& other) { return may_pair(divergence.flow(), site, other); };
    if (std::ranges::any_of(kinds, pairs)) make_joint(function, site);
  }
  for (Block& block : function.blocks) std::erase_if(block.nodes, [](Node* node) { return node->block == no_block; });
  function.index();
}

}  // namespace warpsim::isa::passes
