// Particles in cells: each adds its charge to the four nearest points of a grid, with floating-point atomics.
#include "../workload.h"

__global__ void deposit(const float2* positions, float* grid, int side, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = positions[i].x * (side - 2), y = positions[i].y * (side - 2);
  const float right = x - floorf(x), below = y - floorf(y);
  float* corner = grid + static_cast<int>(y) * side + static_cast<int>(x);
  atomicAdd(corner, (1 - right) * (1 - below));
  atomicAdd(corner + 1, right * (1 - below));
  atomicAdd(corner + side, (1 - right) * below);
  atomicAdd(corner + side + 1, right * below);
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 1'500'000 : 50'000, side = large ? 600 : 200;
  const auto* positions = reinterpret_cast<float2*>(to_device(random_floats(2 * n, 1, 0, 1)));
  float* grid = device_zeros<float>(side * side);
  deposit<<<(n + 255) / 256, 256>>>(positions, grid, side, n);
  print_close("charge", to_host(grid, side * side));
}
