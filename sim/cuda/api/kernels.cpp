// Kernels: launches, attributes and occupancy.
#include <algorithm>
#include <cstdlib>
#include <span>
#include <string_view>

#include "sim/config/device_parameters.h"
#include "sim/cuda/process.h"
#include "sim/gpu/occupancy.h"

namespace warpsim::cuda {
namespace {

enum Attribute : int { max_dynamic_shared = 8, preferred_carveout, first_of_clusters, last_of_clusters = 15 };

void launch(Runtime& runtime, const void* function, void** arguments, const abi::LaunchConfiguration& shape) {
  const auto shared_bytes = static_cast<unsigned>(std::min<size_t>(shape.shared_bytes, UINT32_MAX));
  KernelLaunch kernel(runtime, {function, shape.grid, shape.block, shared_bytes, arguments, nullptr});
  for (const auto& attribute : std::span(shape.attributes, shape.attribute_count)) kernel.set(attribute);
  runtime.streams.submit(shape.stream, std::move(kernel));
  static const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (blocking != nullptr && std::string_view(blocking) == "1")
    synchronize(runtime, runtime.streams[shape.stream].queue);
}

abi::FunctionAttributes attributes_of(const config::Config& config, const Function& function) {
  const isa::Kernel& kernel = function.loaded().kernel;
  size_t constant_bytes = 0;
  for (const isa::Variable& variable : function.module->program().variables()) {
    if (variable.space == isa::Variable::Space::constant) {
      constant_bytes = std::max<size_t>(constant_bytes, variable.bank_offset + variable.size);
    }
  }
  return {.shared_bytes = kernel.shared_bytes,
          .constant_bytes = constant_bytes,
          .local_bytes = kernel.stack_bytes,
          .max_threads = static_cast<int>(gpu::max_threads(config, kernel)),
          .registers = static_cast<int>(kernel.registers),
          .ptx_version = static_cast<int>(kernel.architecture),
          .binary_version = static_cast<int>(config[config::sm::compute_capability]),
          .max_dynamic_shared_bytes = static_cast<int>(max_dynamic_shared_bytes(config, function)),
          .preferred_carveout_pct = static_cast<int>(function.preferred_carveout_pct.value_or(-1))};
}

void set_attribute(const config::Config& config, Function& function, int attribute, int value) {
  if (attribute == max_dynamic_shared) {
    require(value >= 0 && uint64_t{function.loaded().kernel.shared_bytes} + value <= max_shared_bytes_per_block(config),
            Error::invalid_value, "that is more shared memory than a block can have");
    function.max_dynamic_shared_bytes = value;
  } else if (attribute == preferred_carveout) {
    require(value >= -1 && value <= 100);
    function.preferred_carveout_pct = value < 0 ? std::nullopt : std::optional<uint32_t>(value);
  } else {
    require(attribute >= first_of_clusters && attribute <= last_of_clusters);
    refuse("thread block clusters");
  }
}

int blocks_per_sm(Runtime& runtime, const Function& function, int threads, size_t dynamic_shared_bytes) {
  const config::Config& config = runtime.device.config();
  const isa::Kernel& kernel = function.loaded().kernel;
  require(threads > 0);
  if (static_cast<uint32_t>(threads) > config[config::block::max_threads] ||
      dynamic_shared_bytes > max_dynamic_shared_bytes(config, function)) {
    return 0;
  }
  const gpu::BlockNeeds needs{static_cast<uint32_t>(threads), kernel.registers,
                              static_cast<uint32_t>(kernel.shared_bytes + dynamic_shared_bytes),
                              runtime.carveout_of(function), true};
  return static_cast<int>(gpu::occupancy(config, needs).blocks_per_sm);
}

// As on an H100, this leaves out what the system reserves for each block.
size_t available_shared_bytes(Runtime& runtime, const Function& function, int blocks, int threads) {
  const config::Config& config = runtime.device.config();
  require(blocks > 0 && blocks_per_sm(runtime, function, threads, 0) >= blocks);
  const uint64_t share = std::ranges::max(config[config::shared::carveouts]) / blocks;
  return std::min<uint64_t>(share - function.loaded().kernel.shared_bytes, max_dynamic_shared_bytes(config, function));
}

}  // namespace

extern "C" {

Error cudaLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                       Stream* stream) {
  return call([&](Runtime& runtime) { launch(runtime, function, arguments, {grid, block, shared_bytes, stream}); });
}
PER_THREAD_TWIN(cudaLaunchKernel, _ptsz);

Error __cudaLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                         Stream* stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
PER_THREAD_TWIN(__cudaLaunchKernel, _ptsz);

Error cudaLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                                  Stream* stream) {
  const abi::LaunchAttribute cooperative{abi::LaunchAttributeId::cooperative, {{1}}};
  return call([&](Runtime& runtime) {
    launch(runtime, function, arguments, {grid, block, shared_bytes, stream, &cooperative, 1});
  });
}
PER_THREAD_TWIN(cudaLaunchCooperativeKernel, _ptsz);

Error cudaLaunchKernelExC(const abi::LaunchConfiguration* configuration, const void* function, void** arguments) {
  return call([&](Runtime& runtime) { launch(runtime, function, arguments, given(configuration)); });
}
PER_THREAD_TWIN(cudaLaunchKernelExC, _ptsz);

// A kernel's handle is its host address, so that every call takes either.
Error __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return Error::success;
}

Error cudaGetKernel(const void** kernel, const void* function) {
  return call([&](Runtime& runtime) {
    runtime.loader.function(function);
    given(kernel) = function;
  });
}

Error cudaGetFuncBySymbol(const void** handle, const void* function) { return cudaGetKernel(handle, function); }

Error cudaFuncGetAttributes(abi::FunctionAttributes* attributes, const void* function) {
  return call([&](Runtime& runtime) {
    given(attributes) = attributes_of(runtime.device.config(), runtime.loader.function(function));
  });
}

Error cudaFuncSetAttribute(const void* function, int attribute, int value) {
  return call([&](Runtime& runtime) {
    set_attribute(runtime.device.config(), runtime.loader.function(function), attribute, value);
  });
}

Error cudaKernelSetAttributeForDevice(const void* kernel, int attribute, int value, int device) {
  const Error error = query([&](Runtime&) { require_device(device); });
  return error != Error::success ? error : cudaFuncSetAttribute(kernel, attribute, value);
}

Error cudaFuncSetCacheConfig(const void* function, int preference) {
  return call(
      [&](Runtime& runtime) { runtime.loader.function(function).cache_carveout_pct = carveout_for(preference); });
}

// Banks have been four bytes wide since Maxwell, whatever is asked for.
Error cudaFuncSetSharedMemConfig(const void* function, int /*bank_size*/) {
  return call([&](Runtime& runtime) { runtime.loader.function(function); });
}

Error cudaFuncGetName(const char** name, const void* function) {
  return call([&](Runtime& runtime) { given(name) = runtime.loader.function(function).signature().name.c_str(); });
}

Error cudaFuncGetParamCount(const void* function, size_t* count) {
  return call(
      [&](Runtime& runtime) { given(count) = runtime.loader.function(function).signature().parameters.size(); });
}

Error cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return call([&](Runtime& runtime) {
    const auto& parameters = runtime.loader.function(function).signature().parameters;
    require(index < parameters.size());
    given(offset) = parameters[index].offset;
    store_if_wanted(bytes, parameters[index].size);
  });
}

Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                    size_t shared_bytes) {
  return call([&](Runtime& runtime) {
    given(blocks) = blocks_per_sm(runtime, runtime.loader.function(function), threads, shared_bytes);
  });
}

// The one flag is about a cache mode of Maxwell's.
Error cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                             size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

Error cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks, int threads) {
  return call([&](Runtime& runtime) {
    given(shared_bytes) = available_shared_bytes(runtime, runtime.loader.function(function), blocks, threads);
  });
}

}  // extern "C"
}  // namespace warpsim::cuda
