// Which unit an instruction uses, for how long, and when its result comes.
#pragma once

#include "isa/instruction.h"
#include "sim/config/config.h"
#include "sim/sm/timed_code.h"

namespace warpsim::sm {

// All of an instruction's entry that does not depend on its neighbours.
TimedOp cost_of(const isa::Instruction& instruction, isa::Pipe pipe, const config::Config& config);

// Whether the latencies that the compiler's stall counts cover are the ones that it assumed.
bool has_compiler_latencies(const config::Config& config);

}  // namespace warpsim::sm
