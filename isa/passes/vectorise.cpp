// Merging 32- and 64-bit accesses into wider ones. The alignment must be proved, which it can be for shared and
// local memory, whose variables have known places, but not for a pointer to global memory.
#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "isa/passes/builder.h"
#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

constexpr unsigned widest = 16;  // Bytes.
constexpr unsigned enough_zeros = std::countr_zero(widest);

// By value: how many of its low bits are known to be zero, up to `enough_zeros`.
class LowZeros {
 public:
  explicit LowZeros(const Function& function) : function_(function), zeros_(function.value_count(), enough_zeros) {
    for (changed_ = true; std::exchange(changed_, false);) {
      for (const Block& block : function.blocks) {
        for (const Phi& phi : block.phis) {
          for (const Value input : phi.inputs) lower(phi.result, of(input));
        }
        for (Node* node : block.nodes) {
          node->each_result([&](Value value) { lower(value, value == node->result()[0] ? of(*node) : 0); });
        }
      }
    }
  }

  [[nodiscard]] unsigned of(Value value) const {
    const ValueInfo& info = function_[value];
    if (info.computed) return zeros_[value];
    if (info.kind == Operand::Kind::immediate) return std::countr_zero(info.bits | widest);
    return value == stack_pointer ? std::countr_zero(stack_alignment) : 0;
  }

 private:
  [[nodiscard]] unsigned of(const Node& node) const {
    const bool fits = is_plain_integer(node) || (node.opcode == Opcode::mul && node.has(Modifier::wide));
    if (!fits || node.sources.size() != 2 || node.sources[0].invert || node.sources[1].invert) return 0;
    const unsigned a = of(node.sources[0][0]);
    const unsigned b = of(node.sources[1][0]);
    switch (node.opcode) {
      case Opcode::add:
      case Opcode::or_:
      case Opcode::xor_:
        return std::min(a, b);
      case Opcode::and_:
        return std::max(a, b);
      case Opcode::mul:
        return a + b;
      case Opcode::shl:
        return a + std::min<uint64_t>(number_in(function_, node.sources[1]).value_or(0), enough_zeros);
      default:
        return 0;
    }
  }

  void lower(Value value, unsigned zeros) {
    if (zeros >= zeros_[value]) return;
    zeros_[value] = static_cast<uint8_t>(zeros);
    changed_ = true;
  }

  const Function& function_;
  std::vector<uint8_t> zeros_;
  bool changed_ = false;
};

bool may_merge(const Node& node) {
  return (node.opcode == Opcode::ld || node.opcode == Opcode::st) && !node.guarded() && is_untyped(node.type()) &&
         (bits_of(node.type()) == 32 || bits_of(node.type()) == 64) &&
         (node.modifiers == Modifiers{Modifier::shared} || node.modifiers == Modifiers{Modifier::local});
}

class Vectoriser {
 public:
  explicit Vectoriser(Function& function) : function_(function), zeros_(function) {}

  void run(Block& block) {
    for (Node* node : block.nodes) {
      const Effect effect = effect_of(*node);
      if (effect < Effect::load || (node->has(Modifier::global) && effect != Effect::ordered)) continue;
      // Loads may pass loads. Stores may pass only stores from the same base, to other places.
      const bool continues = !run_.empty() && effect == effect_of(*run_[0]) &&
                             (effect == Effect::load || (may_merge(*node) && is_apart_from_run(*node)));
      if (!continues) merge_run();
      if (may_merge(*node)) run_.push_back(node);
    }
    merge_run();
    std::erase_if(block.nodes, [](const Node* node) { return node->block == no_block; });
  }

 private:
  static constexpr size_t longest_run_of_stores = 64;

  [[nodiscard]] int32_t offset_of(const Node& node) const {
    return static_cast<int32_t>(function_[node.sources[2][0]].bits);
  }
  static Arg& data_of(Node& node) { return node.opcode == Opcode::ld ? node.destinations[0] : node.sources[3]; }

  [[nodiscard]] bool is_apart_from_run(const Node& store) const {
    const auto is_apart = [&](const Node* other) {
      return other->sources[0] == store.sources[0] && other->modifiers == store.modifiers &&
             !may_overlap(function_, *other, store);
    };
    return run_.size() < longest_run_of_stores && std::ranges::all_of(run_, is_apart);
  }

  void merge_run() {
    for (const unsigned bytes : {widest, widest / 2}) {
      std::map<std::tuple<bool, Value, int32_t>, std::vector<Node*>> groups;
      for (Node* node : run_) {
        const bool aligned =
            1U << zeros_.of(node->sources[0][0]) >= bytes && offset_of(*node) % bytes_of(node->type()) == 0;
        if (node->block == no_block || bytes_of(node->type()) >= bytes || !aligned) continue;
        groups[{node->has(Modifier::shared), node->sources[0][0], offset_of(*node) & -bytes}].push_back(node);
      }
      for (const auto& [key, nodes] : groups) merge(nodes, std::get<2>(key), bytes);
    }
    run_.clear();
  }

  void merge(const std::vector<Node*>& nodes, int32_t offset, unsigned bytes) {
    std::vector<Value> words(bytes / 4, undefined);
    for (Node* node : nodes) {
      auto place = words.begin() + (offset_of(*node) - offset) / 4;
      for (const Value word : data_of(*node).words()) {
        if (std::exchange(*place++, word) != undefined) return;
      }
    }
    if (std::ranges::count(words, undefined) != 0) return;
    Node* kept = nodes[0]->opcode == Opcode::ld ? nodes.front() : nodes.back();
    for (Node* node : nodes) {
      if (node != kept) node->block = no_block;
    }
    data_of(*kept) = Arg(words);
    kept->types = {bit_type_of(size_t{8} * bytes)};
    kept->sources[2] = function_.immediate(offset);
  }

  Function& function_;
  const LowZeros zeros_;
  std::vector<Node*> run_;  // Accesses that may be reordered among themselves. One that is merged away has no block.
};

}  // namespace

void vectorise(Function& function) {
  Vectoriser vectoriser(function);
  for (Block& block : function.blocks) vectoriser.run(block);
  function.index();
}

}  // namespace warpsim::isa::passes
