// Turns what was counted during a timed launch into its record.
#pragma once

#include <span>
#include <vector>

#include "sim/config/config.h"
#include "sim/sm/resident.h"
#include "sim/stats/launch_record.h"

namespace warpsim::gpu {

// Over the host threads. There is one more than the kernel has instructions.
std::vector<stats::InstructionRecord> sum_instructions(const sm::RunningLaunch& launch);

// The launch ran from `start` to `end`. `memory_counts` are those of L2 and DRAM.
void summarize(const config::Config& config, const sm::RunningLaunch& launch,
               std::span<const stats::InstructionRecord> instructions, const stats::Counts& counts, memory::Cycle start,
               memory::Cycle end, memory::Cycle fixed_cycles, stats::LaunchRecord& record);

}  // namespace warpsim::gpu
