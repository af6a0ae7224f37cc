// How many blocks fit on an SM.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/config/config.h"
#include "sim/stats/launch_record.h"

namespace warpsim::gpu {

struct BlockNeeds {
  uint32_t threads = 0;
  uint32_t registers_per_thread = 0;
  uint32_t shared_bytes = 0;  // Static and dynamic.
  std::optional<uint32_t> preferred_carveout_pct;
  bool as_predicted =
      false;  // By CUDA's occupancy calls, which round a preferred carve-out up less than a launch does.
};

uint32_t registers_per_warp(const config::Config& config, uint32_t registers_per_thread);

// blocks_per_sm is 0 for a block that cannot run.
stats::Occupancy occupancy(const config::Config& config, const BlockNeeds& needs);

}  // namespace warpsim::gpu
