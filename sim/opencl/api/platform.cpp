// The platform, and contexts on it.
#include <algorithm>
#include <span>
#include <string_view>

#include "sim/opencl/info.h"

// After error.h, which says which version to declare.
#include <CL/cl_ext.h>

namespace warpsim::opencl {
namespace {

// Null stands for the only one.
void require_platform(cl_platform_id platform) {
  require(platform == nullptr || platform == the_platform(), CL_INVALID_PLATFORM);
}

void require_gpu_type(cl_device_type type) {
  constexpr cl_device_type ours = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT;
  constexpr cl_device_type others = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require((type & (ours | others)) != 0, CL_INVALID_DEVICE_TYPE);
  require((type & ours) != 0, CL_DEVICE_NOT_FOUND);
}

template <class Handle>
void list_only(Handle only, cl_uint capacity, Handle* list, cl_uint* count) {
  require(list != nullptr ? capacity != 0 : count != nullptr);
  if (list != nullptr) *list = only;
  if (count != nullptr) *count = 1;
}

// With the zero that ends them.
std::vector<cl_context_properties> checked_properties(const cl_context_properties* properties) {
  if (properties == nullptr) return {};
  std::vector<cl_context_properties> names;
  for (const cl_context_properties* pair = properties; pair[0] != 0; pair += 2) {
    require(pair[0] == CL_CONTEXT_PLATFORM || pair[0] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
    require(std::ranges::count(names, pair[0]) == 0, CL_INVALID_PROPERTY);
    if (pair[0] == CL_CONTEXT_PLATFORM) require_platform(reinterpret_cast<cl_platform_id>(pair[1]));
    names.push_back(pair[0]);
  }
  return {properties, properties + 2 * names.size() + 1};
}

}  // namespace

extern "C" {

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return call([&](Runtime&) { list_only(the_platform(), capacity, platforms, count); });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime&) {
    require_platform(platform);
    switch (name) {
      case CL_PLATFORM_PROFILE:
        return Info::text("FULL_PROFILE");
      case CL_PLATFORM_VERSION:
        return Info::text("OpenCL 1.2 warpsim");
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR:
        return Info::text("warpsim");
      case CL_PLATFORM_EXTENSIONS:
        return Info::text("cl_khr_icd");
      case CL_PLATFORM_ICD_SUFFIX_KHR:
        return Info::text("WARPSIM");
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

void* clGetExtensionFunctionAddress(const char* name) {
  const bool known = name != nullptr && std::string_view(name) == "clIcdGetPlatformIDsKHR";
  return known ? reinterpret_cast<void*>(clIcdGetPlatformIDsKHR) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == the_platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

// The compiler is a process that has ended by the time that a build returns.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return call([&](Runtime&) { require_platform(platform); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return call([&](Runtime&) {
    require_platform(platform);
    if (count != nullptr) *count = 0;
    require_gpu_type(type);
    list_only(the_device(), capacity, devices, count);
  });
}

// What a context's callback would be told goes to the report.
cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    require(count != 0 && devices != nullptr && (notify != nullptr || data == nullptr));
    std::ranges::for_each(std::span(devices, count), require_device);
    return runtime.contexts.create(checked_properties(properties))->handle;
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    require(notify != nullptr || data == nullptr);
    require_gpu_type(type);
    return runtime.contexts.create(checked_properties(properties))->handle;
  });
}

cl_int clRetainContext(cl_context context) {
  return call([&](Runtime& runtime) { runtime.contexts.retain(context); });
}

cl_int clReleaseContext(cl_context context) {
  return call([&](Runtime& runtime) { runtime.contexts.release(context); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Context& context = runtime.contexts[handle];
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT:
        return Info::of(runtime.contexts.references(handle));
      case CL_CONTEXT_NUM_DEVICES:
        return Info::of<cl_uint>(1);
      case CL_CONTEXT_DEVICES:
        return Info::of(the_device());
      case CL_CONTEXT_PROPERTIES:
        return Info::of(context.properties);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
