// Choosing what runs on the uniform datapath.
#include <algorithm>
#include <utility>

#include "isa/passes/passes.h"
#include "isa/passes/places.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

using Kind = Operand::Kind;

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
      place_is_taken |= place_of(function_, node, index) == Place::contested && !is_nothing(arg) &&
                        fits_as_immediate(function_, node, arg);
    }
    for (size_t index = 0; index < node.sources.size(); ++index) {
      const Arg& arg = node.sources[index];
      if (std::ranges::none_of(arg.words(), [&](Value value) { return uniform_[value]; })) continue;
      const Place place = place_of(function_, node, index);
      // Putting a pair together may take a move, and only a whole warp may write a uniform register.
      const bool whole = std::ranges::all_of(arg.words(), [&](Value value) { return uniform_[value]; }) &&
                         (arg.width == 1 || converged || is_whole_result(function_, arg));
      if (whole && (place == Place::uniform || (place == Place::contested && !std::exchange(place_is_taken, true))))
        continue;
      for (const Value value : arg.words()) demote(value);
    }
    for (const Value prior : node.priors) demote(prior);
  }

  Function& function_;
  const Divergence& divergence_;
  std::vector<bool> uniform_;
  bool changed_ = false;
};

}  // namespace

void choose_uniform(Function& function, const Divergence& divergence) {
  if (function.kernel) UniformChooser(function, divergence).run();
}

}  // namespace warpsim::isa::passes
