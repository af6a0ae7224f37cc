// What sm_90 spends on each node.
#pragma once

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// More than one issue where the hardware has only a sequence of instructions for the operation.
Cost cost_of(const Function& function, const Node& node);

// Whether that sequence ends in a branch to a routine for rare operands.
bool has_slow_path(const Node& node);

// The cycles that a compiler allows for its result. They decide only the order of the code, never simulated time.
int latency_of(const Function& function, const Node& node);

// A block's instructions, but for its branch.
unsigned count_issues(const Function& function, const Block& block);
// A guess at what that will be once operations have been fused, with the branch.
unsigned estimate_issues(const Function& function, const Block& block);

}  // namespace warpsim::isa::passes
