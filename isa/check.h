// Checks an instruction's modifiers and operands against its definition.
#pragma once

#include "isa/instruction.h"

namespace warpsim::isa {

// Throws std::invalid_argument, with no place. Types and widths are left to Definition::select.
void check(const Instruction& instruction, size_t code_size);

}  // namespace warpsim::isa
