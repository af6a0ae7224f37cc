// Divergence analysis.
#include "isa/passes/divergence.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <limits>
#include <utility>

#include "isa/passes/limits.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// Where only some of the paths meet, waiting pays if about this many instructions follow.
constexpr float worth_waiting_for = 24;

bool ends_thread(const Block& block) { return block.end().opcode == Opcode::exit; }

// Lanes that come by different ways to a collective must meet first, even in the last block.
bool ends_alone(const Block& block) {
  return ends_thread(block) && (block.predecessors.size() == 1 || std::ranges::none_of(block.nodes, is_collective));
}

bool differs_by_lane(const Function& function, const Node& node) {
  switch (node.opcode) {
    case Opcode::s2r: {
      const auto which = static_cast<Special>(function[node.sources[0][0]].index);
      return which <= Special::tid_z || which == Special::laneid || !is_pure(node) ||
             (which >= Special::lanemask_eq && which <= Special::lanemask_ge);
    }
    case Opcode::ld:
      return node.has(Modifier::local) || !space_of(node) || effect_of(node) == Effect::ordered;
    case Opcode::bar:
      return false;
    default:
      return !is_pure(node);
  }
}

// Whether lanes may come to wait here for lanes that are waiting at a join, which then goes on without them.
bool may_wait(const Function& function, const Node& node) {
  return node.opcode == Opcode::bar || node.opcode == Opcode::warpsync || node.opcode == Opcode::yield ||
         node.opcode == Opcode::nanosleep || (node.opcode == Opcode::call && function.below.splits);
}

// How much code each block dominates.
std::vector<float> dominated_work(const Function& function, const Flow& flow) {
  std::vector<float> work(function.blocks.size());
  for (auto id = static_cast<BlockId>(work.size() - 1); id > 0; --id) {
    for (const Node* node : function.blocks[id].nodes) {
      const bool needs_company = node->opcode == Opcode::call || is_collective(node);
      work[id] += flow.frequency(id) * (needs_company ? worth_waiting_for : 1);
    }
    work[flow.dominator(id)] += work[id];
  }
  return work;
}

}  // namespace

Divergence::Divergence(Function& function)
    : function_(function),
      flow_(function),
      joined_at_(function.blocks.size()),
      apart_(flow_.loops().size()),
      varies_(function.value_count()) {
  std::ranges::transform(function.blocks, std::back_inserter(ends_alone_), ends_alone);
  find_regions();
  choose_barriers();
  converged_.assign(function.blocks.size(), !flow_.irreducible());
  for (bool changed = true; changed; changed = mark_values()) {
    mark_splits();
    mark_converged();
  }
}

bool Divergence::leaves(const Region& region, BlockId target) const {
  if (target == region.join || ends_alone_[target]) return false;
  return target == region.head || !std::ranges::binary_search(region.blocks, target);
}

void Divergence::find_regions() {
  std::vector<BlockId> visited_for(function_.blocks.size(), no_block);
  std::vector<uint32_t> depths(function_.blocks.size());
  for (BlockId join = 1; join < function_.blocks.size(); ++join) {
    std::vector<BlockId> pending = function_.blocks[join].predecessors;
    const bool follows_loop = !flow_.contains(flow_.loop_of(pending[0]), join);
    if (pending.back() >= join || (pending.size() == 1 && !follows_loop) || function_.blocks[join].only_exits())
      continue;

    Region region{.head = flow_.dominator(join), .join = join};
    while (!flow_.contains(flow_.loop_of(region.head), join)) region.head = flow_.loop_of(region.head)->preheader;
    region.blocks = {region.head};
    visited_for[region.head] = join;
    while (!pending.empty()) {
      const BlockId id = pending.back();
      pending.pop_back();
      if (std::exchange(visited_for[id], join) == join) continue;
      check_nesting(++depths[id], "branches");
      region.blocks.push_back(id);
      pending.insert(pending.end(), function_.blocks[id].predecessors.begin(), function_.blocks[id].predecessors.end());
    }
    if (visited_for[join] == join) continue;  // It is on a cycle with several ways in.

    std::ranges::sort(region.blocks);
    for (const BlockId id : region.blocks) {
      const auto is_outside = [&](BlockId target) { return leaves(region, target); };
      if (std::ranges::any_of(function_.blocks[id].successors, is_outside)) region.leavers.push_back(id);
    }
    regions_.push_back(std::move(region));
  }
  std::ranges::stable_sort(regions_, std::greater{}, [&](const Region& region) { return flow_.depth(region.join); });
  for (const Region& region : regions_) joined_at_[region.join] = &region;
}

void Divergence::choose_barriers() {
  const std::vector<float> work = dominated_work(function_, flow_);
  const auto worthwhile = [&](const Region& region) {
    const auto stays_near = [&](BlockId target) {
      return leaves(region, target) && flow_.contains(flow_.loop_of(region.join), target);
    };
    const Block& join = function_.blocks[region.join];
    bool partial = join.predecessors.size() == 1 && ends_thread(join) &&
                   join.predecessors[0] != flow_.loop_of(join.predecessors[0])->latch;
    for (const BlockId id : region.leavers) {
      if (!function_.blocks[id].conditional()) return false;
      partial = partial || std::ranges::any_of(function_.blocks[id].successors, stays_near);
    }
    return !partial || work[region.join] >= worth_waiting_for * flow_.frequency(region.join);
  };

  // The barriers in use at the end of each block. The last one is kept for indirect calls.
  std::vector<uint32_t> taken(function_.blocks.size());
  for (auto region = regions_.rbegin(); region != regions_.rend(); ++region) {
    uint32_t overlapping = 0;
    for (const BlockId id : region->blocks) overlapping |= taken[id];
    const auto barrier = static_cast<uint32_t>(std::countr_one(overlapping));
    if (barrier + 1 >= convergence_barrier_count || !worthwhile(*region)) continue;
    region->barrier = barrier;
    for (const BlockId id : region->blocks) taken[id] |= 1U << barrier;
  }
}

bool Divergence::is_apart(const Loop* loop) const {
  return flow_.irreducible() || (loop != nullptr && apart_[loop - flow_.loops().data()]);
}

bool Divergence::mark_values() {
  bool changed = false;
  const auto mark = [&](Value value) {
    if (!function_[value].computed || varies_[value]) return;
    varies_[value] = true;
    changed = true;
  };
  for (BlockId id = 0; id < function_.blocks.size(); ++id) {
    const Region* region = joined_at_[id];
    const bool paths_differ = region != nullptr ? region->divergent : is_apart(flow_.loop_of(id));
    for (const Phi& phi : function_.blocks[id].phis) {
      if (paths_differ || std::ranges::any_of(phi.inputs, [&](Value input) { return varies(input); })) mark(phi.result);
    }
    for (Node* node : function_.blocks[id].nodes) {
      bool varying = differs_by_lane(function_, *node) || (!converged_[id] && !is_pure(*node));
      node->each_use([&](Value value) { varying = varying || varies_[value]; });
      if (varying) node->each_result(mark);
    }
  }
  return changed;
}

bool Divergence::splits(BlockId id) const {
  const Block& block = function_.blocks[id];
  const auto goes_on = [&](BlockId target) { return !function_.blocks[target].only_exits(); };
  const auto first = std::ranges::find_if(block.successors, goes_on);
  return first != block.successors.end() && std::any_of(first + 1, block.successors.end(), goes_on) &&
         varies(block.end().sources[0][0]);
}

void Divergence::mark_splits() {
  // By block: the loop depth at which the lanes that part there are together again.
  constexpr int unmended = -1;
  std::vector<int> mended(function_.blocks.size());
  for (BlockId id = 0; id < mended.size(); ++id) mended[id] = splits(id) ? unmended : std::numeric_limits<int>::max();

  for (Region& region : regions_) {
    region.divergent = std::ranges::any_of(region.blocks, [&](BlockId id) { return mended[id] == unmended; });
    if (!region.divergent || !region.barrier) continue;
    for (const BlockId id : region.blocks) {
      if (mended[id] == unmended) mended[id] = static_cast<int>(flow_.depth(region.join));
    }
    for (const BlockId id : region.leavers) mended[id] = unmended;
  }
  std::transform(flow_.loops().begin(), flow_.loops().end(), apart_.begin(), [&](const Loop& loop) {
    return std::ranges::any_of(loop.blocks, [&](BlockId id) { return mended[id] < static_cast<int>(loop.depth); });
  });
}

void Divergence::mark_converged() {
  const auto has = [&](BlockId id, auto test) { return std::ranges::any_of(function_.blocks[id].nodes, test); };
  const auto waits = [&](BlockId id) { return has(id, [&](const Node* node) { return may_wait(function_, *node); }); };
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      const Region* region = joined_at_[id];
      bool together = std::ranges::all_of(function_.blocks[id].predecessors,
                                          [&](BlockId from) { return converged_[from] && !splits(from); });
      if (region != nullptr && region->divergent && region->barrier) {
        together = converged_[region->head] && region->leavers.empty() &&
                   std::none_of(region->blocks.begin() + 1, region->blocks.end(), waits);
      }
      const auto may_split = [&](const Node* node) { return node->opcode == Opcode::call && function_.below.splits; };
      if (!converged_[id] || (together && !has(id, may_split))) continue;
      converged_[id] = false;
      changed = true;
    }
  }
}

}  // namespace warpsim::isa::passes
