// Writing out a shader's loops whole, where their rounds can be counted.
#include <algorithm>
#include <map>

#include "isa/passes/builder.h"
#include "isa/passes/evaluate.h"
#include "isa/passes/flow.h"
#include "isa/passes/refine.h"
#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// The most nodes that all of a loop's rounds may have: as a rule; if it indexes a local array, which could then be kept
// in registers; and if the source asks for it.
constexpr size_t usual_budget = 400;
constexpr size_t budget_for_arrays = 2'000;
constexpr size_t budget_if_asked = 10'000;
constexpr size_t function_budget = 40'000;

// Follows the values that a loop works out from constants alone, round by round.
class Rehearsal {
 public:
  Rehearsal(const Function& function, const Loop& loop) : function_(function), header_(function.blocks[loop.header]) {
    advance(0);
  }

  void next_round() { advance(1); }

  [[nodiscard]] std::optional<bool> holds(const Arg& condition) const {
    const Node* test = function_[condition[0]].definition;
    if (test == nullptr || test->opcode != Opcode::setp || test->result() != condition[0]) return std::nullopt;
    const auto a = value_of(test->sources[0]);
    const auto b = value_of(test->sources[1]);
    const std::optional<bool> verdict = a && b ? decide(*test, *a, *b) : std::nullopt;
    return verdict ? std::optional(*verdict != condition.invert) : std::nullopt;
  }

 private:
  // The header's first edge is from the preheader, and its second from the latch.
  void advance(size_t edge) {
    std::map<Value, uint32_t> next;
    for (const Phi& phi : header_.phis) {
      if (const auto value = value_of(phi.inputs[edge])) next[phi.result] = *value;
    }
    phis_ = std::move(next);
  }

  [[nodiscard]] std::optional<uint32_t> value_of(const Arg& arg, int depth = 5) const {
    if (arg.width != 1) return std::nullopt;
    if (const auto number = number_in(function_, arg)) return *number;
    if (!arg.plain() || depth == 0) return std::nullopt;
    if (const auto phi = phis_.find(arg[0]); phi != phis_.end()) return phi->second;
    const Node* node = function_[arg[0]].definition;
    if (node == nullptr || !is_plain_integer(*node) || node->sources.size() != 2) return std::nullopt;
    const auto a = value_of(node->sources[0], depth - 1);
    const auto b = a ? value_of(node->sources[1], depth - 1) : std::nullopt;
    return a && b ? evaluate(*node, *a, *b) : std::nullopt;
  }

  const Function& function_;
  const Block& header_;
  std::map<Value, uint32_t> phis_;
};

// How often the header runs, at most, if that is known and is within `limit`.
std::optional<size_t> count_rounds(const Function& function, const Flow& flow, const Loop& loop, size_t limit) {
  for (const BlockId id : {loop.header, loop.latch}) {
    const Block& block = function.blocks[id];
    const auto stays = [&](size_t side) { return flow.contains(&loop, block.successors[side]); };
    if (!block.conditional() || stays(0) == stays(1)) continue;
    Rehearsal rehearsal(function, loop);
    for (size_t rounds = 1; rounds <= limit; ++rounds, rehearsal.next_round()) {
      const std::optional<bool> repeats = rehearsal.holds(block.end().sources[0].inverted(stays(1)));
      if (!repeats) break;
      if (!*repeats) return rounds;
    }
  }
  return std::nullopt;
}

size_t size_of(const Function& function, const Loop& loop) {
  size_t size = 0;
  for (const BlockId id : loop.blocks) size += function.blocks[id].nodes.size() + function.blocks[id].phis.size();
  return size;
}

size_t budget_of(const Function& function, const Flow& flow, const Loop& loop) {
  const Block& header = function.blocks[loop.header];
  if (header.no_unroll || header.unroll) return header.no_unroll ? 0 : budget_if_asked;
  const auto indexes_array = [&](BlockId id) {
    return std::ranges::any_of(function.blocks[id].nodes, [&](const Node* node) {
      if (node->local == no_local) return false;
      const ValueInfo& address = function[node->sources[0][0]];
      return address.computed && flow.contains(&loop, address.block);
    });
  };
  if (std::ranges::any_of(loop.blocks, indexes_array)) return budget_for_arrays;
  return usual_budget;
}

// Puts a copy of the loop's blocks before it, for each round. The loop itself is then never reached.
void peel(Function& function, const Loop& loop, size_t rounds) {
  BlockId before = loop.preheader;
  for (size_t round = 0; round < rounds; ++round) {
    const auto first = static_cast<BlockId>(function.blocks.size());
    const auto copy_of = [&](BlockId id) {
      const auto found = std::ranges::lower_bound(loop.blocks, id);
      return found != loop.blocks.end() && *found == id ? first + static_cast<BlockId>(found - loop.blocks.begin())
                                                        : id;
    };
    for (const BlockId id : loop.blocks) {
      Block block = function.blocks[id];
      for (Node*& node : block.nodes) node = function.make(*node);
      for (BlockId& target : block.successors) target = target == loop.header ? target : copy_of(target);
      if (id == loop.header) block.unroll = false;
      function.blocks.push_back(std::move(block));
    }
    std::ranges::replace(function.blocks[before].successors, loop.header, first);
    before = copy_of(loop.latch);
  }
}

}  // namespace

bool peel_counted_loops(Function& function) {
  const Flow flow(function);
  if (flow.irreducible()) return false;
  size_t total = 0;
  for (const Block& block : function.blocks) total += block.nodes.size();

  std::vector<std::pair<const Loop*, size_t>> chosen;
  std::vector<bool> holds_chosen(flow.loops().size());  // Such a loop waits until its size is known.
  for (size_t number = flow.loops().size(); number-- > 0;) {
    const Loop& loop = flow.loops()[number];
    const size_t size = size_of(function, loop);
    const size_t budget = std::min(budget_of(function, flow, loop), function_budget - std::min(total, function_budget));
    // The last round is often only the test.
    const size_t limit = holds_chosen[number] || budget < size ? 0 : budget / size + 1;
    const std::optional<size_t> rounds = count_rounds(function, flow, loop, limit);
    if (rounds) chosen.emplace_back(&loop, *rounds);
    total += size * rounds.value_or(0);
    if (loop.parent != Loop::none && (rounds || holds_chosen[number])) holds_chosen[loop.parent] = true;
  }
  if (chosen.empty()) return false;

  leave_ssa(function);
  for (const auto& [loop, rounds] : chosen) peel(function, *loop, rounds);
  enter_ssa(function);
  return true;
}

}  // namespace warpsim::isa::passes
