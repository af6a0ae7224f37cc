// Each thread solves a tridiagonal system by Thomas's algorithm, keeping the forward sweep in local memory.
#include "../workload.h"

constexpr int kMaxSize = 48;

// The off-diagonals are -1, and the systems are interleaved.
__global__ void solve(const float* diagonals, const float* right_sides, float* solutions, int size, int n) {
  const int system = blockIdx.x * blockDim.x + threadIdx.x;
  if (system >= n) return;
  float factors[kMaxSize], values[kMaxSize], factor = 0, value = 0;
  for (int i = 0; i < size; ++i) {
    factors[i] = factor = 1 / (diagonals[i * n + system] - factor);
    values[i] = value = (right_sides[i * n + system] + value) * factor;
  }
  value = 0;
  for (int i = size - 1; i >= 0; --i) solutions[i * n + system] = value = values[i] + factors[i] * value;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 80'000 : 2500, size = 40;
  float* diagonals = to_device(random_floats(size * n, 1, 2.5f, 4));
  float* solutions = device_zeros<float>(size * n);
  solve<<<(n + 127) / 128, 128>>>(diagonals, to_device(random_floats(size * n, 2)), solutions, size, n);
  print_close("solutions", to_host(solutions, size * n));
}
