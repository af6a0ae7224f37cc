// Every eighth element needs 200 rounds of work, and the others only 8.
#include "../lesson.h"

constexpr int block_size = 256;

__host__ __device__ unsigned refine(unsigned x, int i) {
  const int rounds = i % 8 == 0 ? 200 : 8;
  for (int round = 0; round < rounds; ++round) x = x * x + round;
  return x;
}

__global__ void refine_all(unsigned* values) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  values[i] = refine(values[i], i);
}

int main() {
  const int n = 1024 * block_size;
  DeviceArray<unsigned> values(n, [](int i) { return i; });
  refine_all<<<n / block_size, block_size>>>(values);
  values.expect([](int i) { return refine(i, i); });
}
