// Loading constants and immediates into registers.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "isa/passes/builder.h"
#include "isa/passes/passes.h"
#include "isa/passes/places.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

using Kind = Operand::Kind;

class Legaliser : Builder {
 public:
  Legaliser(Function& function, const Divergence& divergence, uint32_t spare_registers)
      : Builder(function), divergence_(divergence), flow_(divergence.flow()), spare_registers_(spare_registers) {}

  void run() {
    bool reaches_global = false;
    bool reaches_shared = false;
    for (block_ = 0; block_ < function().blocks.size(); ++block_) {
      const std::vector<Node*> nodes = std::exchange(function().blocks[block_].nodes, {});
      wanted_.clear();
      for (Node* node : nodes) {
        node->each_use([&](Value value) {
          if (function()[value].kind == Kind::constant) wanted_.insert(value);
        });
      }
      for (Node* node : nodes) {
        source = node->source;
        legalise(*node);
        function().blocks[block_].nodes.push_back(node);
        reaches_global |= node->has(Modifier::global) || node->opcode == Opcode::cp_async;
        reaches_shared |= node->has(Modifier::shared);
      }
    }
    // The hardware's kernels load a descriptor for global memory, and work out where in a cluster their shared memory
    // is. Neither is needed here, but both take issue slots.
    std::vector<Node*>& entry = function().blocks[0].nodes;
    for (int slots = (reaches_global ? 1 : 0) + (reaches_shared ? 3 : 0); slots > 0 && function().kernel; --slots) {
      entry.insert(entry.begin(), function().make({.opcode = Opcode::nop, .source = entry[0]->source}));
    }
  }

 private:
  static constexpr uint32_t spare_uniform_registers = 40;

  void legalise(Node& node) {
    const bool scalar = !node.destinations.empty() && function()[node.result()[0]].uniform();
    bool place_is_free = true;
    std::vector<size_t> waiting;
    for (size_t index = 0; index < node.sources.size(); ++index) {
      const Arg& arg = node.sources[index];
      const Place place = place_of(function(), node, index);
      if (place == Place::field || is_nothing(arg)) continue;
      if (place == Place::contested && function()[arg[0]].uniform() && !scalar) place_is_free = false;
      const auto is_number = [&](Value value) { return function()[value].kind == Kind::immediate; };
      if ((is_fixed_operand(function(), arg) && arg[0] != stack_pointer) ||
          std::ranges::all_of(arg.words(), is_number)) {
        waiting.push_back(index);
      }
    }
    // The last immediate has first claim.
    std::ranges::stable_sort(waiting, {},
                             [&](size_t index) { return fits_as_immediate(function(), node, node.sources[index]); });
    for (auto index = waiting.rbegin(); index != waiting.rend(); ++index) {
      Arg& arg = node.sources[*index];
      const Place place = place_of(function(), node, *index);
      const bool has_place = place == Place::contested && std::exchange(place_is_free, false);
      if (has_place && fits_as_immediate(function(), node, arg)) continue;
      arg = arg.with_words(load(Arg(arg.words()), scalar || has_place || place == Place::uniform, scalar));
    }
  }

  // A constant goes in the preheader of the loop, while there are registers to spare. Anything else goes here.
  Arg load(const Arg& fixed, bool may_be_uniform, bool must_be_uniform) {
    const Loop* loop = flow_.loop_of(block_);
    const bool hoists =
        loop != nullptr && flow_.dominates(block_, loop->latch) && function()[fixed[0]].kind == Kind::constant;
    for (const BlockId site : {hoists ? loop->preheader : block_, block_}) {
      const bool uniform = may_be_uniform && function().kernel && divergence_.converged(site);
      if (must_be_uniform && !uniform) continue;
      if (const auto earlier = find(site, fixed, uniform)) return *earlier;
      if (const auto earlier = must_be_uniform ? std::nullopt : find(site, fixed, false)) return *earlier;
      uint32_t& hoisted = hoisted_[{site, uniform}];
      hoisted += site != block_ ? fixed.width : 0;
      if (site != block_ && hoisted > (uniform ? spare_uniform_registers : spare_registers_)) continue;
      write_load(site, widened(fixed), uniform);
      return *find(site, fixed, uniform);
    }
    return fixed;
  }

  [[nodiscard]] std::optional<Arg> find(BlockId site, const Arg& arg, bool uniform) const {
    const auto entry = loaded_.find({site, uniform, arg.width, arg.values});
    return entry != loaded_.end() ? std::optional(entry->second) : std::nullopt;
  }

  // A constant is loaded together with its neighbour if the block needs both.
  Arg widened(const Arg& fixed) {
    const ValueInfo info = function()[fixed[0]];
    if (info.kind != Kind::constant || fixed.width > 1) return fixed;
    const Arg pair = constant(info.index, info.bits & ~7U, 2);
    return wanted_.contains(pair[0]) && wanted_.contains(pair[1]) ? pair : fixed;
  }

  void write_load(BlockId site, const Arg& fixed, bool uniform) {
    const Arg result = function().fresh_words(fixed.width, uniform ? Kind::uniform_reg : Kind::reg);
    const ValueInfo info = function()[fixed[0]];
    const bool aligned = info.kind == Kind::constant && fixed.width == 2 && info.bits % 8 == 0;
    const unsigned step = aligned ? 2 : 1;
    for (unsigned word = 0; word < fixed.width; word += step) {
      const Arg part(result.words().subspan(word, step));
      if (info.kind == Kind::constant && !uniform) {
        emit({Opcode::ld, {Modifier::const_}, {bit_type(part)}, {part}, {zero, zero, fixed[word]}});
      } else {
        copy(part, Arg(fixed.words().subspan(word, step)));
      }
    }
    Block& block = function().blocks[site];
    for (Node* node : take_nodes()) block.nodes.insert(block.nodes.end() - (site == block_ ? 0 : 1), node);
    loaded_[{site, uniform, fixed.width, fixed.values}] = result;
    if (info.kind != Kind::constant) return;
    for (unsigned word = 0; word < fixed.width; ++word) loaded_[{site, uniform, 1, {fixed[word]}}] = result[word];
  }

  const Divergence& divergence_;
  const Flow& flow_;
  uint32_t spare_registers_;
  BlockId block_ = 0;
  std::set<Value> wanted_;  // The constants that the block reads.
  std::map<std::tuple<BlockId, bool, uint8_t, decltype(Arg::values)>, Arg> loaded_;
  std::map<std::pair<BlockId, bool>, uint32_t> hoisted_;
};

}  // namespace

void legalise(Function& function, const Divergence& divergence, uint32_t budget) {
  const uint32_t needed = register_pressure(function);
  Legaliser(function, divergence, budget > needed ? (budget - needed) / 2 : 0).run();
  function.index();
}

}  // namespace warpsim::isa::passes
