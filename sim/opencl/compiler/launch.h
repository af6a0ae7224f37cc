// What compiled OpenCL C expects of whoever launches it.
#pragma once

#include <array>
#include <cstdint>

#include "isa/program.h"

namespace warpsim::opencl {

using Sizes = std::array<uint64_t, 3>;

// For exec::LaunchRequest. They answer get_work_dim and get_global_offset.
std::array<uint32_t, 7> driver_registers(uint32_t dimensions, const Sizes& offset = {});

// A work-group size that divides `global`, for a launch that gives none: whole warps if it can be, and at most 256
// work-items.
isa::Dim3 choose_block(const Sizes& global, uint32_t most_threads = UINT32_MAX);

// Adds a `local` pointer's bytes to a launch's dynamic shared memory, and returns the argument's value.
uint64_t place_local(const isa::Kernel& kernel, uint32_t& dynamic_bytes, uint64_t bytes);

}  // namespace warpsim::opencl
