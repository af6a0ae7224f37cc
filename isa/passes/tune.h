// The choices that change only an instruction's cost, made once the registers are known.
#pragma once

#include <vector>

#include "isa/instruction.h"

namespace warpsim::isa::passes {

// Sends moves, adds and shifts to the multiplier where the ALU is the busier pipe.
void balance_pipes(std::vector<Instruction>& code);

// Keeps in the reuse cache each register that is next read in the same position.
void mark_reuse(std::vector<Instruction>& code);

}  // namespace warpsim::isa::passes
