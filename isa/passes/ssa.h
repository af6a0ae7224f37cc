// Into and out of the form in which each value has one definition.
#pragma once

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// Tidies the control flow, then renames values and adds phis. Leaves the function indexed.
void enter_ssa(Function& function);

// Turns each phi into copies to and from a value of its own.
void leave_ssa(Function& function);

// Drops the nodes, phis and optional results that nothing needs. Leaves the function indexed.
void remove_dead_code(Function& function);

}  // namespace warpsim::isa::passes
