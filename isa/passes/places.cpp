// The places of each operation's operands.
#include "isa/passes/places.h"

#include <algorithm>

#include "isa/passes/builder.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {

Place place_of(const Function& function, const Node& node, size_t index) {
  const bool is_number = function[node.sources[index][0]].kind == Operand::Kind::immediate;
  if (function[node.sources[index][0]].predicate()) return Place::field;
  if (has_address(node)) {
    if (index == 2) return Place::field;
    return index < 2 && !node.has(Modifier::global) && space_of(node) ? Place::uniform : Place::registers;
  }
  switch (node.opcode) {
    case Opcode::lea:
    case Opcode::lop3:
      return index == 3 ? Place::field : Place::contested;
    case Opcode::bfe:
    case Opcode::bfi:
      return is_number ? Place::field : Place::contested;
    case Opcode::shfl:
      return index > 0 && is_number ? Place::field : Place::registers;
    case Opcode::match:
    case Opcode::redux:
      return index > 0 ? Place::field : Place::registers;
    case Opcode::cp_async:
      return index == 0 || index == 2 ? Place::registers : Place::field;
    case Opcode::tex:
    case Opcode::tld4:
    case Opcode::suld:
    case Opcode::sust:
    case Opcode::suatom:
      return index == 0 ? Place::uniform : Place::registers;
    case Opcode::mma:
      return index == 4 ? Place::field : Place::registers;
    case Opcode::movmatrix:
    case Opcode::cp_bulk:
      return Place::registers;
    case Opcode::call:
      return index < 2 && function[node.sources[index][0]].kind != Operand::Kind::label ? Place::registers
                                                                                        : Place::field;
    case Opcode::brx:
      return index == 0 ? Place::registers : Place::field;
    default:
      return node.opcode < Opcode::p2r ? Place::contested : Place::field;
  }
}

bool is_nothing(const Arg& arg) {
  return std::ranges::all_of(arg.words(), [](Value value) { return value == zero || value == undefined; });
}

bool fits_as_immediate(const Function& function, const Node& node, const Arg& arg) {
  return number_in(function, Arg(arg.words())) && (arg.width == 1 || (arg[0] == zero && is_float(node.type())));
}

}  // namespace warpsim::isa::passes
