// Turns what was counted during a timed launch into its record.
#pragma once

#include "sim/config/config.h"
#include "sim/sm/resident.h"
#include "sim/stats/launch_record.h"

namespace warpsim::gpu {

// The launch ran from `start` to `end`. `memory_counts` are those of L2 and DRAM.
void summarize(const config::Config& config, const sm::RunningLaunch& launch, const stats::Counts& memory_counts,
               memory::Cycle start, memory::Cycle end, memory::Cycle fixed_cycles, stats::LaunchRecord& record);

}  // namespace warpsim::gpu
