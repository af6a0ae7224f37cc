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

struct LaunchSpan {
  memory::Cycle start = 0;
  memory::Cycle end = 0;
  memory::Cycle fixed_cycles = 0;  // Those of them that any launch costs.
};

// `counts` are the whole GPU's.
void summarize(const config::Config& config, const sm::RunningLaunch& launch,
               std::span<const stats::InstructionRecord> instructions, const stats::Counts& counts, LaunchSpan span,
               stats::LaunchRecord& record);

}  // namespace warpsim::gpu
