// Even elements get one long calculation, and odd elements another.
#include "../lesson.h"

constexpr int block_size = 256;
constexpr int rounds = 100;

__host__ __device__ unsigned for_even(unsigned x) {
#pragma unroll
  for (int i = 0; i < rounds; ++i) x = x * x + 1;
  return x;
}

__host__ __device__ unsigned for_odd(unsigned x) {
#pragma unroll
  for (int i = 0; i < rounds; ++i) x = x * x * x + 2;
  return x;
}

// Thread t takes element t, so every warp has both kinds.
__global__ void mixed_warps(unsigned* values) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (i % 2 == 0) {
    values[i] = for_even(values[i]);
  } else {
    values[i] = for_odd(values[i]);
  }
}

// The block's first 128 threads take its even elements, and the other 128 its odd ones. Only `i` has changed.
__global__ void uniform_warps(unsigned* values) {
  const int i = blockIdx.x * block_size + threadIdx.x % 128 * 2 + threadIdx.x / 128;
  if (i % 2 == 0) {
    values[i] = for_even(values[i]);
  } else {
    values[i] = for_odd(values[i]);
  }
}

int main(int argc, char** argv) {
  const int n = 1024 * block_size;
  DeviceArray<unsigned> values(n, [](int i) { return i; });
  const auto kernel = wants_fast(argc, argv) ? uniform_warps : mixed_warps;
  kernel<<<n / block_size, block_size>>>(values);
  values.expect([](int i) { return i % 2 == 0 ? for_even(i) : for_odd(i); });
}
