// An ordinary OpenCL program. It runs the three kernels beside it, and checks each against the host's own result.
//   cc examples/opencl/host.c -o host -lOpenCL && warpsim exec -- ./host examples/opencl
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { count = 10000, side = 64, group = 256, groups = (count + group - 1) / group };

static const char* folder;
static cl_context context;
static cl_command_queue queue;

static void check(cl_int error, const char* what) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "%s: error %d\n", what, error);
  exit(1);
}

static cl_kernel build(const char* file, const char* name) {
  char source[256];
  snprintf(source, sizeof source, "#include \"%s\"", file);
  char options[4096];
  snprintf(options, sizeof options, "-I \"%s\"", folder);
  cl_int error;
  const cl_program program = clCreateProgramWithSource(context, 1, &(const char*){source}, NULL, &error);
  check(error, file);
  check(clBuildProgram(program, 0, NULL, options, NULL, NULL), file);
  const cl_kernel kernel = clCreateKernel(program, name, &error);
  check(error, name);
  clReleaseProgram(program);
  return kernel;
}

static cl_mem pass_buffer(cl_kernel kernel, cl_uint index, void* contents, size_t bytes) {
  cl_int error;
  const cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, contents, &error);
  check(error, "clCreateBuffer");
  check(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "clSetKernelArg");
  return buffer;
}

// Each kernel's last argument is its size. Returns whether it left `expected` in `result`.
static int run(const char* name, cl_kernel kernel, int n, cl_uint dimensions, const size_t* global, const size_t* local,
               cl_mem result, const void* expected, size_t bytes) {
  cl_event event;
  cl_ulong start, end;
  void* actual = malloc(bytes);
  check(clSetKernelArg(kernel, 3, sizeof n, &n), name);
  check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, &event), name);
  check(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, bytes, actual, 0, NULL, NULL), name);
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL), name);
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL), name);
  const int right = memcmp(actual, expected, bytes) == 0;
  printf("%s is %s, and took %lu ns\n", name, right ? "right" : "WRONG", (unsigned long)(end - start));
  free(actual);
  return right;
}

static int vector_add(void) {
  static float a[count], b[count], c[count], expected[count];
  for (int i = 0; i < count; ++i) expected[i] = (a[i] = i) + (b[i] = i % 7 * 0.5f);
  const cl_kernel kernel = build("vector_add.cl", "vector_add");
  pass_buffer(kernel, 0, a, sizeof a);
  pass_buffer(kernel, 1, b, sizeof b);
  const cl_mem result = pass_buffer(kernel, 2, c, sizeof c);
  return run("vector_add", kernel, count, 1, (size_t[]){groups * group}, (size_t[]){group}, result, expected, sizeof c);
}

static int reduce(void) {
  static int values[count], total, expected;
  for (int i = 0; i < count; ++i) expected += values[i] = i * i % 101;
  const cl_kernel kernel = build("reduction.cl", "reduce");
  pass_buffer(kernel, 0, values, sizeof values);
  const cl_mem result = pass_buffer(kernel, 1, &total, sizeof total);
  check(clSetKernelArg(kernel, 2, group * sizeof(int), NULL), "clSetKernelArg");
  return run("reduce", kernel, count, 1, (size_t[]){groups * group}, (size_t[]){group}, result, &expected, sizeof total);
}

// The values are small integers, so the sums are exact in any order.
static int matmul(void) {
  static float a[side][side], b[side][side], c[side][side], expected[side][side];
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) a[i][j] = (i + 2 * j) % 9, b[i][j] = (3 * i + j) % 5 - 2;
  }
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      for (int k = 0; k < side; ++k) expected[i][j] += a[i][k] * b[k][j];
    }
  }
  const cl_kernel kernel = build("matmul.cl", "matmul");
  pass_buffer(kernel, 0, a, sizeof a);
  pass_buffer(kernel, 1, b, sizeof b);
  const cl_mem result = pass_buffer(kernel, 2, c, sizeof c);
  return run("matmul", kernel, side, 2, (size_t[]){side, side}, (size_t[]){16, 16}, result, expected, sizeof c);
}

int main(int argc, char** argv) {
  folder = argc > 1 ? argv[1] : ".";
  cl_platform_id platform;
  cl_device_id device;
  cl_int error;
  check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "clGetDeviceIDs");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  check(error, "clCreateContext");
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &error);
  check(error, "clCreateCommandQueue");
  return vector_add() && reduce() && matmul() ? 0 : 1;
}
