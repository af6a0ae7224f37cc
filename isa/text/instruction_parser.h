// Parses one instruction of the text form.
#pragma once

#include <functional>
#include <string>

#include "isa/instruction.h"
#include "isa/text/scanner.h"

namespace warpsim::isa::text {

// Gives the operand for a name that is not a register's. With `address`, the name was written &name.
using Resolver = std::function<Operand(const std::string& name, bool address)>;

// `code_address` is the one that it has unless it states another.
Instruction parse_instruction(Scanner& scanner, const Resolver& resolve, uint32_t code_address);

}  // namespace warpsim::isa::text
