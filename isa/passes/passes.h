// The passes over one function in SSA form, in the order in which they first run. Each leaves the function indexed.
// They imitate ptxas, so their rules and thresholds come from reading what it makes of PTX for sm_90.
#pragma once

#include "isa/passes/divergence.h"
#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// Writes out integer division, and the approximations that the hardware has only in part.
void expand(Function& function);

// Folds constants, identities, negations and inversions, and drops the branches that this decides.
void simplify(Function& function);

// Fuses floating-point multiplies with adds exactly where ptxas does.
void contract(Function& function);

// Moves the constant part of each address into its offset, and finds the space of generic addresses where it can.
void fold_addresses(Function& function);

// Unrolls short counted loops. Returns whether there were any.
bool unroll(Function& function);

// Merges neighbouring accesses to shared and local memory.
void vectorise(Function& function);

// Moves what does not change in a loop to its preheader.
void hoist_invariants(Function& function);

// Has one lane do an atomic operation for the warp, where all its lanes give the same address.
void aggregate_atomics(Function& function);

// Turns 64-bit integer operations into the machine's 32-bit ones.
void split_wide(Function& function);

// Fuses operations into those that take three operands.
void combine(Function& function);

// Replaces short branches with guards.
void predicate_branches(Function& function);

// Marks as free the operations that the hardware does as part of the next, where this instruction set cannot.
void bundle(Function& function);

// Lets other lanes run in each loop that may be waiting for them. Returns whether the function polls memory at all.
bool add_yields(Function& function);

// Drops the waits before collectives where the warp is whole, and lets lanes at different ones exchange values.
void prepare_collectives(Function& function, const Divergence& divergence);

// Gives the uniform datapath the values that are the same in every lane, where that needs no extra moves.
void choose_uniform(Function& function, const Divergence& divergence);

// Loads into registers the constants and immediates that an instruction cannot hold.
void legalise(Function& function, const Divergence& divergence, uint32_t budget);

// The most registers that are live at once, with the nodes in their present order.
uint32_t register_pressure(Function& function);

// Reorders each block to hide latency, keeping to `budget` live registers where it can.
void schedule(Function& function, uint32_t budget);

// Gives each load from far memory one of the counters by which the hardware waits for it.
void share_counters(Function& function);

// Makes lanes that part meet again, and returns how many convergence barriers the function and its callees use.
uint32_t place_barriers(Function& function, const Divergence& divergence);

}  // namespace warpsim::isa::passes
