// The commands that run kernels.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "sim/config/device_parameters.h"
#include "sim/gpu/launch_check.h"
#include "sim/opencl/compiler/launch.h"
#include "sim/opencl/process.h"

namespace warpsim::opencl {
namespace {

// As the program gave it.
struct Range {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};

Sizes padded(const size_t* sizes, cl_uint count, size_t rest) {
  Sizes all{rest, rest, rest};
  if (sizes != nullptr) std::copy_n(sizes, count, all.begin());
  return all;
}

Sizes sides_of(isa::Dim3 shape) { return {shape.x, shape.y, shape.z}; }

Failure refusal(cl_int code, const Kernel& kernel, const std::string& reason) {
  return {code, fmt::format("cannot launch {}: {}", kernel.info().name, reason)};
}

isa::Dim3 block_of(const config::Config& config, const Kernel& kernel, const Range& range, const Sizes& global) {
  const std::optional<isa::Dim3>& required = kernel.info().required_block;
  if (range.local == nullptr && !required) return choose_block(global, kernel.most_threads(config));
  const Sizes local = range.local == nullptr ? sides_of(*required) : padded(range.local, range.dimensions, 1);
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (local[axis] == 0 || global[axis] % local[axis] != 0) {
      throw refusal(
          CL_INVALID_WORK_GROUP_SIZE, kernel,
          fmt::format("the global size, {}, is not a multiple of the local size, {}", global[axis], local[axis]));
    }
    if (local[axis] > sides_of(gpu::largest_block)[axis]) {
      throw refusal(CL_INVALID_WORK_ITEM_SIZE, kernel,
                    fmt::format("the local size is {}, but may be at most {}", fmt::join(local, ","),
                                fmt::join(sides_of(gpu::largest_block), ",")));
    }
  }
  return {static_cast<uint32_t>(local[0]), static_cast<uint32_t>(local[1]), static_cast<uint32_t>(local[2])};
}

void set_shape(const config::Config& config, const Kernel& kernel, const Range& range, exec::LaunchRequest& request) {
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  const Sizes global = padded(range.global, range.dimensions, 1);
  const Sizes offset = padded(range.offset, range.dimensions, 0);
  require(range.global != nullptr && std::ranges::count(global, 0) == 0, CL_INVALID_GLOBAL_WORK_SIZE);
  request.block = block_of(config, kernel, range, global);
  request.driver_registers = driver_registers(range.dimensions, offset);
  const auto groups = [&](size_t axis) {
    require(offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET);
    const uint64_t count = global[axis] / sides_of(request.block)[axis];
    if (const uint64_t most = sides_of(gpu::largest_grid)[axis]; count > most) {
      throw refusal(CL_INVALID_GLOBAL_WORK_SIZE, kernel,
                    fmt::format("dimension {} has {} work-groups, but may have at most {}", axis, count, most));
    }
    return static_cast<uint32_t>(count);
  };
  request.grid = {groups(0), groups(1), groups(2)};
}

// Returns the buffers among them.
std::vector<std::shared_ptr<Buffer>> set_arguments(Runtime& runtime, const Kernel& kernel,
                                                   exec::LaunchRequest& request) {
  std::vector<std::shared_ptr<Buffer>> buffers;
  request.arguments.resize(kernel.signature().argument_bytes());
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const isa::Parameter& parameter = kernel.signature().parameters[i];
    const std::optional<Kernel::Argument>& argument = kernel.arguments[i];
    if (!argument || (argument->buffer != nullptr && !runtime.buffers.contains(argument->buffer))) {
      throw refusal(
          CL_INVALID_KERNEL_ARGS, kernel,
          fmt::format("argument {}, `{}`, {}", i, parameter.name, argument ? "has been released" : "is not set"));
    }
    uint64_t address = 0;
    if (argument->buffer != nullptr) address = buffers.emplace_back(runtime.buffers.share(argument->buffer))->address;
    if (argument->local_bytes != 0)
      address = place_local(request.kernel->kernel, request.dynamic_shared_bytes, argument->local_bytes);
    const void* value = argument->value.empty() ? static_cast<const void*>(&address) : argument->value.data();
    std::memcpy(&request.arguments[parameter.offset], value, parameter.size);
  }
  return buffers;
}

// The device checks a launch only when it is submitted, which may be long after the call has returned.
void check_fit(const config::Config& config, const Kernel& kernel, const exec::LaunchRequest& request) {
  const uint64_t local_bytes = uint64_t{request.kernel->kernel.shared_bytes} + request.dynamic_shared_bytes;
  if (const uint64_t most = config[config::shared::default_limit]; local_bytes > most) {
    throw refusal(CL_OUT_OF_RESOURCES, kernel,
                  fmt::format("a work-group needs {} bytes of local memory, but may have {} (shared.default_limit)",
                              local_bytes, most));
  }
  try {
    gpu::admit(config, request, std::nullopt);
  } catch (const gpu::BadLaunch& bad) {
    throw Failure{bad.cause == gpu::BadLaunch::Cause::shape ? CL_INVALID_WORK_GROUP_SIZE : CL_OUT_OF_RESOURCES,
                  bad.what()};
  }
}

Command launch_command(Runtime& runtime, cl_command_type type, cl_command_queue queue, cl_kernel handle,
                       const Range& range) {
  const std::shared_ptr<Context>& context = runtime.queues[queue].context;
  const Kernel& kernel = runtime.kernels[handle];
  require(kernel.program->context == context, CL_INVALID_CONTEXT);
  exec::LaunchRequest request{&kernel.loaded()};
  Command command{.type = type, .buffers = set_arguments(runtime, kernel, request)};
  set_shape(runtime.device.config(), kernel, range, request);
  check_fit(runtime.device.config(), kernel, request);
  command.work = [&runtime, request](gpu::StreamId stream) { runtime.device.launch(stream, request); };
  return command;
}

}  // namespace

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* wait_list,
                              cl_event* event) {
  return call([&](Runtime& runtime) {
    runtime.enqueue(
        queue, {count, wait_list, event},
        launch_command(runtime, CL_COMMAND_NDRANGE_KERNEL, queue, kernel, {dimensions, offset, global, local}));
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* wait_list,
                     cl_event* event) {
  return call([&](Runtime& runtime) {
    const size_t one = 1;
    runtime.enqueue(queue, {count, wait_list, event},
                    launch_command(runtime, CL_COMMAND_TASK, queue, kernel, {1, nullptr, &one, &one}));
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue /*queue*/, void (* /*function*/)(void*), void* /*arguments*/,
                             size_t /*size*/, cl_uint /*buffer_count*/, const cl_mem* /*buffers*/,
                             const void** /*places*/, cl_uint /*count*/, const cl_event* /*wait_list*/,
                             cl_event* /*event*/) {
  return call([](Runtime&) { throw Failure{CL_INVALID_OPERATION, "a GPU cannot run the host's functions"}; });
}

}  // extern "C"
}  // namespace warpsim::opencl
