// The instructions that bring a warp's lanes together again, and those that let lanes wait for one another.
#include <algorithm>

#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

bool polls(const Function& function, const Node& node) {
  if (node.opcode == Opcode::call) return function.below.polls;
  if (node.destinations.empty() || node.result()[0] == zero) return false;
  return node.opcode == Opcode::atom || node.opcode == Opcode::mbarrier ||
         (node.opcode == Opcode::ld && (effect_of(node) == Effect::ordered || node.has(Modifier::cg)));
}

// Whether what the loop polls may decide a branch in it. Debug code passes such a value through a generic store.
bool may_spin(Function& function, const Loop& loop) {
  std::vector<bool> polled;
  const auto is_polled = [&](Value value) { return value < polled.size() && polled[value]; };
  const auto mark = [&](Value value) {
    polled.resize(function.value_count());
    polled[value] = function[value].computed;
  };
  for (int round = 0; round < 2; ++round) {
    for (const BlockId id : loop.blocks) {
      for (const Phi& phi : function.blocks[id].phis) {
        if (std::ranges::any_of(phi.inputs, is_polled)) mark(phi.result);
      }
      for (Node* node : function.blocks[id].nodes) {
        bool depends = false;
        node->each_use([&](Value value) { depends = depends || is_polled(value); });
        if (depends && (node->opcode == Opcode::bra || (node->opcode == Opcode::st && !space_of(*node)))) return true;
        if (depends || polls(function, *node)) node->each_result(mark);
      }
    }
  }
  return false;
}

class BarrierPlacer {
 public:
  BarrierPlacer(Function& function, const Divergence& divergence)
      : function_(function), divergence_(divergence), open_in_(function.blocks.size()) {
    for (const Region& region : divergence.regions()) {
      if (region.divergent && region.barrier) own_ = std::max(own_, *region.barrier + 1);
    }
    // Its own barriers follow those of its callees if there is room. If not, they are saved around each call.
    saves_ = function.below.recursive || function.below.barriers + own_ >= convergence_barrier_count;
    first_ = saves_ ? 0 : function.below.barriers;
    used_ = std::max(function.below.barriers, first_ + own_);
  }

  uint32_t run() {
    for (const Region& region : divergence_.regions()) {
      if (region.divergent && region.barrier) place(region);
    }
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      std::vector<Node*> nodes;
      for (Node* node : function_.blocks[id].nodes) {
        if (node->opcode == Opcode::call) {
          wrap_call(*node, open_in_[id], nodes);
        } else {
          nodes.push_back(node);
        }
      }
      function_.blocks[id].nodes = std::move(nodes);
    }
    return used_;
  }

 private:
  struct Meeting {
    Value barrier;
    Node* start;
    Node* end;
  };

  // The bssy and its bsync carry the same number, by which the bssy's label is found later.
  Meeting make_meeting(uint32_t index, SourceLine start, SourceLine end) {
    const Value barrier = function_.fixed(Operand::Kind::barrier, first_ + index);
    const Value tag = function_.immediate(meetings_++);
    return {barrier,
            function_.make({.opcode = Opcode::bssy, .destinations = {barrier}, .sources = {tag}, .source = start}),
            function_.make({.opcode = Opcode::bsync, .sources = {barrier, tag}, .source = end})};
  }

  void place(const Region& region) {
    Block& head = function_.blocks[region.head];
    Block& join = function_.blocks[region.join];
    const Meeting meeting = make_meeting(*region.barrier, head.end().source, join.nodes.front()->source);
    head.append(meeting.start);
    join.nodes.insert(join.nodes.begin(), meeting.end);
    for (const BlockId id : region.blocks) {
      if (id != region.head) open_in_[id].push_back(meeting.barrier);
    }
    for (const BlockId id : region.leavers) {
      Block& block = function_.blocks[id];
      const Arg leaving = block.end().sources[0].inverted(!divergence_.leaves(region, block.successors[0]));
      block.append(function_.make(
          {.opcode = Opcode::break_, .sources = {meeting.barrier}, .guard = leaving, .source = block.end().source}));
    }
  }

  void wrap_call(Node& call, std::vector<Value> open, std::vector<Node*>& nodes) {
    std::optional<Meeting> meeting;
    if (is_indirect_call(function_, call)) {
      meeting = make_meeting(own_, call.source, call.source);
      used_ = std::max(used_, first_ + own_ + 1);
      nodes.push_back(meeting->start);
      open.push_back(meeting->barrier);
    }
    std::vector<Node*> restores;
    for (const Value barrier : saves_ ? open : std::vector<Value>{}) {
      const Value saved = function_.fresh();
      nodes.push_back(function_.make_copy(saved, barrier, call.source));
      restores.push_back(function_.make_copy(barrier, saved, call.source));
    }
    nodes.push_back(&call);
    nodes.insert(nodes.end(), restores.begin(), restores.end());
    if (meeting) nodes.push_back(meeting->end);
  }

  Function& function_;
  const Divergence& divergence_;
  std::vector<std::vector<Value>> open_in_;  // By block: the barriers at which its lanes are expected.
  uint32_t own_ = 0;
  uint32_t first_ = 0;
  uint32_t used_ = 0;
  uint32_t meetings_ = 0;
  bool saves_ = false;
};

}  // namespace

bool add_yields(Function& function) {
  const bool any = std::ranges::any_of(function.blocks, [&](const Block& block) {
    return std::ranges::any_of(block.nodes, [&](const Node* node) { return polls(function, *node); });
  });
  if (!any) return false;
  const Flow flow(function);
  for (const Loop& loop : flow.loops()) {
    if (!may_spin(function, loop)) continue;
    std::vector<Node*>& nodes = function.blocks[loop.header].nodes;
    nodes.insert(nodes.begin(), function.make({.opcode = Opcode::yield, .source = nodes.front()->source}));
  }
  function.index();
  return true;
}

uint32_t place_barriers(Function& function, const Divergence& divergence) {
  const uint32_t used = BarrierPlacer(function, divergence).run();
  function.index();
  return used;
}

}  // namespace warpsim::isa::passes
