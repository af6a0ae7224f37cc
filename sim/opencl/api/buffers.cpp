// Creating buffers and sub-buffers.
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "sim/opencl/info.h"

namespace warpsim::opencl {
namespace {

constexpr cl_mem_flags device_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_memory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags) {
  require((flags & ~(device_access | host_access | host_memory)) == 0);
  require(std::popcount(flags & device_access) <= 1 && std::popcount(flags & host_access) <= 1);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & host_memory) == CL_MEM_USE_HOST_PTR);
}

// A sub-buffer may allow less than its parent, and takes from it what it does not say.
cl_mem_flags inherit(cl_mem_flags own, cl_mem_flags parent) {
  check_flags(own);
  require((own & host_memory) == 0);
  const cl_mem_flags device = (own & device_access) != 0 ? own & device_access : parent & device_access;
  const cl_mem_flags host = (own & host_access) != 0 ? own & host_access : parent & host_access;
  require((parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)) == 0 || device == (parent & device_access));
  require((parent & host_access) == 0 || host == (parent & host_access) || host == CL_MEM_HOST_NO_ACCESS);
  return device | host | (parent & host_memory);
}

}  // namespace

extern "C" {

// As on a real GPU, a buffer that uses a host pointer has a copy on the device, and mapping keeps the two in step.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer, cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Context> owner = runtime.contexts.share(context);
    check_flags(flags);
    require(size != 0 && size <= runtime.largest_buffer(), CL_INVALID_BUFFER_SIZE);
    require((host_pointer != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
            CL_INVALID_HOST_PTR);
    exec::Memory& memory = runtime.memory();
    const auto allocate = [&] {
      return memory.allocate(size, exec::Allocation::Kind::device, fmt::format("buffer {}", runtime.buffers_made));
    };
    std::optional<exec::Address> address = allocate();
    if (!address) {
      // Queued commands may be all that keeps released buffers.
      wait_until([&] { return runtime.device.idle(); });
      runtime.scheduler.update();
      address = allocate();
    }
    require(address.has_value(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    ++runtime.buffers_made;
    if (host_pointer != nullptr) {
      std::memcpy(memory.bytes(*address, size).data(), host_pointer, size);
      memory.note_written(*address, size);
    }
    std::byte* used = (flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(host_pointer) : nullptr;
    return runtime.buffers.create(runtime, owner, flags == 0 ? CL_MEM_READ_WRITE : flags, *address, size, used)->handle;
  });
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* description,
                         cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Buffer> parent = runtime.buffers.share(buffer);
    require(!parent->parent, CL_INVALID_MEM_OBJECT);
    const cl_mem_flags all_flags = inherit(flags, parent->flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description != nullptr);
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
    require(size != 0, CL_INVALID_BUFFER_SIZE);
    require(origin <= parent->size && size <= parent->size - origin);
    if (origin % Buffer::alignment != 0) {
      throw Failure{CL_MISALIGNED_SUB_BUFFER_OFFSET,
                    fmt::format("the origin is {}, but must be a multiple of {}", origin, Buffer::alignment)};
    }
    std::byte* used = parent->host_pointer != nullptr ? parent->host_pointer + origin : nullptr;
    return runtime.buffers.create(runtime, parent->context, all_flags, parent->address + origin, size, used, parent)
        ->handle;
  });
}

cl_int clRetainMemObject(cl_mem buffer) {
  return call([&](Runtime& runtime) { runtime.buffers.retain(buffer); });
}

cl_int clReleaseMemObject(cl_mem buffer) {
  return call([&](Runtime& runtime) { runtime.buffers.release(buffer); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*notify)(cl_mem, void*), void* data) {
  return call([&](Runtime& runtime) {
    Buffer& buffer = runtime.buffers[handle];
    require(notify != nullptr);
    buffer.destructor_callbacks.emplace_back([=] { notify(handle, data); });
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Buffer& buffer = runtime.buffers[handle];
    switch (name) {
      case CL_MEM_TYPE:
        return Info::of<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
      case CL_MEM_FLAGS:
        return Info::of(buffer.flags);
      case CL_MEM_SIZE:
        return Info::of(buffer.size);
      case CL_MEM_HOST_PTR:
        return Info::of(buffer.host_pointer);
      case CL_MEM_MAP_COUNT:
        return Info::of(static_cast<cl_uint>(buffer.mappings.size()));
      case CL_MEM_REFERENCE_COUNT:
        return Info::of(runtime.buffers.references(handle));
      case CL_MEM_CONTEXT:
        return Info::of(buffer.context->handle);
      case CL_MEM_ASSOCIATED_MEMOBJECT:
        return Info::of(buffer.parent ? buffer.parent->handle : nullptr);
      case CL_MEM_OFFSET:
        return Info::of<size_t>(buffer.parent ? buffer.address - buffer.parent->address : 0);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
