// Each thread stirs a state of 40 words. Its author asked for full occupancy: 8 blocks of 256 threads on an SM.
#include "../lesson.h"

constexpr int threads = 128 * 256;
constexpr int words = 40;

__host__ __device__ unsigned stir(unsigned seed, int rounds) {
  unsigned state[words];
#pragma unroll
  for (int i = 0; i < words; ++i) state[i] = seed + i;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < words; ++i) state[i] += state[(i + 1) % words] * state[(i + 17) % words];
  }
  return state[words - 1];
}

__global__ void __launch_bounds__(256, 8) stir_all(unsigned* values, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = stir(values[i], rounds);
}

int main() {
  const int rounds = 8;
  DeviceArray<unsigned> values(threads, [](int i) { return i; });
  stir_all<<<threads / 256, 256>>>(values, rounds);
  values.expect([](int i) { return stir(i, rounds); });
}
