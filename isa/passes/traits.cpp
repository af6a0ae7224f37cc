// Classifying operations.
#include "isa/passes/traits.h"

#include <algorithm>
#include <bit>

namespace warpsim::isa::passes {

Effect effect_of(const Node& node) {
  const bool synchronises = node.modifiers.has_any({Modifier::acquire, Modifier::release, Modifier::volatile_});
  if (node.joint_members != undefined) return Effect::ordered;
  switch (node.opcode) {
    case Opcode::s2r:
      return node.has(Modifier::volatile_) ? Effect::ordered : Effect::none;
    case Opcode::cvta:
    case Opcode::isspacep:
    case Opcode::txq:
      return Effect::none;
    case Opcode::shfl:
    case Opcode::vote:
    case Opcode::match:
    case Opcode::redux:
    case Opcode::mma:
    case Opcode::movmatrix:
      return Effect::collective;
    case Opcode::ld:
      if (node.has(Modifier::const_)) return Effect::none;
      return synchronises || node.has(Modifier::relaxed) ? Effect::ordered : Effect::load;
    case Opcode::ldmatrix:
    case Opcode::tex:
    case Opcode::tld4:
    case Opcode::suld:
      return Effect::load;
    case Opcode::st:
    case Opcode::atom:
      return synchronises ? Effect::ordered : Effect::store;
    case Opcode::stmatrix:
    case Opcode::cp_async:
    case Opcode::prefetch:
    case Opcode::sust:
    case Opcode::suatom:
      return Effect::store;
    default:
      return node.opcode < Opcode::p2r ? Effect::none : Effect::ordered;
  }
}

bool has_address(const Node& node) {
  switch (node.opcode) {
    case Opcode::ld:
    case Opcode::st:
    case Opcode::atom:
    case Opcode::ldmatrix:
    case Opcode::stmatrix:
    case Opcode::mbarrier:
    case Opcode::prefetch:
      return true;
    default:
      return false;
  }
}

std::optional<Modifier> space_of(const Node& node) {
  for (const Modifier space : {Modifier::global, Modifier::shared, Modifier::local, Modifier::const_}) {
    if (node.has(space)) return space;
  }
  return std::nullopt;
}

bool is_plain_integer(const Node& node) {
  const bool whole_words = is_integer(node.type()) && !is_pair(node.type()) && bits_of(node.type()) >= 32;
  return whole_words && node.modifiers.empty() && node.destinations.size() == 1 && !node.guarded();
}

bool is_fixed_operand(const Function& function, const Arg& arg) {
  const ValueInfo& first = function[arg[0]];
  for (unsigned word = 0; word < arg.width; ++word) {
    const ValueInfo& info = function[arg[word]];
    if (info.computed || info.kind != first.kind || info.index != first.index) return false;
    if (info.kind == Operand::Kind::constant && info.bits != first.bits + 4 * word) return false;
    if (info.kind == Operand::Kind::immediate && arg.width > 2 && arg[word] != zero) return false;
    if (word > 0 && arg[word] == stack_pointer) return false;
  }
  return true;
}

bool is_whole_result(const Function& function, const Arg& arg) {
  const Node* node = function[arg[0]].definition;
  return node != nullptr && std::ranges::equal(node->result().words(), arg.words());
}

bool may_overlap(const Function& function, const Node& a, const Node& b) {
  if (!has_address(a) || !has_address(b)) {
    const auto is_private = [](const Node& node) { return node.has(Modifier::local) || node.has(Modifier::shared); };
    const bool copies = a.opcode == Opcode::cp_async || b.opcode == Opcode::cp_async;
    return copies || !(is_private(a) || is_private(b));
  }
  const std::optional<Modifier> space = space_of(a);
  if (space != space_of(b)) return !space || !space_of(b);
  const auto is_scalar = [](const Node& node) { return node.opcode == Opcode::ld || node.opcode == Opcode::st; };
  if (!is_scalar(a) || !is_scalar(b) || a.sources[0] != b.sources[0] || a.sources[1] != b.sources[1]) return true;
  const int64_t distance = int64_t{static_cast<int32_t>(function[b.sources[2][0]].bits)} -
                           static_cast<int32_t>(function[a.sources[2][0]].bits);
  return distance < bytes_of(a.type()) && -distance < bytes_of(b.type());
}

Modifier relation_of(const Node& comparison) {
  auto relation = Modifier::eq;
  while (relation < Modifier::nan && !comparison.has(relation)) {
    relation = static_cast<Modifier>(static_cast<int>(relation) + 1);
  }
  return relation;
}

Modifier opposite(Modifier relation, Type type) {
  using enum Modifier;
  constexpr std::array of_integers{ne, eq, ge, gt, le, lt};
  constexpr std::array of_floats{neu, equ, geu, gtu, leu, ltu, ne, eq, ge, gt, le, lt, nan, num};
  const size_t index = static_cast<size_t>(relation) - static_cast<size_t>(eq);
  return is_float(type) || index >= of_integers.size() ? of_floats[index] : of_integers[index];
}

Modifier mirrored(Modifier relation) {
  using enum Modifier;
  return relation == lt ? gt : relation == gt ? lt : relation == le ? ge : relation == ge ? le : relation;
}

Type bit_type_of(size_t bits) { return static_cast<Type>(static_cast<int>(Type::b8) + std::countr_zero(bits / 8)); }

}  // namespace warpsim::isa::passes
