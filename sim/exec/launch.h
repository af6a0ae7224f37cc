// What all the blocks of one kernel launch share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "sim/exec/memory.h"
#include "sim/exec/module.h"
#include "sim/exec/texture.h"

namespace warpsim::exec {

// The device, as far as running code can tell.
struct Environment {
  explicit Environment(uint64_t memory_bytes) : memory(memory_bytes) {}

  Memory memory;
  Textures textures;
  uint32_t sm_count = 1;
  uint32_t warps_per_sm = 64;
  double cycles_per_nanosecond = 1;
  uint32_t stack_limit = 1024;        // Per thread, for kernels that recurse.
  uint64_t heap_limit = 8ULL << 20U;  // For device-side malloc.
  bool stack_divergence = false;      // The classic reconvergence stack, instead of independent thread scheduling.
  std::function<void(std::string_view)> print;  // Takes device printf's output.
};

struct LaunchRequest {
  const LoadedKernel* kernel = nullptr;
  isa::Dim3 grid;
  isa::Dim3 block;
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> arguments;
  bool cooperative = false;  // Its blocks may synchronise as a grid.
};

// Made when the launch starts to run: it takes its copy of the constant banks then.
class Launch {
 public:
  Launch(Environment& environment, LaunchRequest request, uint64_t grid_id);

  [[nodiscard]] const LaunchRequest& request() const;
  [[nodiscard]] const isa::Kernel& kernel() const;
  [[nodiscard]] uint32_t warps_per_block() const;
  [[nodiscard]] uint32_t local_bytes_per_thread() const;
};

}  // namespace warpsim::exec
