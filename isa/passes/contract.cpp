// Fusing multiplies with adds. The choice changes results, so it follows ptxas, as its output shows:
//  - a product is fused only if every use of it can be, all in its own block, and then into each of them;
//  - of two products in one sum, one that has no other use goes first, and otherwise the left one;
//  - the two must agree about flushing to zero.
#include <algorithm>

#include "isa/passes/passes.h"
#include "isa/passes/ssa.h"

namespace warpsim::isa::passes {
namespace {

struct Use {
  Node* sum;
  size_t side;
};

const Node* product_at(const Function& function, const Use& use) {
  const Node& sum = *use.sum;
  if (sum.opcode != Opcode::add || !sum.contractible) return nullptr;
  const Arg& term = sum.sources[use.side];
  const Node* product = function[term[0]].definition;
  const bool fits = product != nullptr && product->opcode == Opcode::mul && product->contractible &&
                    product->block == sum.block && product->type() == sum.type() && !product->has(Modifier::sat) &&
                    product->has(Modifier::ftz) == sum.has(Modifier::ftz) && !term.absolute &&
                    std::ranges::equal(term.words(), product->result().words()) &&
                    sum.sources[1 - use.side][0] != term[0];
  return fits ? product : nullptr;
}

void fuse(const Use& use, const Node& product) {
  Node& sum = *use.sum;
  sum.sources = {product.sources[0].negated(sum.sources[use.side].negate), product.sources[1],
                 sum.sources[1 - use.side]};
  sum.opcode = Opcode::fma;
  sum.modifiers.add(Modifier::rn);
  sum.contractible = false;
}

void contract_block(Function& function, const Block& block, bool shared_products) {
  std::unordered_map<const Node*, std::vector<Use>> uses;
  std::vector<Use> in_order;
  for (Node* node : block.nodes) {
    for (const Use use : {Use{node, 0}, Use{node, 1}}) {
      const Node* product = product_at(function, use);
      if (product == nullptr) continue;
      uses[product].push_back(use);
      in_order.push_back(use);
    }
  }
  for (const Use& use : in_order) {
    const Node* product = product_at(function, use);
    if (product == nullptr) continue;
    const std::vector<Use>& all = uses[product];
    if (all.size() != function[product->result()[0]].uses || (all.size() > 1 && !shared_products)) continue;
    if (!std::ranges::all_of(all, [&](const Use& other) { return product_at(function, other) == product; })) continue;
    for (const Use& other : all) fuse(other, *product);
  }
}

}  // namespace

void contract(Function& function) {
  for (const Block& block : function.blocks) {
    contract_block(function, block, false);
    contract_block(function, block, true);
  }
  remove_dead_code(function);
}

}  // namespace warpsim::isa::passes
