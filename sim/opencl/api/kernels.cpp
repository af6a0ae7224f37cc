// Kernel objects: creating them, setting their arguments and asking about them.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/lanes.h"
#include "sim/opencl/compiler/launch.h"
#include "sim/opencl/info.h"

namespace warpsim::opencl {
namespace {

using Role = isa::Parameter::Role;

std::shared_ptr<Program> executable(Runtime& runtime, cl_program handle) {
  std::shared_ptr<Program> program = runtime.programs.share(handle);
  require(program->module != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return program;
}

cl_kernel make_kernel(Runtime& runtime, const std::shared_ptr<Program>& program, size_t index) {
  const std::shared_ptr<Kernel> kernel = runtime.kernels.create(program, index);
  ++program->kernel_objects;
  kernel->arguments.resize(kernel->info().arguments.size());
  return kernel->handle;
}

Kernel::Argument read_argument(Runtime& runtime, const Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const isa::Parameter& parameter = kernel.signature().parameters[index];
  const auto refuse = [&](cl_int code, const std::string& need) {
    return Failure{code, fmt::format("argument {} of {}, `{} {}`, needs {}", index, kernel.info().name,
                                     parameter.declared, parameter.name, need)};
  };
  if (parameter.role == Role::shared) {
    if (value != nullptr || size == 0)
      throw refuse(value != nullptr ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE, "a size, and a null value");
    return {.local_bytes = size};
  }
  if (size != parameter.size) throw refuse(CL_INVALID_ARG_SIZE, fmt::format("{} bytes, not {}", parameter.size, size));
  if (parameter.role == Role::buffer) {
    cl_mem buffer = value == nullptr ? nullptr : *static_cast<const cl_mem*>(value);
    if (buffer != nullptr && !runtime.buffers.contains(buffer)) throw refuse(CL_INVALID_MEM_OBJECT, "a live cl_mem");
    return {.buffer = buffer};
  }
  require(value != nullptr, CL_INVALID_ARG_VALUE);
  const auto* bytes = static_cast<const std::byte*>(value);
  return {.value = {bytes, bytes + size}};
}

cl_kernel_arg_type_qualifier qualifiers_of(const ArgumentInfo& argument) {
  const auto flag = [&](std::string_view word, cl_kernel_arg_type_qualifier bit) {
    return argument.qualifiers.find(word) != std::string::npos ? bit : 0;
  };
  return flag("const", CL_KERNEL_ARG_TYPE_CONST) | flag("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
         flag("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

cl_ulong local_bytes(const Kernel& kernel) {
  uint32_t dynamic = 0;
  for (const std::optional<Kernel::Argument>& argument : kernel.arguments) {
    if (argument && argument->local_bytes != 0) place_local(kernel.loaded().kernel, dynamic, argument->local_bytes);
  }
  return kernel.loaded().kernel.shared_bytes + dynamic;
}

}  // namespace

extern "C" {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Program> program = executable(runtime, handle);
    require(name != nullptr);
    const auto found = std::ranges::find(program->kernels, name, &KernelInfo::name);
    require(found != program->kernels.end(), CL_INVALID_KERNEL_NAME);
    return make_kernel(runtime, program, found - program->kernels.begin());
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Program> program = executable(runtime, handle);
    require(kernels == nullptr || capacity >= program->kernels.size());
    for (size_t i = 0; kernels != nullptr && i < program->kernels.size(); ++i)
      kernels[i] = make_kernel(runtime, program, i);
    if (count != nullptr) *count = static_cast<cl_uint>(program->kernels.size());
  });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return call([&](Runtime& runtime) { runtime.kernels.retain(kernel); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return call([&](Runtime& runtime) { runtime.kernels.release(kernel); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return call([&](Runtime& runtime) {
    Kernel& kernel = runtime.kernels[handle];
    require(index < kernel.arguments.size(), CL_INVALID_ARG_INDEX);
    kernel.arguments[index] = read_argument(runtime, kernel, index, size, value);
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Kernel& kernel = runtime.kernels[handle];
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME:
        return Info::text(kernel.info().name);
      case CL_KERNEL_NUM_ARGS:
        return Info::of(static_cast<cl_uint>(kernel.arguments.size()));
      case CL_KERNEL_REFERENCE_COUNT:
        return Info::of(runtime.kernels.references(handle));
      case CL_KERNEL_CONTEXT:
        return Info::of(kernel.program->context->handle);
      case CL_KERNEL_PROGRAM:
        return Info::of(kernel.program->handle);
      case CL_KERNEL_ATTRIBUTES:
        return Info::text(kernel.info().attributes);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    constexpr std::array<cl_kernel_arg_address_qualifier, 4> spaces{
        CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
        CL_KERNEL_ARG_ADDRESS_LOCAL};
    const std::vector<ArgumentInfo>& arguments = runtime.kernels[handle].info().arguments;
    require(index < arguments.size(), CL_INVALID_ARG_INDEX);
    if (!runtime.kernels[handle].program->describes_arguments)
      throw Failure{CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "build the program with -cl-kernel-arg-info"};
    const ArgumentInfo& argument = arguments[index];
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return Info::of(spaces.at(static_cast<size_t>(argument.space)));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return Info::of<cl_kernel_arg_access_qualifier>(CL_KERNEL_ARG_ACCESS_NONE);
      case CL_KERNEL_ARG_TYPE_NAME:
        return Info::text(argument.type);
      case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return Info::of(qualifiers_of(argument));
      case CL_KERNEL_ARG_NAME:
        return Info::text(argument.name);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Kernel& kernel = runtime.kernels[handle];
    if (device != nullptr) require_device(device);
    const isa::Dim3 required = kernel.info().required_block.value_or(isa::Dim3{0, 0, 0});
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE:
        return Info::of<size_t>(required.x != 0 ? required.count() : kernel.most_threads(runtime.device.config()));
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return Info::of(Sizes{required.x, required.y, required.z});
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return Info::of<size_t>(isa::warp_size);
      case CL_KERNEL_LOCAL_MEM_SIZE:
        return Info::of(local_bytes(kernel));
      case CL_KERNEL_PRIVATE_MEM_SIZE:
        return Info::of<cl_ulong>(kernel.loaded().kernel.stack_bytes);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
