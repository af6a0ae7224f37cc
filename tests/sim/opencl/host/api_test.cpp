// The API, against what the OpenCL 1.2 specification says of each call.
#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "tests/sim/opencl/host/platform.h"

namespace warpsim::opencl {
namespace {

using Api = Platform;
using Sizes = std::array<size_t, 3>;

constexpr const char* scale_and_add =
    "kernel void test(global int* p, int a, int b) { p += get_global_id(0); *p = *p * a + b; }";

cl_ulong time_of(cl_event event, cl_profiling_info name) {
  cl_ulong time = 0;
  EXPECT_OK(clGetEventProfilingInfo(event, name, sizeof time, &time, nullptr));
  return time;
}

TEST_F(Api, CopiesAndFillsRunsAndBoxes) {
  Ints values(16);
  std::iota(values.begin(), values.end(), 0);
  cl_mem grid = buffer_of(values);
  const Sizes corner{0, 0, 0};
  const Sizes middle{4, 1, 0};
  const Sizes right{8, 0, 0};
  const Sizes square{8, 2, 1};
  Ints box(4);
  EXPECT_OK(clEnqueueReadBufferRect(queue, grid, CL_TRUE, middle.data(), corner.data(), square.data(), 16, 0, 0, 0,
                                    box.data(), 0, nullptr, nullptr));
  EXPECT_EQ(box, (Ints{5, 6, 9, 10}));
  EXPECT_OK(clEnqueueWriteBufferRect(queue, grid, CL_FALSE, corner.data(), corner.data(), square.data(), 16, 0, 0, 0,
                                     box.data(), 0, nullptr, nullptr));
  const auto copy_corner = [&](const Sizes& to) {
    return clEnqueueCopyBufferRect(queue, grid, grid, corner.data(), to.data(), square.data(), 16, 0, 16, 0, 0, nullptr,
                                   nullptr);
  };
  EXPECT_EQ(copy_corner(middle), CL_MEM_COPY_OVERLAP);
  EXPECT_OK(copy_corner(right));
  const std::array pattern{-1, -2};
  EXPECT_OK(clEnqueueFillBuffer(queue, grid, &pattern, sizeof pattern, 32, 24, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyBuffer(queue, grid, grid, 4, 60, 4, 0, nullptr, nullptr));
  EXPECT_EQ(read(grid), (Ints{5, 6, 5, 6, 9, 10, 9, 10, -1, -2, -1, -2, -1, -2, 14, 6}));
  EXPECT_EQ(clEnqueueReadBuffer(queue, grid, CL_TRUE, 60, 8, box.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, grid, CL_TRUE, SIZE_MAX, 2, box.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Api, AWriteSeesTheReadQueuedBeforeIt) {
  cl_mem from = buffer_of(Ints{7});
  cl_mem to = buffer_of(Ints{0});
  int between = 0;
  EXPECT_OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, 4, &between, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueWriteBuffer(queue, to, CL_FALSE, 0, 4, &between, 0, nullptr, nullptr));
  EXPECT_EQ(read(to), Ints{7});
}

TEST_F(Api, MappingKeepsAHostPointerAndItsSubBufferInStep) {
  Ints host(64, 1);
  cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, host.data(), nullptr);
  cl_buffer_region region{4, 8};
  cl_int error = 0;
  clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
  EXPECT_EQ(error, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  region.origin = 128;
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  cl_kernel kernel = build(scale_and_add);
  set_arguments(kernel, part, 3, 4);
  launch(kernel, 2);
  void* mapped = clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE, 0, 8, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[32]);
  EXPECT_EQ(Ints(&host[31], &host[35]), (Ints{1, 7, 7, 1}));
  host[33] = 9;
  EXPECT_OK(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(whole), host);
}

TEST_F(Api, ABufferOutlivesItsReleaseUntilItsCommandsEnd) {
  cl_mem buffer = buffer_of(Ints{1});
  bool destroyed = false;
  EXPECT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed));
  cl_kernel kernel = build(scale_and_add);
  set_arguments(kernel, buffer, 1, 1);
  launch(kernel, 1);
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_FALSE(destroyed);
  EXPECT_OK(clFinish(queue));
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(clRetainMemObject(buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Api, AUserEventHoldsItsQueueUntilAnotherThreadSetsIt) {
  cl_mem buffer = buffer_of(Ints{1});
  cl_kernel kernel = build(scale_and_add);
  cl_event gate = clCreateUserEvent(context, nullptr);
  set_arguments(kernel, buffer, 2, 0);
  launch(kernel, 1, {gate});
  set_arguments(kernel, buffer, 1, 5);
  EXPECT_EQ(status_of(launch(kernel, 1)), CL_QUEUED);
  const std::jthread opener([&] { clSetUserEventStatus(gate, CL_COMPLETE); });
  EXPECT_EQ(read(buffer), Ints{7});
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Api, AFailedUserEventFailsWhatWaitsForIt) {
  cl_mem buffer = buffer_of(Ints{1});
  cl_kernel kernel = build(scale_and_add);
  set_arguments(kernel, buffer, 2, 0);
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event last = launch(kernel, 1, {launch(kernel, 1, {gate})});
  EXPECT_OK(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(status_of(last), 0);
  EXPECT_EQ(read(buffer), Ints{1});
}

TEST_F(Api, AnOutOfOrderQueuePassesAHeldCommandButNotABarrier) {
  queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = buffer_of(Ints{1});
  cl_kernel kernel = build(scale_and_add);
  cl_event gate = clCreateUserEvent(context, nullptr);
  set_arguments(kernel, buffer, 10, 0);
  launch(kernel, 1, {gate});
  set_arguments(kernel, buffer, 1, 2);
  cl_event passing = launch(kernel, 1);
  EXPECT_OK(clWaitForEvents(1, &passing));
  EXPECT_OK(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  cl_event behind = launch(kernel, 1);
  EXPECT_EQ(status_of(behind), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(read(buffer), Ints{(1 + 2) * 10 + 2});
}

TEST_F(Api, ACallbackComesWithNoWaitAndMayCallTheApi) {
  cl_kernel kernel = build(scale_and_add);
  set_arguments(kernel, buffer_of(Ints{1}), 2, 0);
  cl_event told = clCreateUserEvent(context, nullptr);
  const auto tell = [](cl_event, cl_int status, void* event) {
    clSetUserEventStatus(static_cast<cl_event>(event), status);
  };
  EXPECT_OK(clSetEventCallback(launch(kernel, 1), CL_COMPLETE, tell, told));
  EXPECT_EQ(status_of(told), CL_COMPLETE);
}

TEST_F(Api, ProfilingTimesFollowTheQueuesOrder) {
  cl_kernel kernel = build(scale_and_add);
  set_arguments(kernel, buffer_of(Ints(256)), 2, 0);
  cl_event first = launch(kernel, 256);
  queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_event second = launch(kernel, 256, {first});
  while (status_of(second) != CL_COMPLETE) {
  }
  std::vector<cl_ulong> times;
  for (const cl_profiling_info name :
       {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END})
    times.push_back(time_of(first, name));
  times.push_back(time_of(second, CL_PROFILING_COMMAND_START));
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_LT(times[2], times[3]);
}

TEST_F(Api, RefusesLaunchesWithTheSpecificationsCodes) {
  cl_kernel kernel = build("kernel void test(local int* p) { p[get_local_id(0)] = 0; }");
  const auto code = [&](cl_uint dimensions, Sizes global, Sizes local) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, global.data(), local.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(code(1, {32}, {32}), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 4, nullptr), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 0, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_OK(clSetKernelArg(kernel, 0, SIZE_MAX, nullptr));
  EXPECT_EQ(code(1, {32}, {32}), CL_OUT_OF_RESOURCES);
  EXPECT_OK(clSetKernelArg(kernel, 0, 128, nullptr));
  EXPECT_EQ(code(4, {32}, {32}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(code(1, {0}, {32}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(code(1, {48}, {32}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(code(2, {64, 64}, {64, 64}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(code(3, {1, 1, 128}, {1, 1, 128}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_OK(code(1, {32}, {32}));
}

TEST_F(Api, AFailedBuildLeavesItsCauseInTheLog) {
  struct Case {
    const char* source;
    const char* options;
    cl_int code;
    const char* phrase;
  };
  for (const Case& each :
       std::vector<Case>{{"\nkernel void test() { oops; }", "", CL_BUILD_PROGRAM_FAILURE,
                          "program.cl:2:22: error: use of undeclared"},
                         {"int f(); kernel void test(global int* p) { *p = f(); }", "", CL_BUILD_PROGRAM_FAILURE,
                          "`f` is used but never"},
                         {"kernel void test(image2d_t i, global int* p) { *p = get_image_width(i); }", "",
                          CL_BUILD_PROGRAM_FAILURE, "images"},
                         {"", "-cl-mad-enabled", CL_INVALID_BUILD_OPTIONS, "did you mean '-cl-mad-enable'"}}) {
    cl_program program = program_from(each.source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, each.options, nullptr, nullptr), each.code) << each.source;
    EXPECT_NE(log_of(program).find(each.phrase), std::string::npos) << log_of(program);
  }
}

TEST_F(Api, LinksObjectsAndLibrariesAndReloadsTheBinary) {
  cl_program header = program_from("int triple(int); extern constant int base;");
  const char* header_name = "lib/triple.h";
  cl_program user =
      program_from("#include <lib/triple.h>\nkernel void test(global int* p) { *p = triple(*p) + base + MORE; }");
  cl_program part = program_from("constant int base = 100; int triple(int x) { return mad24(3, x, 0); }");
  EXPECT_OK(clCompileProgram(user, 0, nullptr, "-D \"MORE=(1 + 1)\"", 1, &header, &header_name, nullptr, nullptr))
      << log_of(user);
  EXPECT_OK(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const std::array inputs{clLinkProgram(context, 0, nullptr, "-create-library", 1, &part, nullptr, nullptr, nullptr),
                          user};
  cl_int error = 0;
  cl_program whole = clLinkProgram(context, 0, nullptr, "", 2, inputs.data(), nullptr, nullptr, &error);
  ASSERT_EQ(error, CL_SUCCESS) << log_of(whole);

  const auto size = info<size_t>(clGetProgramInfo, whole, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  EXPECT_OK(clGetProgramInfo(whole, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  const size_t cut = size / 2;
  clCreateProgramWithBinary(context, 1, &device, &cut, &bytes, nullptr, &error);
  EXPECT_EQ(error, CL_INVALID_BINARY);
  cl_program reloaded = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  EXPECT_OK(clBuildProgram(reloaded, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(reloaded, "test", nullptr);
  cl_mem buffer = buffer_of(Ints{5});
  set_arguments(kernel, buffer);
  launch(kernel, 1);
  EXPECT_EQ(read(buffer), Ints{117});
}

TEST_F(Api, DescribesAKernelAsItWasDeclared) {
  cl_kernel kernel = build(R"(typedef float4 real4;
      kernel __attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(uint2))) void test(local int* a, constant real4* restrict b) {})",
                           "-cl-kernel-arg-info");
  using Text = std::array<char, 64>;
  const auto second = [](cl_kernel object, auto... rest) { return clGetKernelArgInfo(object, 1, rest...); };
  EXPECT_STREQ(info<Text>(second, kernel, CL_KERNEL_ARG_NAME).data(), "b");
  EXPECT_STREQ(info<Text>(second, kernel, CL_KERNEL_ARG_TYPE_NAME).data(), "real4*");
  EXPECT_EQ(info<cl_uint>(second, kernel, CL_KERNEL_ARG_ADDRESS_QUALIFIER), cl_uint{CL_KERNEL_ARG_ADDRESS_CONSTANT});
  EXPECT_EQ(info<cl_ulong>(second, kernel, CL_KERNEL_ARG_TYPE_QUALIFIER),
            cl_ulong{CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT});
  EXPECT_STREQ(info<Text>(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES).data(),
               "reqd_work_group_size(8,4,1) vec_type_hint(uint2)");
}

// It fails the whole run, so it is run alone.
TEST_F(Api, DISABLED_AFaultFailsItsEventAndThoseAfterIt) {
  cl_kernel kernel = build("kernel void test(global int* p) {\n  p[get_global_id(0)] = 1;\n}");
  set_arguments(kernel, buffer_of(Ints(8)));
  const std::array events{launch(kernel, 8), launch(kernel, 9), launch(kernel, 8)};
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(status_of(events[0]), CL_COMPLETE);
  EXPECT_EQ(status_of(events[1]), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(status_of(events[2]), CL_OUT_OF_RESOURCES);
  cl_mem later = buffer_of(Ints(2));
  set_arguments(kernel, later);
  launch(kernel, 2);
  EXPECT_EQ(read(later), (Ints{1, 1}));
}

}  // namespace
}  // namespace warpsim::opencl
