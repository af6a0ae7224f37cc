// The passes over one function in SSA form, in the order in which they first run. Each leaves the function indexed.
#pragma once

#include "isa/passes/divergence.h"
#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// Folds constants, identities, negations and inversions.
void simplify(Function& function);

// Fuses floating-point multiplies with adds exactly where ptxas does.
void contract(Function& function);

// Lets other lanes run in each loop that may be waiting for them. Returns whether the function polls memory at all.
bool add_yields(Function& function);

// Makes lanes that part meet again, and returns how many convergence barriers the function and its callees use.
uint32_t place_barriers(Function& function, const Divergence& divergence);

}  // namespace warpsim::isa::passes
