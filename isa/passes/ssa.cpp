// SSA construction by dominance frontiers (Cytron and others), its reverse, and dead code removal.
#include "isa/passes/ssa.h"

#include <algorithm>
#include <utility>

#include "isa/passes/flow.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

class Renamer {
 public:
  explicit Renamer(Function& function) : function_(function), flow_(function), variables_(function.value_count()) {}

  void run() {
    find_variables();
    place_phis();
    rename();
  }

 private:
  struct Variable {
    BlockId last_written = no_block;
    bool rename = false;   // It is written twice, or read where its definition may not have run.
    bool crosses = false;  // Some block reads it before writing it.
    Value current = undefined;
  };

  void find_variables() {
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      for (Node* node : function_.blocks[id].nodes) {
        node->each_use([&](Value value) { note_read(value, id); });
        node->each_result([&](Value value) {
          if (!function_[value].computed) return;
          Variable& variable = variables_[value];
          variable.crosses |= node->guarded() && variable.last_written != id;
          variable.rename |= variable.last_written != no_block;
          if (std::exchange(variable.last_written, id) != id) writes_.emplace_back(value, id);
        });
      }
    }
  }

  void note_read(Value value, BlockId id) {
    Variable& variable = variables_[value];
    if (!function_[value].computed || variable.last_written == id) return;
    variable.crosses = true;
    variable.rename |= variable.last_written == no_block || !flow_.dominates(variable.last_written, id);
  }

  [[nodiscard]] std::vector<std::vector<BlockId>> dominance_frontiers() const {
    std::vector<std::vector<BlockId>> frontiers(function_.blocks.size());
    for (BlockId join = 1; join < function_.blocks.size(); ++join) {
      for (BlockId id : function_.blocks[join].predecessors) {
        for (; id != flow_.dominator(join); id = flow_.dominator(id)) {
          if (!frontiers[id].empty() && frontiers[id].back() == join) break;
          frontiers[id].push_back(join);
        }
      }
    }
    return frontiers;
  }

  void place_phis() {
    const auto frontiers = dominance_frontiers();
    std::erase_if(writes_, [&](auto write) { return !variables_[write.first].rename; });
    std::ranges::sort(writes_);
    std::vector<BlockId> pending;
    for (const auto& [value, written] : writes_) {
      if (variables_[value].crosses) pending.push_back(written);
      while (!pending.empty()) {
        const BlockId id = pending.back();
        pending.pop_back();
        for (const BlockId join : frontiers[id]) {
          Block& block = function_.blocks[join];
          if (!block.phis.empty() && block.phis.back().result == value) continue;
          block.phis.push_back({value, std::vector<Value>(block.predecessors.size(), value)});
          pending.push_back(join);
        }
      }
    }
  }

  void rename() {
    std::vector<std::pair<BlockId, size_t>> path;  // The block's dominators, and where their changes start in `undo_`.
    for (const BlockId id : flow_.dominator_order()) {
      while (!path.empty() && path.back().first != flow_.dominator(id)) {
        for (; undo_.size() > path.back().second; undo_.pop_back()) {
          variables_[undo_.back().first].current = undo_.back().second;
        }
        path.pop_back();
      }
      path.emplace_back(id, undo_.size());
      rename_block(id);
    }
  }

  void rename_block(BlockId id) {
    Block& block = function_.blocks[id];
    for (Phi& phi : block.phis) define(phi.result);
    for (Node* node : block.nodes) {
      if (node->guarded() && node->priors.empty()) keep_priors(*node);
      node->each_use([&](Value& value) { read(value); });
      node->each_result([&](Value& value) { define(value); });
    }
    for (const BlockId target : block.successors) {
      Block& next = function_.blocks[target];
      const auto edge = std::ranges::lower_bound(next.predecessors, id) - next.predecessors.begin();
      for (Phi& phi : next.phis) read(phi.inputs[edge]);
    }
  }

  void keep_priors(Node& node) {
    node.each_result([&](Value value) { node.priors.push_back(renamed(value) ? value : undefined); });
    if (std::ranges::count(node.priors, undefined) == std::ssize(node.priors)) node.priors.clear();
  }

  [[nodiscard]] bool renamed(Value value) const { return value < variables_.size() && variables_[value].rename; }

  void read(Value& value) const {
    if (!renamed(value)) return;
    const Value current = variables_[value].current;
    value = current == undefined && function_[value].predicate() ? truth : current;
  }

  void define(Value& value) {
    if (!renamed(value)) return;
    Variable& variable = variables_[value];
    undo_.emplace_back(value, variable.current);
    value = variable.current = function_.fresh(function_[value].kind);
  }

  Function& function_;
  const Flow flow_;
  std::vector<Variable> variables_;
  std::vector<std::pair<Value, BlockId>> writes_;
  std::vector<std::pair<Value, Value>> undo_;
};

bool has_effect(const Node& node) { return effect_of(node) >= Effect::store; }

std::vector<bool> find_needed(Function& function) {
  std::vector<const Phi*> phis(function.value_count());
  std::vector<Node*> definitions(function.value_count());
  std::vector<bool> needed(function.value_count());
  std::vector<Value> pending;
  const auto need = [&](Value value) {
    if (!needed[value] && function[value].computed) pending.push_back(value);
    needed[value] = function[value].computed;
  };
  for (Block& block : function.blocks) {
    for (const Phi& phi : block.phis) phis[phi.result] = &phi;
    for (Node* node : block.nodes) {
      node->each_result([&](Value value) { definitions[value] = node; });
      if (has_effect(*node)) node->each_use(need);
    }
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (phis[value] != nullptr) {
      std::ranges::for_each(phis[value]->inputs, need);
    } else {
      definitions[value]->each_use(need);
    }
  }
  return needed;
}

// An atomic whose result is not wanted is a reduction, and a texture fetch returns only the channels that are.
void drop_unwanted_results(Node& node, const std::vector<bool>& needed) {
  if (!node.priors.empty()) return;
  const auto unwanted = [&](const Arg& arg) {
    return std::ranges::none_of(arg.words(), [&](Value value) { return needed[value]; });
  };
  if (node.opcode == Opcode::atom || node.opcode == Opcode::tex || node.opcode == Opcode::tld4) {
    for (Arg& result : node.destinations) {
      if (unwanted(result)) std::ranges::fill(result.words(), zero);
    }
  } else if (!has_effect(node)) {
    while (node.destinations.size() > 1 && unwanted(node.destinations.back())) node.destinations.pop_back();
    const bool may_drop_first = node.opcode == Opcode::lop3 || node.opcode == Opcode::vote;
    if (may_drop_first && unwanted(node.result())) node.destinations[0] = zero;
  }
}

}  // namespace

void enter_ssa(Function& function) {
  tidy_flow(function);
  Renamer(function).run();
  remove_dead_code(function);
}

void leave_ssa(Function& function) {
  for (Block& block : function.blocks) {
    std::vector<Node*> arrivals;
    for (const Phi& phi : std::exchange(block.phis, {})) {
      const Value carrier = function.fresh(function[phi.result].kind);
      arrivals.push_back(function.make_copy(phi.result, carrier, block.nodes.front()->source));
      for (size_t edge = 0; edge < phi.inputs.size(); ++edge) {
        Block& from = function.blocks[block.predecessors[edge]];
        from.append(function.make_copy(carrier, phi.inputs[edge], from.end().source));
      }
    }
    block.nodes.insert(block.nodes.begin(), arrivals.begin(), arrivals.end());
  }
}

void remove_dead_code(Function& function) {
  const std::vector<bool> needed = find_needed(function);
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, [&](const Phi& phi) { return !needed[phi.result]; });
    std::erase_if(block.nodes, [&](Node* node) {
      bool wanted = has_effect(*node);
      node->each_result([&](Value value) { wanted = wanted || needed[value]; });
      if (wanted) drop_unwanted_results(*node, needed);
      return !wanted;
    });
  }
  function.index();
}

}  // namespace warpsim::isa::passes
