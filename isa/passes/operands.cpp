// Where operands come from. An instruction has room for one that is not an ordinary register: an immediate or a
// uniform register. sm_90's code reads no constant directly, but loads it first.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "isa/passes/builder.h"
#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

using Kind = Operand::Kind;

enum class Slot : uint8_t {
  field,      // Part of the instruction, and left as it is.
  shared,     // Competes for the one place.
  uniform,    // A register of either kind.
  registers,  // Only an ordinary register.
};

Slot slot_of(const Function& function, const Node& node, size_t index) {
  const bool is_number = function[node.sources[index][0]].kind == Kind::immediate;
  if (function[node.sources[index][0]].predicate()) return Slot::field;
  if (has_address(node)) {
    if (index == 2) return Slot::field;
    return index < 2 && !node.has(Modifier::global) && space_of(node) ? Slot::uniform : Slot::registers;
  }
  switch (node.opcode) {
    case Opcode::lea:
    case Opcode::lop3:
      return index == 3 ? Slot::field : Slot::shared;
    case Opcode::bfe:
    case Opcode::bfi:
      return is_number ? Slot::field : Slot::shared;
    case Opcode::shfl:
      return index > 0 && is_number ? Slot::field : Slot::registers;
    case Opcode::match:
    case Opcode::redux:
      return index > 0 ? Slot::field : Slot::registers;
    case Opcode::cp_async:
      return index == 0 || index == 2 ? Slot::registers : Slot::field;
    case Opcode::tex:
    case Opcode::tld4:
    case Opcode::suld:
    case Opcode::sust:
    case Opcode::suatom:
      return index == 0 ? Slot::uniform : Slot::registers;
    case Opcode::mma:
      return index == 4 ? Slot::field : Slot::registers;
    case Opcode::movmatrix:
      return Slot::registers;
    case Opcode::call:
      return index < 2 && function[node.sources[index][0]].kind != Kind::label ? Slot::registers : Slot::field;
    case Opcode::brx:
      return index == 0 ? Slot::registers : Slot::field;
    default:
      return node.opcode < Opcode::p2r ? Slot::shared : Slot::field;
  }
}

bool is_nothing(const Arg& arg) {
  return std::ranges::all_of(arg.words(), [](Value value) { return value == zero || value == undefined; });
}

// An immediate has 32 bits, which for an f64 are its high word.
bool fits_as_immediate(const Function& function, const Node& node, const Arg& arg) {
  return number_in(function, Arg(arg.words())) && (arg.width == 1 || (arg[0] == zero && is_float(node.type())));
}

bool has_scalar_twin(const Function& function, const Node& node) {
  if (node.guarded()) return false;
  switch (node.opcode) {
    case Opcode::s2r: {
      const auto which = static_cast<Special>(function[node.sources[0][0]].index);
      return which >= Special::ctaid_x && which <= Special::ctaid_z;
    }
    case Opcode::ld:
      return node.has(Modifier::const_);
    case Opcode::lop3:
      return node.destinations.size() == 1;
    case Opcode::add:
    case Opcode::add3:
    case Opcode::mul:
    case Opcode::mad:
    case Opcode::lea:
    case Opcode::and_:
    case Opcode::or_:
    case Opcode::xor_:
    case Opcode::shl:
    case Opcode::shr:
    case Opcode::shf:
    case Opcode::szext:
    case Opcode::prmt:
    case Opcode::mov:
      return is_integer(node.type()) && bits_of(node.type()) == 32 && !node.has(Modifier::x24);
    default:
      return false;
  }
}

// Starts with every value that could be uniform, and takes away those that cannot stay so.
class UniformChooser {
 public:
  UniformChooser(Function& function, const Divergence& divergence)
      : function_(function), divergence_(divergence), uniform_(function.value_count()) {}

  void run() {
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      if (divergence_.converged(id)) propose(function_.blocks[id]);
    }
    for (changed_ = true; std::exchange(changed_, false);) {
      for (BlockId id = 0; id < function_.blocks.size(); ++id) check(id);
    }
    for (Value value = 0; value < uniform_.size(); ++value) {
      if (uniform_[value])
        function_[value].kind = function_[value].predicate() ? Kind::uniform_pred : Kind::uniform_reg;
    }
  }

 private:
  void propose(const Block& block) {
    const bool edges_converged =
        std::ranges::all_of(block.predecessors, [&](BlockId id) { return divergence_.converged(id); });
    for (const Phi& phi : block.phis) {
      uniform_[phi.result] = edges_converged && !divergence_.varies(phi.result) && !function_[phi.result].predicate();
    }
    for (Node* node : block.nodes) {
      if (has_scalar_twin(function_, *node))
        node->each_result([&](Value value) { uniform_[value] = function_[value].computed; });
    }
  }

  [[nodiscard]] bool suits_scalar(Value value) const {
    return function_[value].computed ? uniform_[value] : value != stack_pointer;
  }

  void demote(Value value) {
    if (!uniform_[value]) return;
    changed_ = true;
    uniform_[value] = false;
    if (Node* node = function_[value].definition) node->each_result([&](Value other) { uniform_[other] = false; });
  }

  void check(BlockId id) {
    for (const Phi& phi : function_.blocks[id].phis) {
      if (!std::ranges::all_of(phi.inputs, [&](Value input) { return suits_scalar(input); })) demote(phi.result);
      for (const Value input : phi.inputs) {
        if (!uniform_[phi.result] && function_[input].uses == 1) demote(input);
      }
    }
    for (Node* node : function_.blocks[id].nodes) {
      if (!node->destinations.empty() && uniform_[node->result()[0]]) {
        node->each_use([&](Value value) {
          if (!suits_scalar(value)) demote(node->result()[0]);
        });
      } else {
        check_vector_node(*node, divergence_.converged(id));
      }
    }
  }

  void check_vector_node(const Node& node, bool converged) {
    bool place_is_taken = false;
    for (size_t index = 0; index < node.sources.size(); ++index) {
      const Arg& arg = node.sources[index];
      place_is_taken |= slot_of(function_, node, index) == Slot::shared && !is_nothing(arg) &&
                        fits_as_immediate(function_, node, arg);
    }
    for (size_t index = 0; index < node.sources.size(); ++index) {
      const Arg& arg = node.sources[index];
      if (std::ranges::none_of(arg.words(), [&](Value value) { return uniform_[value]; })) continue;
      const Slot slot = slot_of(function_, node, index);
      // Putting a pair together may take a move, and only a whole warp may write a uniform register.
      const bool whole = std::ranges::all_of(arg.words(), [&](Value value) { return uniform_[value]; }) &&
                         (arg.width == 1 || converged || is_whole_result(function_, arg));
      if (whole && (slot == Slot::uniform || (slot == Slot::shared && !std::exchange(place_is_taken, true)))) continue;
      for (const Value value : arg.words()) demote(value);
    }
    for (const Value prior : node.priors) demote(prior);
  }

  Function& function_;
  const Divergence& divergence_;
  std::vector<bool> uniform_;
  bool changed_ = false;
};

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
      const Slot slot = slot_of(function(), node, index);
      if (slot == Slot::field || is_nothing(arg)) continue;
      if (slot == Slot::shared && function()[arg[0]].uniform() && !scalar) place_is_free = false;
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
      const Slot slot = slot_of(function(), node, *index);
      const bool has_place = slot == Slot::shared && std::exchange(place_is_free, false);
      if (has_place && fits_as_immediate(function(), node, arg)) continue;
      arg = arg.with_words(load(Arg(arg.words()), scalar || has_place || slot == Slot::uniform, scalar));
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
      if (site != block_ && (hoisted += fixed.width) > (uniform ? spare_uniform_registers : spare_registers_)) continue;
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

void choose_uniform(Function& function, const Divergence& divergence) {
  if (function.kernel) UniformChooser(function, divergence).run();
}

void legalise(Function& function, const Divergence& divergence, uint32_t budget) {
  const uint32_t needed = register_pressure(function);
  Legaliser(function, divergence, budget > needed ? (budget - needed) / 2 : 0).run();
  function.index();
}

}  // namespace warpsim::isa::passes
