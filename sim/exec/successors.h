// Where a thread may go from an instruction.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/instruction.h"

namespace warpsim::exec {

inline bool is_guarded(const isa::Instruction& instruction) { return instruction.guard != isa::Operand::always(); }

// Of a branch or call to a label.
inline std::optional<uint32_t> target_of(const isa::Instruction& instruction) {
  const bool jumps = instruction.opcode == isa::Opcode::bra || instruction.opcode == isa::Opcode::call;
  if (!jumps || instruction.sources[0].kind != isa::Operand::Kind::label) return std::nullopt;
  return instruction.sources[0].index;
}

// Calls are taken to return.
inline bool falls_through(const isa::Instruction& instruction) {
  using enum isa::Opcode;
  if (is_guarded(instruction)) return true;
  if (instruction.opcode == bra)
    return instruction.sources.size() > 1 && instruction.sources[1] != isa::Operand::always();
  return instruction.opcode != exit && instruction.opcode != ret && instruction.opcode != brx;
}

}  // namespace warpsim::exec
