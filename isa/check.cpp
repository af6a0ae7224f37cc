// Checks an instruction's modifiers and operands against its definition.
#include "isa/check.h"

#include <fmt/core.h>

#include <stdexcept>

#include "isa/definition.h"
#include "isa/names.h"

namespace warpsim::isa {
namespace {

using Kind = Operand::Kind;
using Role = OperandList::Role;

// Far more than hardware has, which leaves the front ends room for scratch.
constexpr uint32_t register_limit = 4096;
// Tables are indexed by code address. This is room for 16 million instructions.
constexpr uint32_t code_address_limit = 1U << 28U;

void check_modifiers(const Instruction& instruction) {
  const Modifiers& allowed = definition_of(instruction.opcode).modifiers;
  if (!instruction.modifiers.within(allowed)) {
    for (const Modifier modifier : members_of(instruction.modifiers)) {
      if (allowed.has(modifier)) continue;
      throw std::invalid_argument(fmt::format("{} takes no .{}", name_of(instruction.opcode), name_of(modifier)));
    }
  }
  using enum Modifier;
  static const std::array<Modifiers, 13> alternatives{{
      {rn, rz, rm, rp, rna, rni, rzi, rmi, rpi, approx, full},
      {eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan},
      {finite, infinite, number, notanumber, normal, subnormal},
      {f4e, b4e, rc8, ecl, ecr, rc16},
      {up, down, bfly, idx},
      {byte0, byte1, byte2, byte3},
      {l, r},
      {lo, hi},
      {clamp, wrap},
      {and_, or_, xor_},
      {v2, v4, v8},
      {level, grad},
      {vprintf, malloc, free, assert_},
  }};
  for (const Modifiers& group : alternatives) {
    if (instruction.modifiers.count_of(group) > 1) throw std::invalid_argument("its modifiers contradict each other");
  }
}

// These return what is wrong with an operand, or null.

// Where the kind is open, it is a value or a predicate. Only `call` also takes a label there, and `mov` a barrier.
const char* open_kind_problem(const Operand& operand, Opcode opcode) {
  if (operand.kind == Kind::label && opcode != Opcode::call) return "cannot be a label";
  if (operand.kind == Kind::barrier && opcode != Opcode::mov) return "cannot be a convergence barrier";
  return nullptr;
}

const char* kind_problem(const Operand& operand, Role role, Opcode opcode) {
  if (role == Role::any) return open_kind_problem(operand, opcode);
  if (role == Role::predicate) return operand.is_predicate() ? nullptr : "should be a predicate";
  if (role == Role::immediate) return operand.kind == Kind::immediate ? nullptr : "should be a number";
  if (role == Role::label) return operand.kind == Kind::label ? nullptr : "should be a label";
  if (role == Role::barrier) return operand.kind == Kind::barrier ? nullptr : "should be a convergence barrier";
  if (role == Role::special) return operand.kind == Kind::special ? nullptr : "should be a special register";
  const bool is_value = operand.is_register() || operand.kind == Kind::immediate || operand.kind == Kind::constant;
  return is_value ? nullptr : "should be a register, a number or a constant";
}

const char* range_problem(const Operand& operand, size_t code_size) {
  if (operand.width == 0 || operand.width > max_operand_words) return "has an impossible width";
  if (operand.kind == Kind::immediate && operand.width > 2 && operand.value != 0) return "has more than 64 bits";
  if (operand.is_register() || operand.is_predicate()) {
    const uint32_t count = operand.is_register() ? register_limit : predicate_count;
    return operand.index == Operand::hardwired || operand.index < count ? nullptr : "is past the last of its kind";
  }
  if (operand.kind == Kind::barrier && operand.index >= convergence_barrier_count) return "is past the last barrier";
  if (operand.kind == Kind::label && operand.index >= code_size) return "is past the last instruction";
  return nullptr;
}

bool is_adjusted(const Operand& operand) {
  return operand.negate || operand.absolute || operand.invert || operand.half != Operand::Half::both;
}

const char* destination_problem(const Operand& operand, const Instruction& /*instruction*/) {
  if (!operand.is_register() && !operand.is_predicate() && operand.kind != Kind::barrier) return "cannot be written";
  return is_adjusted(operand) ? "cannot be negated or otherwise adjusted" : nullptr;
}

const char* source_problem(const Operand& operand, const Instruction& instruction) {
  if (operand.is_predicate()) return operand.negate || operand.absolute ? "can only be inverted, with !" : nullptr;
  const bool adjustable = family_of(instruction.opcode).sources == Family::Sources::adjustable;
  return is_adjusted(operand) && !adjustable ? "cannot be negated or otherwise adjusted" : nullptr;
}

}  // namespace

void check(const Instruction& instruction, size_t code_size) {
  check_modifiers(instruction);
  if (!instruction.guard.is_predicate() || range_problem(instruction.guard, code_size) != nullptr) {
    throw std::invalid_argument(fmt::format("the guard should be one of the {} predicates", predicate_count));
  }
  if (instruction.cost.address >= code_address_limit) {
    throw std::invalid_argument(fmt::format("its code address should be below {:#x}", code_address_limit));
  }
  const bool is_logical = instruction.type() == Type::pred && types_of(instruction.opcode).has(Type::pred);
  const auto check_side = [&](const char* side, const std::vector<Operand>& operands, const OperandList& list,
                              auto side_problem) {
    if (operands.size() < list.required || operands.size() > list.roles.size()) {
      throw std::invalid_argument(fmt::format("it has {} {}{}, but its operands are `{}`", operands.size(), side,
                                              operands.size() == 1 ? "" : "s",
                                              definition_of(instruction.opcode).operands));
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      const Role role = is_logical && list.roles[i] == Role::value ? Role::predicate : list.roles[i];
      for (const char* problem : {kind_problem(operands[i], role, instruction.opcode),
                                  range_problem(operands[i], code_size), side_problem(operands[i], instruction)}) {
        if (problem != nullptr) throw std::invalid_argument(fmt::format("{} {} {}", side, i + 1, problem));
      }
    }
  };
  check_side("destination", instruction.destinations, destinations_of(instruction.opcode), destination_problem);
  check_side("source", instruction.sources, sources_of(instruction.opcode), source_problem);
}

}  // namespace warpsim::isa
