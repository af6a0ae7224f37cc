// Turns functions whose values have registers into a kernel's code.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "isa/passes/ir.h"
#include "isa/program.h"

namespace warpsim::isa::passes {

// Writes the code and the jump tables, and returns where in the code each function starts.
std::vector<uint32_t> emit(const std::deque<Function>& functions, Kernel& kernel);

}  // namespace warpsim::isa::passes
