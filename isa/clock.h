// Which instructions let time into a program.
#pragma once

#include "isa/instruction.h"

namespace warpsim::isa {

bool reads_clock(const Instruction& instruction);

}  // namespace warpsim::isa
