// A context and a queue for tests that are themselves an OpenCL host program, run under `warpsim exec`.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)

namespace warpsim::opencl {

using Ints = std::vector<int>;

class Platform : public testing::Test {
 protected:
  Platform() {
    EXPECT_OK(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
  }

  cl_command_queue new_queue(cl_command_queue_properties properties) {
    return clCreateCommandQueue(context, device, properties, nullptr);
  }

  cl_program program_from(const std::string& source) {
    const char* text = source.c_str();
    return clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  }

  std::string log_of(cl_program program) {
    std::string log(1U << 16U, '\0');
    EXPECT_OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr));
    return log.substr(0, log.find('\0'));
  }

  // The kernel called `test`.
  cl_kernel build(const std::string& source, const char* options = "") {
    cl_program program = program_from(source);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr)) << log_of(program);
    return clCreateKernel(program, "test", nullptr);
  }

  template <class T>
  cl_mem buffer_of(std::vector<T> values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(), nullptr);
  }

  template <class T = int>
  std::vector<T> read(cl_mem buffer) {
    const auto size = info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    std::vector<T> values(size / sizeof(T));
    EXPECT_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
    return values;
  }

  template <class... Values>
  static void set_arguments(cl_kernel kernel, const Values&... values) {
    cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle's size is what is wanted.
    for (const cl_int code : {clSetKernelArg(kernel, index++, sizeof(Values), &values)...}) EXPECT_OK(code);
  }

  cl_event launch(cl_kernel kernel, size_t items, const std::vector<cl_event>& after = {}) {
    cl_event event = nullptr;
    EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, after.size(),
                                     after.empty() ? nullptr : after.data(), &event));
    return event;
  }

  template <class T, class Query, class Object>
  static T info(Query query, Object object, cl_uint name) {
    T value{};
    EXPECT_OK(query(object, name, sizeof(T), &value, nullptr));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }

  static cl_int status_of(cl_event event) {
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

}  // namespace warpsim::opencl
