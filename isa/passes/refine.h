// The passes of `refine`. PTX has had their like from nvcc or clang; a shader has not.
#pragma once

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// Not in SSA form. Turns into values each local that is only ever accessed at known places.
void promote_locals(Function& function);

// Gives the locals that remain their places in the frame.
void place_locals(Function& function);

// In SSA form. Simplifies, and also works out divisions by constants and conversions of them.
void reduce_strength(Function& function);

// In SSA form. Writes out every round of the loops for which that pays, for `simplify` to join. Returns whether any
// did.
bool peel_counted_loops(Function& function);

// In SSA form. Drops a load whose value an earlier one has.
void share_loads(Function& function);

// In SSA form. Has a load happen only where a choice takes its value.
void guard_chosen_loads(Function& function);

// Has `unroll` leave alone each loop with a collective. Lanes with different numbers of rounds to go would take
// different copies of it, and a shader's subgroup operations have no mask by which to find each other.
void keep_collectives_rolled(Function& function);

// Not in SSA form. Moves each loop's test from its top to its bottom, and leaves a copy before the loop.
void rotate_loops(Function& function);

}  // namespace warpsim::isa::passes
