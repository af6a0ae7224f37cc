// How many blocks fit on an SM.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/program.h"
#include "sim/config/config.h"
#include "sim/stats/launch_record.h"

namespace warpsim::gpu {

struct BlockNeeds {
  uint32_t threads = 0;
  uint32_t registers_per_thread = 0;
  uint32_t shared_bytes = 0;  // Static and dynamic.
  std::optional<uint32_t> preferred_carveout_pct;
  // By CUDA's occupancy calls, which round a preferred carve-out up less than a launch does.
  bool as_predicted = false;
};

uint32_t registers_per_warp(const config::Config& config, uint32_t registers_per_thread);

// blocks_per_sm is 0 for a block that cannot run.
stats::Occupancy occupancy(const config::Config& config, const BlockNeeds& needs);

// The most threads that a block of the kernel can have, for its launch bounds and registers.
uint32_t max_threads(const config::Config& config, const isa::Kernel& kernel);

}  // namespace warpsim::gpu
