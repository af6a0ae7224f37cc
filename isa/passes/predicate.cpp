// If-conversion.
#include <algorithm>
#include <utility>

#include "isa/passes/cost.h"
#include "isa/passes/passes.h"
#include "isa/passes/rewriter.h"
#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// The most instructions that ptxas guards rather than branch around, found by bisection.
constexpr unsigned longest_divergent_arm = 8;
constexpr unsigned longest_uniform_arm = 6;
constexpr unsigned longest_loading_arm = 20;  // If it loads from global memory.
constexpr unsigned longest_condition = 3;     // Before a second branch to the same place.

struct Conversion {
  BlockId head = 0;
  std::vector<std::pair<BlockId, Arg>> arms;  // With their guards.
  BlockId next = 0;
  bool chained = false;  // The one arm ends in a branch of its own, which may also go to `next`.
};

bool can_be_guarded(const Node* node) {
  const bool transfers = node->opcode == Opcode::call || node->opcode == Opcode::syscall || node->opcode == Opcode::brx;
  return !node->guarded() && !transfers && !has_slow_path(*node) && node->opcode != Opcode::warpsync &&
         node->opcode != Opcode::ret && (node->opcode != Opcode::atom || node->has(Modifier::shared));
}

class Planner {
 public:
  explicit Planner(Function& function) : function_(function), divergence_(function) {}

  [[nodiscard]] std::optional<Conversion> plan(BlockId head) const {
    const Block& block = function_.blocks[head];
    if (!block.conditional()) return std::nullopt;
    const Arg condition = block.end().sources[0];
    const unsigned limit = divergence_.varies(condition[0]) ? longest_divergent_arm : longest_uniform_arm;
    for (size_t side = 0; side < 2; ++side) {
      const BlockId arm = block.successors[side];
      const BlockId other = block.successors[1 - side];
      const Arg guard = condition.inverted(side == 1);
      const std::vector<BlockId>& after = function_.blocks[arm].successors;
      if (after == std::vector{other} && is_short(arm, limit)) return Conversion{head, {{arm, guard}}, other};
      if (after.size() == 1 && after == function_.blocks[other].successors && is_short(arm, limit - 1) &&
          is_short(other, limit - 1)) {
        return Conversion{head, {{arm, guard}, {other, guard.inverted()}}, after[0]};
      }
      if (function_.blocks[arm].conditional() && std::ranges::count(after, other) == 1 && is_short_condition(arm)) {
        return Conversion{head, {{arm, guard}}, other, true};
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_short(BlockId id, unsigned limit) const {
    const Block& arm = function_.blocks[id];
    const bool loads = std::ranges::any_of(arm.nodes, [](const Node* node) {
      return effect_of(*node) == Effect::load && !node->has(Modifier::shared) && !node->has(Modifier::local);
    });
    return arm.predecessors.size() == 1 && std::ranges::all_of(arm.nodes, can_be_guarded) &&
           count_issues(function_, arm) <= (loads ? longest_loading_arm : limit);
  }

  [[nodiscard]] bool is_short_condition(BlockId id) const {
    const Block& arm = function_.blocks[id];
    const auto is_harmless = [](const Node* node) { return is_pure(*node) && !may_fault(*node); };
    return is_short(id, longest_condition) && std::all_of(arm.nodes.begin(), arm.nodes.end() - 1, is_harmless);
  }

  Function& function_;
  Divergence divergence_;
};

// Out of SSA form, in which a copy at the end of an arm is for a phi after it.
void convert(Function& function, const Conversion& conversion) {
  Block& head = function.blocks[conversion.head];
  for (const auto& [id, guard] : conversion.arms) {
    const Block& arm = function.blocks[id];
    const bool overwritten = conversion.arms.size() == 2 && id == conversion.arms[0].first;
    for (Node* node : std::span(arm.nodes).first(arm.nodes.size() - 1)) {
      if (node->is_copy() ? !overwritten : !conversion.chained) node->guard = guard;
      head.append(node);
    }
  }
  if (!conversion.chained) {
    head.end().sources.clear();
    head.successors = {conversion.next};
    return;
  }
  const auto& [id, guard] = conversion.arms[0];
  const Block& arm = function.blocks[id];
  const size_t onward = arm.successors[0] == conversion.next ? 1 : 0;
  const Value both = function.fresh(Operand::Kind::pred);
  head.append(function.make({.opcode = Opcode::and_,
                             .types = {Type::pred},
                             .destinations = {both},
                             .sources = {guard, arm.end().sources[0].inverted(onward == 1)},
                             .source = arm.end().source}));
  head.end().sources = {Arg(both).inverted(onward == 1)};
  head.successors = arm.successors;
}

// A guarded copy of what was computed under the same guard needs no instruction, if the value that it replaces was
// ready by then. Any other is a selection.
void fold_guarded_copy(Rewriter& rewriter, Node& node) {
  if (node.opcode != Opcode::mov || !node.guarded() || node.result().width != 1 || !node.sources[0].plain()) return;
  const Value value = node.sources[0][0];
  const Value prior = node.priors.empty() ? undefined : node.priors[0];
  Node* inner = rewriter.function()[value].definition;
  bool folds = prior == undefined || prior == value;
  if (!folds && inner != nullptr && inner->guard == node.guard && inner->block == node.block &&
      rewriter.comes_before(prior, value)) {
    std::vector<Value> results;
    inner->each_result([&](Value result) { results.push_back(result); });
    inner->priors.resize(results.size(), undefined);
    Value& slot = inner->priors[std::ranges::find(results, value) - results.begin()];
    folds = slot == undefined;
    if (folds) slot = prior;
  }
  if (!folds && node.type() == Type::pred) return;
  const Arg guard = std::exchange(node.guard, truth);
  node.priors.clear();
  if (!folds) rewriter.replace(node, rewriter.select(guard, value, prior));
}

// p ? f(x) : x is f, guarded.
void fold_selection(Rewriter& rewriter, Node& node) {
  for (size_t side = 0; side < 2 && node.opcode == Opcode::selp && !node.guarded(); ++side) {
    const Arg chosen = node.sources[side];
    const Value kept = node.sources[1 - side][0];
    const Node* inner = rewriter.function()[chosen[0]].definition;
    if (inner == nullptr || !is_pure(*inner) || inner->guarded() || inner->destinations != std::vector{chosen} ||
        !rewriter.dies_in(chosen, node) || !rewriter.function()[kept].computed ||
        std::ranges::none_of(inner->sources, [&](const Arg& source) { return source[0] == kept; })) {
      continue;
    }
    Node guarded = *inner;
    guarded.destinations = node.destinations;
    guarded.guard = node.sources[2].inverted(side == 1);
    guarded.priors = {kept};
    guarded.block = node.block;
    node = std::move(guarded);
  }
}

// One round converts branches that do not touch one another.
bool convert_round(Function& function) {
  std::vector<Conversion> conversions;
  std::vector<bool> taken(function.blocks.size());
  const Planner planner(function);
  for (auto head = static_cast<BlockId>(function.blocks.size()); head-- > 0;) {
    const std::optional<Conversion> conversion = planner.plan(head);
    if (!conversion || std::ranges::any_of(conversion->arms, [&](const auto& arm) { return taken[arm.first]; }))
      continue;
    taken[head] = true;
    conversions.push_back(*conversion);
  }
  if (conversions.empty()) return false;
  leave_ssa(function);
  for (const Conversion& conversion : conversions) convert(function, conversion);
  enter_ssa(function);
  Rewriter::run(function, fold_guarded_copy);
  return std::ranges::any_of(conversions, &Conversion::chained);
}

}  // namespace

void predicate_branches(Function& function) {
  constexpr int most_rounds = 4;
  for (int round = 0; round < most_rounds && convert_round(function); ++round) combine(function);
  Rewriter::run(function, fold_selection);
}

}  // namespace warpsim::isa::passes
