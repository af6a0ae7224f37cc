// What sm_90 spends on an operation that it has no single instruction for.
#pragma once

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

Cost cost_of(const Function& function, const Node& node);

}  // namespace warpsim::isa::passes
