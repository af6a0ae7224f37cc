// The shape of a function's control flow: block order, dominators and loops.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// For a function that is not in SSA form. Drops dead and empty blocks, joins straight lines, gives each loop one
// preheader and one latch, and numbers the blocks so that only the edges that close a cycle go backwards.
void tidy_flow(Function& function);

struct Loop {
  static constexpr uint32_t none = 0xffffffff;

  BlockId preheader = 0;
  BlockId header = 0;
  BlockId latch = 0;
  uint32_t parent = none;
  uint32_t depth = 1;
  std::vector<BlockId> blocks;  // In order, those of inner loops included.
};

// Of a tidy function.
class Flow {
 public:
  explicit Flow(const Function& function);

  [[nodiscard]] BlockId dominator(BlockId block) const { return dominators_[block]; }
  [[nodiscard]] bool dominates(BlockId a, BlockId b) const {
    return entered_[a] <= entered_[b] && entered_[b] < entered_[a] + subtree_sizes_[a];
  }
  // The blocks, each straight after its dominator or that dominator's earlier subtrees.
  [[nodiscard]] std::vector<BlockId> dominator_order() const;

  [[nodiscard]] const std::vector<Loop>& loops() const { return loops_; }  // Outer loops first.
  [[nodiscard]] const Loop* loop_of(BlockId block) const {
    return innermost_[block] == Loop::none ? nullptr : &loops_[innermost_[block]];
  }
  // A null loop is the whole function.
  [[nodiscard]] bool contains(const Loop* loop, BlockId block) const;
  [[nodiscard]] unsigned depth(BlockId block) const { return loop_of(block) == nullptr ? 0 : loop_of(block)->depth; }
  // A guess at how often the block runs.
  [[nodiscard]] float frequency(BlockId block) const;
  // Whether some cycle has more than one way in, and so is not among the loops.
  [[nodiscard]] bool irreducible() const { return irreducible_; }

 private:
  void find_dominators(const Function& function);
  void find_loops(const Function& function);

  std::vector<BlockId> dominators_;
  std::vector<uint32_t> entered_;
  std::vector<uint32_t> subtree_sizes_;
  std::vector<Loop> loops_;
  std::vector<uint32_t> innermost_;
  bool irreducible_ = false;
};

}  // namespace warpsim::isa::passes
