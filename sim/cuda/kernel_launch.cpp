// Checks a launch, and gathers its arguments.
#include "sim/cuda/kernel_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/cuda/runtime.h"

namespace warpsim::cuda {
namespace {

bool within(const Dim3& size, const Dim3& most) {
  return size.count() > 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

std::string text_of(const Dim3& size) { return fmt::format("({}, {}, {})", size.x, size.y, size.z); }

void check_shape(Runtime& runtime, const Function& function, const abi::KernelParameters& launch) {
  const config::Config& config = runtime.device.config();
  const isa::Kernel& kernel = function.loaded().kernel;
  const auto fail = [&](Error error, const std::string& why) {
    throw Failure{error, fmt::format("{} did not run: {}", exec::demangled(kernel.signature.name), why)};
  };
  const uint64_t threads = launch.block.count();
  if (!within(launch.grid, gpu::largest_grid)) {
    fail(toolkit.bad_shape,
         fmt::format("its grid {} is empty or beyond {}", text_of(launch.grid), text_of(gpu::largest_grid)));
  }
  if (!within(launch.block, gpu::largest_block) || threads > config[config::block::max_threads]) {
    fail(toolkit.bad_shape, fmt::format("its block {} is empty, beyond {} or over {} threads", text_of(launch.block),
                                        text_of(gpu::largest_block), config[config::block::max_threads]));
  }
  if (kernel.max_threads != 0 && threads > kernel.max_threads) {
    fail(Error::invalid_value,
         fmt::format("its __launch_bounds__ allow {} threads, not {}", kernel.max_threads, threads));
  }
  if (kernel.required_block.count() != 0 && launch.block != kernel.required_block) {
    fail(Error::invalid_value, fmt::format("its block must be {}", text_of(kernel.required_block)));
  }
  if (const uint32_t most = max_dynamic_shared_bytes(config, function); launch.shared_bytes > most) {
    fail(Error::invalid_value,
         fmt::format("it may have {} bytes of dynamic shared memory, not {}; cudaFuncSetAttribute raises the limit",
                     most, launch.shared_bytes));
  }
}

// The form that `extra` has: pairs of a key and a value, which give one buffer with all the arguments.
const std::byte* packed_arguments(void** extra) {
  constexpr exec::Address buffer_key = 1;
  for (; *extra != nullptr; extra += 2) {
    if (address_of(extra[0]) == buffer_key) return static_cast<const std::byte*>(extra[1]);
  }
  return nullptr;
}

std::vector<std::byte> gather_arguments(const isa::Signature& signature, const abi::KernelParameters& launch) {
  std::vector<std::byte> bytes(signature.argument_bytes());
  const std::byte* packed = launch.extra == nullptr ? nullptr : packed_arguments(launch.extra);
  require(bytes.empty() || launch.arguments != nullptr || packed != nullptr);
  for (size_t index = 0; const isa::Parameter& parameter : signature.parameters) {
    const void* value = packed != nullptr ? packed + parameter.offset : launch.arguments[index++];
    std::memcpy(bytes.data() + parameter.offset, value, parameter.size);
  }
  return bytes;
}

Error error_for(gpu::BadLaunch::Cause cause) {
  using enum gpu::BadLaunch::Cause;
  if (cause == registers) return Error::launch_out_of_resources;
  if (cause == too_many_cooperative_blocks) return Error::cooperative_launch_too_large;
  return cause == shape ? toolkit.bad_shape : Error::invalid_value;
}

}  // namespace

KernelLaunch::KernelLaunch(Runtime& runtime, const abi::KernelParameters& given) : function(given.function) {
  const Function& found = runtime.loader.function(function);
  check_shape(runtime, found, given);
  request = {&found.loaded(), given.grid, given.block, given.shared_bytes, gather_arguments(found.signature(), given)};
  preferred_carveout_pct = runtime.carveout_of(found);
}

void KernelLaunch::set(const abi::LaunchAttribute& attribute) {
  const auto& words = attribute.value.words;
  switch (attribute.id) {
    using enum abi::LaunchAttributeId;
    case cooperative:
      request.cooperative = words[0] != 0;
      break;
    case preferred_carveout:
      preferred_carveout_pct = words[0] < 0 ? std::nullopt : std::optional<uint32_t>(words[0]);
      break;
    case cluster_size:
      if (words[0] > 1 || words[1] > 1 || words[2] > 1) refuse("thread block clusters");
      break;
    case programmatic_event:
    case completion_event:
      refuse("events that a launch's attributes record");
    case device_updatable:
      refuse("graphs that device code updates");
    default:
      break;
  }
  attributes[attribute.id] = attribute.value;
}

void KernelLaunch::set(const LaunchAttributes& others) {
  for (const auto& [id, value] : others) set(abi::LaunchAttribute{id, value});
}

void KernelLaunch::run(gpu::Device& device, gpu::StreamId stream) const {
  try {
    device.launch(stream, request, preferred_carveout_pct);
  } catch (const gpu::BadLaunch& bad) {
    throw Failure{error_for(bad.cause), bad.what()};
  }
}

abi::KernelParameters KernelLaunch::parameters() {
  argument_pointers.clear();
  for (const isa::Parameter& parameter : request.kernel->kernel.signature.parameters) {
    argument_pointers.push_back(request.arguments.data() + parameter.offset);
  }
  return {function, request.grid, request.block, request.dynamic_shared_bytes, argument_pointers.data(), nullptr};
}

uint32_t max_shared_bytes_per_block(const config::Config& config) {
  const uint64_t largest = std::ranges::max(config[config::shared::carveouts]);
  return largest - std::min(largest, config[config::shared::reserved]);
}

uint32_t max_dynamic_shared_bytes(const config::Config& config, const Function& function) {
  const uint64_t limit = config[config::shared::default_limit];
  const uint64_t fixed = function.loaded().kernel.shared_bytes;
  return function.max_dynamic_shared_bytes.value_or(limit - std::min(limit, fixed));
}

}  // namespace warpsim::cuda
