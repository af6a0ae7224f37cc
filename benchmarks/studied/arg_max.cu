// The greatest element and its place in one launch: the last block to finish reduces the others' results.
#include "../workload.h"

using Entry = unsigned long long;  // a value above its index
constexpr int kThreads = 512;

__device__ Entry block_max(Entry best) {
  __shared__ Entry of_warp[kThreads / 32];
  for (int offset = 16; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(~0u, best, offset));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = best;
  __syncthreads();
  best = of_warp[threadIdx.x % (kThreads / 32)];
  for (int offset = 8; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(~0u, best, offset));
  return best;
}

__global__ void arg_max(const unsigned* values, int n, Entry* partial, unsigned* finished, Entry* result) {
  Entry best = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) {
    best = max(best, Entry{values[i]} << 32 | i);
  }
  best = block_max(best);
  bool last = false;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = best;
    __threadfence();
    last = atomicAdd(finished, 1) == gridDim.x - 1;
  }
  if (!__syncthreads_or(last)) return;
  best = block_max(threadIdx.x < gridDim.x ? __ldcg(&partial[threadIdx.x]) : 0);
  if (threadIdx.x == 0) *result = best;
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 10'000'000 : 130'000, blocks = large ? 500 : 32;
  unsigned* values = to_device(random_ints<unsigned>(n, 1, 1u << 31));
  Entry* result = device_zeros<Entry>(1);
  arg_max<<<blocks, kThreads>>>(values, n, device_zeros<Entry>(blocks), device_zeros<unsigned>(1), result);
  print_exact("greatest", to_host(result, 1));
}
