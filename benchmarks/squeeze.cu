// Linked into a workload, this runs its kernels with less L1 or fewer warps, on a GPU and in the simulator alike.
//   CARVEOUT_PCT=N  asks for that share of the largest shared-memory carve-out, which is taken from L1.
//   MAX_WARPS=N     pads each block's shared memory until a carve-out of 64 KiB holds only N warps, or else one block.
#include <algorithm>

#include "workload.h"

#if CUDART_VERSION >= 13000
#define LAUNCH(prefix) prefix##__cudaLaunchKernel
#else
#define LAUNCH(prefix) prefix##cudaLaunchKernel
#endif

namespace {

constexpr size_t carveout_bytes = 64 * 1024;
constexpr int carveout_pct = 21;         // The driver rounds it up to that.
constexpr size_t reserved_bytes = 1024;  // For each block.

int setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atoi(value) : 0;
}

// The dynamic shared memory with which `blocks` blocks fit in the carve-out, and one more does not.
size_t padding(const void* kernel, int blocks) {
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, kernel));
  const size_t share = carveout_bytes / (blocks + 1) + 1, taken = attributes.sharedSizeBytes + reserved_bytes;
  return std::max(share, taken) - taken;
}

}  // namespace

extern "C" cudaError_t LAUNCH(__real_)(const void*, dim3, dim3, void**, size_t, cudaStream_t);

extern "C" cudaError_t LAUNCH(__wrap_)(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                                       cudaStream_t stream) {
  if (const int pct = setting("MAX_WARPS") != 0 ? carveout_pct : setting("CARVEOUT_PCT")) {
    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, pct));
  }
  if (const int max_warps = setting("MAX_WARPS")) {
    const int warps = (block.x * block.y * block.z + 31) / 32;
    shared_bytes = std::max(shared_bytes, padding(kernel, std::max(max_warps / warps, 1)));
  }
  return LAUNCH(__real_)(kernel, grid, block, arguments, shared_bytes, stream);
}
