#include "sim/gpu/occupancy.h"

#include <algorithm>
#include <limits>

#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/exec/arena.h"

namespace warpsim::gpu {
namespace {

namespace shared = config::shared;
using exec::round_up;

// The smallest carve-out that holds `bytes`, or else the largest.
uint64_t carveout_for(const config::Config& config, uint64_t bytes) {
  uint64_t chosen = std::ranges::max(config[shared::carveouts]);
  for (const uint64_t size : config[shared::carveouts]) {
    if (size >= bytes) chosen = std::min(chosen, size);
  }
  return chosen;
}

// As on an H100, a preference is for the blocks' own shared memory, and what the system reserves for each comes on top.
uint64_t preferred_carveout(const config::Config& config, const BlockNeeds& needs, uint64_t block_bytes) {
  const uint64_t preferred =
      std::ranges::max(config[shared::carveouts]) * needs.preferred_carveout_pct.value_or(100) / 100;
  const uint64_t blocks = needs.as_predicted        ? 1
                          : needs.shared_bytes == 0 ? config[config::sm::max_blocks]
                                                    : std::max<uint64_t>(preferred / needs.shared_bytes, 1);
  return carveout_for(config, std::max(preferred, blocks * block_bytes));
}

// With no preference, the driver leaves room for more blocks than can be resident, up to a point.
uint64_t chosen_carveout(const config::Config& config, uint64_t blocks, uint64_t block_bytes) {
  const uint64_t roomy_blocks = std::min(config[config::sm::max_blocks],
                                         static_cast<uint64_t>(static_cast<double>(blocks) * config[shared::headroom]));
  const uint64_t roomy_bytes = std::min(roomy_blocks * block_bytes, config[shared::headroom_limit]);
  return carveout_for(config, std::max(blocks * block_bytes, roomy_bytes));
}

}  // namespace

uint32_t registers_per_warp(const config::Config& config, uint32_t registers_per_thread) {
  return round_up(std::max(registers_per_thread, 1U) * isa::warp_size, config[config::sm::register_granule]);
}

stats::Occupancy occupancy(const config::Config& config, const BlockNeeds& needs) {
  const uint64_t warps = round_up(std::max(needs.threads, 1U), isa::warp_size) / isa::warp_size;
  const uint64_t sub_cores = config[config::sm::sub_cores];
  const uint64_t max_warps = config::warps_per_sm(config);
  const uint64_t max_blocks = config[config::sm::max_blocks];

  // A warp's registers come from its own sub-core's part of the file.
  const uint64_t register_warps =
      config[config::sm::registers] / sub_cores / registers_per_warp(config, needs.registers_per_thread) * sub_cores;
  const uint64_t bytes = round_up(needs.shared_bytes + config[shared::reserved], config[shared::granule]);
  const uint64_t offered = preferred_carveout(config, needs, bytes);

  stats::Occupancy result;
  const auto limit = [&](const char* resource, bool allowed, uint64_t blocks) {
    result.limits.push_back({resource, static_cast<uint32_t>(allowed ? blocks : 0)});
  };
  limit("warps", needs.threads <= config[config::block::max_threads], max_warps / warps);
  limit("registers", needs.registers_per_thread <= config[config::block::max_registers_per_thread],
        register_warps / warps);
  limit("blocks", true, max_blocks);
  limit("shared_memory", true, bytes == 0 ? max_blocks : offered / bytes);

  const auto& least = *std::ranges::min_element(result.limits, {}, &stats::Occupancy::Limit::blocks);
  result.limiter = least.resource;
  result.blocks_per_sm = least.blocks;
  result.warps_per_sm = least.blocks * warps;
  result.theoretical_pct = 100.0 * result.warps_per_sm / static_cast<double>(max_warps);
  result.shared_bytes_per_block = std::min<uint64_t>(bytes, std::numeric_limits<uint32_t>::max());
  result.shared_carveout_bytes = needs.preferred_carveout_pct ? offered : chosen_carveout(config, least.blocks, bytes);
  return result;
}

uint32_t max_threads(const config::Config& config, const isa::Kernel& kernel) {
  uint32_t threads = config[config::block::max_threads];
  if (kernel.max_threads != 0) threads = std::min(threads, kernel.max_threads);
  while (threads > 0 && occupancy(config, {threads, kernel.registers}).blocks_per_sm == 0) {
    threads = (threads - 1) / isa::warp_size * isa::warp_size;
  }
  return threads;
}

}  // namespace warpsim::gpu
