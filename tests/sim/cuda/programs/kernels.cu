// Launches, attributes and occupancy, with an H100's values.
#include <cooperative_groups.h>

#include <cstring>

#include "check.h"

namespace {

struct Mixed {
  char letter;
  double number;
};

__global__ void take_arguments(char first, Mixed second, short third, double* out) {
  *out = first + second.letter + second.number + third;
}

__global__ void __launch_bounds__(128) use_shared(int* out, int index) {
  __shared__ volatile int fixed[256];
  extern __shared__ volatile int dynamic[];
  fixed[threadIdx.x] = 2;
  dynamic[index] = 3;
  *out = fixed[0] * dynamic[index];
}

__global__ void rotate_between_blocks(int* values) {
  const int next = values[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  values[blockIdx.x] = next;
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

int blocks_per_sm(int threads, size_t shared_bytes) {
  int blocks = -1;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, threads, shared_bytes));
  return blocks;
}

const Case arguments("arguments", [] {
  double* out = to_device(std::vector<double>(2));
  take_arguments<<<1, 1>>>(1, {20, 0.5}, 300, out);
  const cudaLaunchConfig_t configuration{1, 1};
  OK(cudaLaunchKernelEx(&configuration, take_arguments, 2, Mixed{30, 0.25}, 400, out + 1));
  CHECK(to_host(out, 2) == std::vector{321.5, 432.25});
});

const Case refused("refused_launches", [] {
  const cudaError_t bad_shape = CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  int* out = to_device(iota(1));
  append_digit<<<1, 1025>>>(out, 1);
  EQUAL(cudaPeekAtLastError(), bad_shape);
  EQUAL(cudaGetLastError(), bad_shape);
  OK(cudaGetLastError());
  append_digit<<<0, 1>>>(out, 1);
  EQUAL(cudaGetLastError(), bad_shape);
  append_digit<<<dim3(1, 65536), 1>>>(out, 1);
  EQUAL(cudaGetLastError(), bad_shape);
  append_digit<<<1, dim3(1, 1, 65)>>>(out, 1);
  EQUAL(cudaGetLastError(), bad_shape);
  use_shared<<<1, 256>>>(out, 0);
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  use_shared<<<1, 1, 48 << 10>>>(out, 0);
  EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
  FAILS(cudaLaunchKernel(static_cast<void*>(nullptr), 1, 1, nullptr), cudaErrorInvalidDeviceFunction);
  FAILS(cudaLaunchKernel(reinterpret_cast<void*>(iota), 1, 1, nullptr),
        CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
  EQUAL(to_host(out, 1)[0], 0);
});

const Case occupancy("attributes_and_occupancy", [] {
  cudaFuncAttributes attributes{};
  OK(cudaFuncGetAttributes(&attributes, use_shared));
  EQUAL(attributes.sharedSizeBytes, 1024);
  EQUAL(attributes.maxThreadsPerBlock, 128);
  EQUAL(attributes.ptxVersion, 90);
  EQUAL(attributes.binaryVersion, 90);
  EQUAL(attributes.maxDynamicSharedSizeBytes, 47 << 10);
  EQUAL(attributes.preferredShmemCarveout, -1);
  EQUAL(blocks_per_sm(32, 0), 32);
  EQUAL(blocks_per_sm(128, 0), 16);
  EQUAL(blocks_per_sm(256, 0), 8);
  EQUAL(blocks_per_sm(128, 36 << 10), 6);
  EQUAL(blocks_per_sm(128, 100 << 10), 0);

  const auto most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  FAILS(cudaFuncSetAttribute(use_shared, most, 227 << 10), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(use_shared, most, 226 << 10));
  EQUAL(blocks_per_sm(128, 100 << 10), 2);
  size_t available = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&available, use_shared, 4, 128));
  EQUAL(available, 56 << 10);
  int* out = to_device(iota(1));
  use_shared<<<1, 1, 226 << 10>>>(out, 57000);
  EQUAL(to_host(out, 1)[0], 6);

  OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  EQUAL(blocks_per_sm(128, 14 << 10), 4);
  int grid = 0;
  int block = 0;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, append_digit));
  CHECK(grid == 264 && block == 1024);
});

const Case cooperative("cooperative_launch", [] {
  int* values = to_device(iota(4));
  void* arguments[] = {&values};
  const void* kernel = reinterpret_cast<const void*>(rotate_between_blocks);
  OK(cudaLaunchCooperativeKernel(kernel, 4, 1, arguments, 0, nullptr));
  CHECK(to_host(values, 4) == std::vector{1, 2, 3, 0});
  FAILS(cudaLaunchCooperativeKernel(kernel, 132 * 32 + 1, 1, arguments, 0, nullptr),
        cudaErrorCooperativeLaunchTooLarge);
});

// Fields from all along cudaDeviceProp, whose layout differs between toolkits.
const Case properties("properties", [] {
  struct {
    cudaDeviceProp device;
    char guard = 'g';
  } result;
  std::memset(&result.device, 0xff, sizeof result.device);
  OK(cudaGetDeviceProperties(&result.device, 0));
  const cudaDeviceProp& device = result.device;
  EQUAL(result.guard, 'g');
  EQUAL(device.sharedMemPerBlock, 48 << 10);
  EQUAL(device.maxGridSize[2], 65535);
  EQUAL(device.totalConstMem, 64 << 10);
  EQUAL(device.major, 9);
  EQUAL(device.multiProcessorCount, 132);
  EQUAL(device.maxTexture2DLinear[2], 2097120);
  EQUAL(device.maxSurfaceCubemapLayered[1], 2046);
  EQUAL(device.memoryBusWidth, 5120);
  EQUAL(device.l2CacheSize, 50 << 20);
  EQUAL(device.maxThreadsPerMultiProcessor, 2048);
  EQUAL(device.sharedMemPerMultiprocessor, 228 << 10);
  EQUAL(device.sharedMemPerBlockOptin, 227 << 10);
  EQUAL(device.maxBlocksPerMultiProcessor, 32);
  EQUAL(device.reservedSharedMemPerBlock, 1024);
  EQUAL(device.memoryPoolsSupported, 1);
  CHECK(device.unifiedFunctionPointers >= 0);
  EQUAL(attribute(cudaDevAttrMaxRegistersPerMultiprocessor), 65536);
  EQUAL(attribute(cudaDevAttrClockRate), 1980000);
  EQUAL(attribute(cudaDevAttrMemoryClockRate), 2619000);
  EQUAL(attribute(cudaDevAttrCooperativeLaunch), 1);
  FAILS(cudaGetDeviceProperties(&result.device, 99), cudaErrorInvalidDevice);
});

const Case limits("limits_and_errors", [] {
  size_t bytes = 0;
  OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
  EQUAL(bytes, 8 << 20);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4090));
  OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  EQUAL(bytes, 4096);
  OK(cudaDeviceGetLimit(&bytes, cudaLimitMaxL2FetchGranularity));
  EQUAL(bytes, 64);
  int version = 0;
  OK(cudaRuntimeGetVersion(&version));
  EQUAL(version / 1000, CUDART_VERSION / 1000);
  CHECK(cudaGetErrorName(cudaErrorIllegalAddress) == std::string("cudaErrorIllegalAddress"));
  CHECK(cudaGetErrorString(cudaErrorMemoryAllocation) == std::string("out of memory"));
});

}  // namespace
