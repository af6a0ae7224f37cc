// What an ICD loader sees: the table through which it makes every call, and the calls that are refused.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <tuple>

#include "sim/opencl/process.h"

// After error.h, which says which version to declare.
#include <CL/cl_icd.h>

namespace warpsim::opencl {
namespace {

// A string as a template's argument.
template <size_t size>
struct Name {
  constexpr Name(const char (&name)[size]) { std::copy_n(name, size, text); }  // NOLINT(google-explicit-constructor)
  char text[size];
};

// The specification gives a device without images a code for each call.
// One that returns a handle takes the code's address last.
template <Name name, cl_int code, class Result, class... Arguments>
Result no_images(Arguments... arguments) {
  call([](Runtime&) { throw Failure{code, "the device does not support images"}; }, name.text);
  if constexpr (std::is_pointer_v<Result>) {
    if (cl_int* error = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...))) *error = code;
    return nullptr;
  } else {
    return code;
  }
}

// Stops the run.
template <Name name, class Result, class... Arguments>
Result unsupported(Arguments... /*arguments*/) {
  call([](Runtime&) {
    throw std::invalid_argument(fmt::format("{}: {} is not supported: the platform is OpenCL 1.2, without GL sharing",
                                            program_invocation_name, name.text));
  });
  return Result();
}

cl_int list_no_image_formats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/, cl_uint capacity,
                             cl_image_format* formats, cl_uint* count) {
  return call([&](Runtime& runtime) {
    runtime.contexts.check(context);
    require(formats == nullptr || capacity != 0);
    if (count != nullptr) *count = 0;
  });
}

// Only a macro can make a call's name into a member, a function and a string.
#define SUPPORTED(name) table.name = name
#define NO_IMAGES(name, code) table.name = no_images<#name, code>
#define UNSUPPORTED(name) table.name = unsupported<#name>

void add_supported(cl_icd_dispatch& table) {
  // clang-format off
  SUPPORTED(clGetPlatformIDs); SUPPORTED(clGetPlatformInfo); SUPPORTED(clGetExtensionFunctionAddress);
  SUPPORTED(clGetExtensionFunctionAddressForPlatform); SUPPORTED(clUnloadCompiler); SUPPORTED(clUnloadPlatformCompiler);
  SUPPORTED(clGetDeviceIDs); SUPPORTED(clGetDeviceInfo); SUPPORTED(clCreateSubDevices); SUPPORTED(clRetainDevice);
  SUPPORTED(clReleaseDevice); SUPPORTED(clCreateContext); SUPPORTED(clCreateContextFromType);
  SUPPORTED(clRetainContext); SUPPORTED(clReleaseContext); SUPPORTED(clGetContextInfo);
  SUPPORTED(clCreateCommandQueue); SUPPORTED(clCreateCommandQueueWithProperties); SUPPORTED(clRetainCommandQueue);
  SUPPORTED(clReleaseCommandQueue); SUPPORTED(clGetCommandQueueInfo); SUPPORTED(clFlush); SUPPORTED(clFinish);
  SUPPORTED(clEnqueueMarker); SUPPORTED(clEnqueueMarkerWithWaitList); SUPPORTED(clEnqueueBarrier);
  SUPPORTED(clEnqueueBarrierWithWaitList); SUPPORTED(clEnqueueWaitForEvents);
  SUPPORTED(clCreateBuffer); SUPPORTED(clCreateSubBuffer); SUPPORTED(clRetainMemObject); SUPPORTED(clReleaseMemObject);
  SUPPORTED(clGetMemObjectInfo); SUPPORTED(clSetMemObjectDestructorCallback); SUPPORTED(clEnqueueReadBuffer);
  SUPPORTED(clEnqueueWriteBuffer); SUPPORTED(clEnqueueCopyBuffer); SUPPORTED(clEnqueueReadBufferRect);
  SUPPORTED(clEnqueueWriteBufferRect); SUPPORTED(clEnqueueCopyBufferRect); SUPPORTED(clEnqueueFillBuffer);
  SUPPORTED(clEnqueueMapBuffer); SUPPORTED(clEnqueueUnmapMemObject); SUPPORTED(clEnqueueMigrateMemObjects);
  SUPPORTED(clCreateProgramWithSource); SUPPORTED(clCreateProgramWithBinary);
  SUPPORTED(clCreateProgramWithBuiltInKernels); SUPPORTED(clRetainProgram); SUPPORTED(clReleaseProgram);
  SUPPORTED(clBuildProgram); SUPPORTED(clCompileProgram); SUPPORTED(clLinkProgram); SUPPORTED(clGetProgramInfo);
  SUPPORTED(clGetProgramBuildInfo);
  SUPPORTED(clCreateKernel); SUPPORTED(clCreateKernelsInProgram); SUPPORTED(clRetainKernel); SUPPORTED(clReleaseKernel);
  SUPPORTED(clSetKernelArg); SUPPORTED(clGetKernelInfo); SUPPORTED(clGetKernelArgInfo);
  SUPPORTED(clGetKernelWorkGroupInfo); SUPPORTED(clEnqueueNDRangeKernel); SUPPORTED(clEnqueueTask);
  SUPPORTED(clEnqueueNativeKernel);
  SUPPORTED(clCreateUserEvent); SUPPORTED(clSetUserEventStatus); SUPPORTED(clSetEventCallback);
  SUPPORTED(clWaitForEvents); SUPPORTED(clRetainEvent); SUPPORTED(clReleaseEvent); SUPPORTED(clGetEventInfo);
  SUPPORTED(clGetEventProfilingInfo);
  // clang-format on
}

void add_refusals(cl_icd_dispatch& table) {
  table.clGetSupportedImageFormats = list_no_image_formats;
  NO_IMAGES(clCreateImage, CL_INVALID_OPERATION);
  NO_IMAGES(clCreateImage2D, CL_INVALID_OPERATION);
  NO_IMAGES(clCreateImage3D, CL_INVALID_OPERATION);
  NO_IMAGES(clCreateSampler, CL_INVALID_OPERATION);
  NO_IMAGES(clGetImageInfo, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueReadImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueWriteImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueCopyImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueFillImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueMapImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueCopyImageToBuffer, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clEnqueueCopyBufferToImage, CL_INVALID_MEM_OBJECT);
  NO_IMAGES(clRetainSampler, CL_INVALID_SAMPLER);
  NO_IMAGES(clReleaseSampler, CL_INVALID_SAMPLER);
  NO_IMAGES(clGetSamplerInfo, CL_INVALID_SAMPLER);
  // clang-format off
  UNSUPPORTED(clSetCommandQueueProperty); UNSUPPORTED(clCreateFromGLBuffer); UNSUPPORTED(clCreateFromGLTexture);
  UNSUPPORTED(clCreateFromGLTexture2D); UNSUPPORTED(clCreateFromGLTexture3D); UNSUPPORTED(clCreateFromGLRenderbuffer);
  UNSUPPORTED(clGetGLObjectInfo); UNSUPPORTED(clGetGLTextureInfo); UNSUPPORTED(clEnqueueAcquireGLObjects);
  UNSUPPORTED(clEnqueueReleaseGLObjects); UNSUPPORTED(clGetGLContextInfoKHR); UNSUPPORTED(clCreateEventFromGLsyncKHR);
  UNSUPPORTED(clCreateFromEGLImageKHR); UNSUPPORTED(clEnqueueAcquireEGLObjectsKHR);
  UNSUPPORTED(clEnqueueReleaseEGLObjectsKHR); UNSUPPORTED(clCreateEventFromEGLSyncKHR);
  UNSUPPORTED(clCreateSubDevicesEXT); UNSUPPORTED(clRetainDeviceEXT); UNSUPPORTED(clReleaseDeviceEXT);
  UNSUPPORTED(clCreatePipe); UNSUPPORTED(clGetPipeInfo); UNSUPPORTED(clSVMAlloc); UNSUPPORTED(clSVMFree);
  UNSUPPORTED(clEnqueueSVMFree); UNSUPPORTED(clEnqueueSVMMemcpy); UNSUPPORTED(clEnqueueSVMMemFill);
  UNSUPPORTED(clEnqueueSVMMap); UNSUPPORTED(clEnqueueSVMUnmap); UNSUPPORTED(clCreateSamplerWithProperties);
  UNSUPPORTED(clSetKernelArgSVMPointer); UNSUPPORTED(clSetKernelExecInfo); UNSUPPORTED(clGetKernelSubGroupInfoKHR);
  UNSUPPORTED(clCloneKernel); UNSUPPORTED(clCreateProgramWithIL); UNSUPPORTED(clEnqueueSVMMigrateMem);
  UNSUPPORTED(clGetDeviceAndHostTimer); UNSUPPORTED(clGetHostTimer); UNSUPPORTED(clGetKernelSubGroupInfo);
  UNSUPPORTED(clSetDefaultDeviceCommandQueue); UNSUPPORTED(clSetProgramReleaseCallback);
  UNSUPPORTED(clSetProgramSpecializationConstant); UNSUPPORTED(clCreateBufferWithProperties);
  UNSUPPORTED(clCreateImageWithProperties); UNSUPPORTED(clSetContextDestructorCallback);
  // clang-format on
}

const cl_icd_dispatch* dispatch_table() {
  static const cl_icd_dispatch filled = [] {
    cl_icd_dispatch table{};
    add_supported(table);
    add_refusals(table);
    return table;
  }();
  return &filled;
}

}  // namespace

void* new_handle() {
  static std::deque<const cl_icd_dispatch*> handles;
  return &handles.emplace_back(dispatch_table());
}

cl_platform_id the_platform() {
  static const cl_icd_dispatch* platform = dispatch_table();
  return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id the_device() {
  static const cl_icd_dispatch* device = dispatch_table();
  return reinterpret_cast<cl_device_id>(&device);
}

}  // namespace warpsim::opencl
