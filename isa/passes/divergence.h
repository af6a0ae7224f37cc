// Which values differ between lanes, which branches may therefore split a warp, and where its lanes meet again.
#pragma once

#include <optional>
#include <vector>

#include "isa/passes/flow.h"

namespace warpsim::isa::passes {

// The blocks between a place where paths meet and the last place that they all passed through. Usually the join
// post-dominates the head. It need not: lanes that `break`, `continue` or return early leave, and the rest still meet.
struct Region {
  BlockId head = 0;
  BlockId join = 0;
  std::vector<BlockId> blocks;      // The head and those between, in order.
  std::vector<BlockId> leavers;     // Those of them with a way out that misses the join.
  std::optional<uint32_t> barrier;  // Set if lanes are to wait at the join. Regions that overlap have different ones.
  bool divergent = false;
};

// Of an indexed function in SSA form. It stays true of the blocks and the existing values while nodes are added.
class Divergence {
 public:
  explicit Divergence(Function& function);

  [[nodiscard]] bool varies(Value value) const { return value >= varies_.size() || varies_[value]; }
  // Whether all the lanes that entered the function together, and have not exited, run the block together.
  [[nodiscard]] bool converged(BlockId block) const { return converged_[block]; }
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  // Whether lanes that go from one of the region's blocks to `target` must say that they will not reach its join.
  [[nodiscard]] bool leaves(const Region& region, BlockId target) const;
  [[nodiscard]] const Flow& flow() const { return flow_; }

 private:
  void find_regions();
  void choose_barriers();
  bool mark_values();
  void mark_splits();
  void mark_converged();
  [[nodiscard]] bool splits(BlockId id) const;
  [[nodiscard]] bool is_apart(const Loop* loop) const;

  Function& function_;
  Flow flow_;
  std::vector<Region> regions_;           // Inner ones first.
  std::vector<const Region*> joined_at_;  // By block.
  std::vector<bool> apart_;               // By loop: lanes may leave it in different iterations.
  std::vector<bool> ends_alone_;          // By block: lanes run it as they come, and exit.
  std::vector<bool> varies_;
  std::vector<bool> converged_;
};

inline bool is_indirect_call(const Function& function, const Node& node) {
  return node.opcode == Opcode::call && function[node.sources[0][0]].kind != Operand::Kind::label;
}

}  // namespace warpsim::isa::passes
