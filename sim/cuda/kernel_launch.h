// A kernel launch, checked as CUDA checks it and ready to be queued.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/config/config.h"
#include "sim/cuda/abi.h"
#include "sim/cuda/registry.h"
#include "sim/exec/launch.h"

namespace warpsim::cuda {

class Runtime;

// Of a stream or a launch, as the program set them. Most are hints, which are kept and change nothing.
using LaunchAttributes = std::map<abi::LaunchAttributeId, abi::LaunchAttributeValue>;

struct KernelLaunch {
  // Copies the arguments.
  KernelLaunch(Runtime& runtime, const abi::KernelParameters& given);

  void set(const abi::LaunchAttribute& attribute);
  void set(const LaunchAttributes& others);
  void run(gpu::Device& device, gpu::StreamId stream) const;
  // Valid until the launch is changed or moved.
  abi::KernelParameters parameters();

  const void* function;
  exec::LaunchRequest request;
  std::optional<uint32_t> preferred_carveout_pct;
  LaunchAttributes attributes;
  std::vector<void*> argument_pointers;
};

// Static and dynamic together, for a kernel that asks for all there is.
uint32_t max_shared_bytes_per_block(const config::Config& config);
uint32_t max_dynamic_shared_bytes(const config::Config& config, const Function& function);
}  // namespace warpsim::cuda
