// Checks that a launch can run, and starts its record.
#pragma once

#include <optional>

#include "sim/gpu/device.h"

namespace warpsim::gpu {

// Throws BadLaunch.
stats::LaunchRecord admit(const config::Config& config, const exec::LaunchRequest& request,
                          std::optional<uint32_t> preferred_carveout_pct);

}  // namespace warpsim::gpu
