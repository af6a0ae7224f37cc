// Tidying control flow, and finding its dominators and loops.
#include "isa/passes/flow.h"

#include <algorithm>
#include <utility>

#include "isa/passes/limits.h"

namespace warpsim::isa::passes {
namespace {

bool only_jumps(const Block& block) {
  return block.nodes.size() == 1 && block.end().opcode == Opcode::bra && block.successors.size() == 1;
}

// Where a jump to the block ends up. The empty blocks on the way then go straight there too.
BlockId past_empty_blocks(std::vector<Block>& blocks, BlockId target) {
  std::vector<BlockId> skipped;
  // The bound ends a cycle of empty blocks.
  while (skipped.size() < blocks.size() && only_jumps(blocks[target]) && blocks[target].successors[0] != target) {
    skipped.push_back(std::exchange(target, blocks[target].successors[0]));
    blocks[target].take_hints(blocks[skipped.back()]);
  }
  for (const BlockId id : skipped) blocks[id].successors[0] = target;
  return target;
}

void skip_empty_blocks(Function& function) {
  for (Block& block : function.blocks) {
    for (BlockId& target : block.successors) target = past_empty_blocks(function.blocks, target);
  }
}

void fold_branches(Function& function) {
  for (Block& block : function.blocks) {
    if (block.nodes.empty() || !block.conditional()) continue;
    const Arg condition = block.end().sources[0];
    if (condition[0] != truth && block.successors[0] != block.successors[1]) continue;
    block.successors = {block.successors[condition.invert ? 1 : 0]};
    block.end().sources.clear();
  }
}

// Depth first, with a branch's fall-through last, which puts it first in the reversed order.
std::vector<BlockId> postorder(const Function& function) {
  std::vector<BlockId> order;
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<BlockId, size_t>> path{{0, 0}};
  seen[0] = true;
  while (!path.empty()) {
    const auto [block, next] = path.back();
    const std::vector<BlockId>& successors = function.blocks[block].successors;
    if (next == successors.size()) {
      order.push_back(block);
      path.pop_back();
      continue;
    }
    ++path.back().second;
    if (!seen[successors[next]]) path.emplace_back(successors[next], 0);
    seen[successors[next]] = true;
  }
  return order;
}

void renumber(Function& function) {
  const std::vector<BlockId> order = postorder(function);
  std::vector<BlockId> numbers(function.blocks.size());
  std::vector<Block> blocks;
  blocks.reserve(order.size());
  for (auto old = order.rbegin(); old != order.rend(); ++old) {
    numbers[*old] = static_cast<BlockId>(blocks.size());
    blocks.push_back(std::move(function.blocks[*old]));
    blocks.back().predecessors.clear();
  }
  for (BlockId id = 0; id < blocks.size(); ++id) {
    for (BlockId& target : blocks[id].successors) {
      target = numbers[target];
      std::vector<BlockId>& predecessors = blocks[target].predecessors;
      if (predecessors.empty() || predecessors.back() != id) predecessors.push_back(id);
    }
  }
  function.blocks = std::move(blocks);
}

void join_straight_lines(Function& function) {
  for (Block& block : function.blocks) {
    while (block.successors.size() == 1 && block.end().opcode == Opcode::bra) {
      Block& next = function.blocks[block.successors[0]];
      if (next.only_exits()) {
        block.end() = next.end();
        block.successors.clear();
      } else if (next.predecessors.size() == 1) {
        block.nodes.pop_back();
        block.nodes.insert(block.nodes.end(), next.nodes.begin(), next.nodes.end());
        block.successors = std::exchange(next.successors, {});
      } else {
        break;
      }
    }
  }
}

// Sends the edges from `sources` to `target` through one new block.
void funnel(Function& function, const std::vector<BlockId>& sources, BlockId target) {
  const BlockId added = function.add_block();
  const SourceLine source = function.blocks[sources.back()].end().source;
  function.blocks[added].nodes = {function.make({.opcode = Opcode::bra, .source = source})};
  function.blocks[added].successors = {target};
  for (const BlockId id : sources) std::ranges::replace(function.blocks[id].successors, target, added);
}

void shape_loops(Function& function) {
  const Flow flow(function);
  for (const Loop& loop : flow.loops()) {
    for (const BlockId id : loop.blocks) {
      // The fall-through stays in the loop where it can, so that the loop's blocks are adjacent.
      Block& block = function.blocks[id];
      if (flow.loop_of(id) != &loop || !block.conditional() || block.successors[0] <= id) continue;
      if (flow.contains(&loop, block.successors[0]) && !flow.contains(&loop, block.successors[1])) {
        std::swap(block.successors[0], block.successors[1]);
        block.end().sources[0] = block.end().sources[0].inverted();
      }
    }
  }
  for (const Loop& loop : flow.loops()) {
    std::vector<BlockId> entries;
    std::vector<BlockId> latches;
    for (const BlockId id : function.blocks[loop.header].predecessors) {
      (flow.contains(&loop, id) ? latches : entries).push_back(id);
    }
    if (entries.size() > 1 || function.blocks[entries[0]].successors.size() > 1) funnel(function, entries, loop.header);
    if (latches.size() > 1) funnel(function, latches, loop.header);
  }
}

}  // namespace

void tidy_flow(Function& function) {
  skip_empty_blocks(function);
  fold_branches(function);
  renumber(function);
  join_straight_lines(function);
  renumber(function);
  shape_loops(function);
  renumber(function);
}

Flow::Flow(const Function& function) {
  find_dominators(function);
  find_loops(function);
}

// Cooper, Harvey and Kennedy's iteration, which relies on the order of the blocks.
void Flow::find_dominators(const Function& function) {
  const auto count = static_cast<BlockId>(function.blocks.size());
  dominators_.assign(count, no_block);
  dominators_[0] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId id = 1; id < count; ++id) {
      BlockId common = no_block;
      // From the last, so that a long chain of branches to one place is climbed only once.
      const std::vector<BlockId>& predecessors = function.blocks[id].predecessors;
      for (size_t edge = predecessors.size(); edge-- > 0;) {
        BlockId other = predecessors[edge];
        if (dominators_[other] == no_block) continue;
        if (common == no_block) common = other;
        while (common != other) {
          BlockId& later = common > other ? common : other;
          later = dominators_[later];
        }
      }
      changed |= std::exchange(dominators_[id], common) != common;
    }
  }

  subtree_sizes_.assign(count, 1);
  for (BlockId id = count - 1; id > 0; --id) subtree_sizes_[dominators_[id]] += subtree_sizes_[id];
  entered_.assign(count, 0);
  std::vector<uint32_t> next_child(count, 1);
  for (BlockId id = 1; id < count; ++id) {
    entered_[id] = next_child[dominators_[id]];
    next_child[dominators_[id]] += subtree_sizes_[id];
    next_child[id] = entered_[id] + 1;
  }
}

void Flow::find_loops(const Function& function) {
  innermost_.assign(function.blocks.size(), Loop::none);
  for (BlockId header = 0; header < function.blocks.size(); ++header) {
    Loop loop{.header = header, .parent = innermost_[header], .depth = depth(header) + 1, .blocks = {header}};
    std::vector<BlockId> pending;
    for (const BlockId id : function.blocks[header].predecessors) {
      const bool closes = dominates(header, id);
      (closes ? loop.latch : loop.preheader) = id;
      if (closes) pending.push_back(id);
      irreducible_ |= !closes && id > header;
    }
    if (pending.empty()) continue;
    check_nesting(loop.depth, "loops");

    const auto number = static_cast<uint32_t>(loops_.size());
    innermost_[header] = number;
    while (!pending.empty()) {
      const BlockId id = pending.back();
      pending.pop_back();
      if (std::exchange(innermost_[id], number) == number) continue;
      loop.blocks.push_back(id);
      pending.insert(pending.end(), function.blocks[id].predecessors.begin(), function.blocks[id].predecessors.end());
    }
    std::ranges::sort(loop.blocks);
    loops_.push_back(std::move(loop));
  }
}

std::vector<BlockId> Flow::dominator_order() const {
  std::vector<BlockId> order(entered_.size());
  for (BlockId id = 0; id < order.size(); ++id) order[entered_[id]] = id;
  return order;
}

bool Flow::contains(const Loop* loop, BlockId block) const {
  return loop == nullptr || std::ranges::binary_search(loop->blocks, block);
}

float Flow::frequency(BlockId block) const { return static_cast<float>(1U << (3 * std::min(depth(block), 8U))); }

}  // namespace warpsim::isa::passes
