// A dot product that ends in floating-point atomics on one word: from every warp, and then from every block of a
// grid-stride loop.
#include "../workload.h"

constexpr int kThreads = 256;

__global__ void dot_by_warps(const float* a, const float* b, float* total, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  float sum = i < n ? a[i] * b[i] : 0;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void dot_by_blocks(const float* a, const float* b, float* total, int n) {
  __shared__ float sums[kThreads];
  float sum = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) sum += a[i] * b[i];
  sums[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 3'000'000 : 60'000;
  float* a = to_device(random_floats(n, 1, 0, 1));
  float* b = to_device(random_floats(n, 2, 0, 1));
  float* totals = device_zeros<float>(2);
  dot_by_warps<<<(n + kThreads - 1) / kThreads, kThreads>>>(a, b, totals, n);
  dot_by_blocks<<<large ? 1024 : 32, kThreads>>>(a, b, totals + 1, n);
  print_close("totals", to_host(totals, 2), 1e-3);
}
