#include "sim/gpu/launch_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/names.h"
#include "sim/config/device_parameters.h"
#include "sim/gpu/occupancy.h"

namespace warpsim::gpu {
namespace {

using Cause = BadLaunch::Cause;

std::string text_of(isa::Dim3 size) { return fmt::format("{},{},{}", size.x, size.y, size.z); }

bool within(isa::Dim3 size, isa::Dim3 most) {
  return size.x != 0 && size.y != 0 && size.z != 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

[[noreturn]] void refuse(const isa::Kernel& kernel, Cause cause, const std::string& reason) {
  throw BadLaunch(cause, fmt::format("cannot launch {}: {}", exec::demangled(kernel.signature.name), reason));
}

void check_shape(const config::Config& config, const exec::LaunchRequest& request) {
  const isa::Kernel& kernel = request.kernel->kernel;
  const uint64_t most_threads = config[config::block::max_threads];
  if (!within(request.grid, largest_grid)) {
    refuse(kernel, Cause::shape,
           fmt::format("the grid is {}, but must be from 1,1,1 to {}", text_of(request.grid), text_of(largest_grid)));
  }
  if (!within(request.block, largest_block) || request.block.count() > most_threads) {
    refuse(kernel, Cause::shape,
           fmt::format("the block is {}, but must be from 1,1,1 to {}, with at most {} threads", text_of(request.block),
                       text_of(largest_block), most_threads));
  }
  if (kernel.max_threads != 0 && request.block.count() > kernel.max_threads) {
    refuse(kernel, Cause::shape,
           fmt::format("the block has {} threads, but the kernel's launch bounds allow {}", request.block.count(),
                       kernel.max_threads));
  }
  if (kernel.required_block.x != 0 && request.block != kernel.required_block) {
    refuse(kernel, Cause::shape,
           fmt::format("the block is {}, but the kernel requires {}", text_of(request.block),
                       text_of(kernel.required_block)));
  }
}

void check_room(const config::Config& config, const exec::LaunchRequest& request, const stats::Occupancy& occupancy) {
  const isa::Kernel& kernel = request.kernel->kernel;
  if (occupancy.blocks_per_sm == 0 && occupancy.limiter == "shared_memory") {
    const uint64_t largest = std::ranges::max(config[config::shared::carveouts]);
    refuse(kernel, Cause::shared_memory,
           fmt::format("a block needs {} bytes of shared memory, but may have {} on {}",
                       uint64_t{kernel.shared_bytes} + request.dynamic_shared_bytes,
                       largest - std::min(largest, config[config::shared::reserved]), config.name()));
  }
  if (occupancy.blocks_per_sm == 0) {
    refuse(kernel, occupancy.limiter == "registers" ? Cause::registers : Cause::shape,
           fmt::format("a block of {} threads, with {} registers each, needs more {} than an SM of {} has",
                       request.block.count(), kernel.registers, occupancy.limiter, config.name()));
  }
  const uint64_t resident = occupancy.blocks_per_sm * config[config::sm::count];
  if (request.cooperative && request.grid.count() > resident) {
    refuse(kernel, Cause::too_many_cooperative_blocks,
           fmt::format("a cooperative launch needs all its {} blocks resident, but only {} fit", request.grid.count(),
                       resident));
  }
}

}  // namespace

stats::LaunchRecord admit(const config::Config& config, const exec::LaunchRequest& request,
                          std::optional<uint32_t> preferred_carveout_pct) {
  const isa::Kernel& kernel = request.kernel->kernel;
  check_shape(config, request);
  const auto shared_bytes = static_cast<uint32_t>(
      std::min<uint64_t>(uint64_t{kernel.shared_bytes} + request.dynamic_shared_bytes, 1U << 31U));
  stats::LaunchRecord record{.kernel = kernel.signature.name,
                             .code = std::string(isa::name_of(kernel.route)),
                             .code_reason = kernel.route_reason,
                             .compiler = kernel.compiler,
                             .grid = {request.grid.x, request.grid.y, request.grid.z},
                             .block = {request.block.x, request.block.y, request.block.z},
                             .registers_per_thread = kernel.registers,
                             .stack_bytes = kernel.stack_bytes,
                             .spill_bytes = kernel.spill_bytes,
                             .occupancy = occupancy(config, {static_cast<uint32_t>(request.block.count()),
                                                             kernel.registers, shared_bytes, preferred_carveout_pct})};
  check_room(config, request, record.occupancy);
  return record;
}

}  // namespace warpsim::gpu
