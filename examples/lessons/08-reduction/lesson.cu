// Adds up an array.
#include "../lesson.h"

constexpr int block_size = 256;

__global__ void atomic_per_thread(const float* values, float* total) {
  atomicAdd(total, values[blockIdx.x * block_size + threadIdx.x]);
}

// The block adds its values by a tree: 128 sums, then 64, and so on. One thread adds the last to the total.
__global__ void atomic_per_block(const float* values, float* total) {
  __shared__ float sums[block_size];
  const int t = threadIdx.x;
  sums[t] = values[blockIdx.x * block_size + t];
  for (int half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();  // The sums that this round reads were written by other warps.
    if (t < half) sums[t] += sums[t + half];
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

int main(int argc, char** argv) {
  // Small whole numbers, whose sum as floats is exact in any order.
  const int n = 256 * block_size;
  DeviceArray<float> values(n, [](int i) { return i % 4; }), total(1);
  const auto kernel = wants_fast(argc, argv) ? atomic_per_block : atomic_per_thread;
  kernel<<<n / block_size, block_size>>>(values, total);
  total.expect([](int) { return n / 4 * (0 + 1 + 2 + 3); });
}
