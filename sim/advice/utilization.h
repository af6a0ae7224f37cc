// How much of each unit's peak rate a launch used.
#pragma once

#include "sim/advice/subject.h"

namespace warpsim::advice {

stats::Utilization utilization_of(const Subject& subject);

// The stretch of memory that an instruction's global atomics fell in; 0 if it made none.
uint64_t atomic_bytes(const stats::InstructionRecord& record);
// How long L2 takes over them: each slice that holds some of that stretch does its atomics one after another.
double atomic_cycles(const config::Config& config, const isa::Instruction& instruction,
                     const stats::InstructionRecord& record);

}  // namespace warpsim::advice
