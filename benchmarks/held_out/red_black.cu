// Successive over-relaxation of Poisson's equation, in place: the red cells, and then the black.
#include "../workload.h"

__global__ void relax(float* grid, const float* __restrict__ source, int side, int colour) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1 + (y + colour) % 2, at = y * side + x;
  if (x >= side - 1 || y >= side - 1) return;
  const float around = grid[at - 1] + grid[at + 1] + grid[at - side] + grid[at + side];
  grid[at] += 1.5f * (0.25f * (around - source[at]) - grid[at]);
}

int main(int argc, char** argv) {
  const int side = is_large(argc, argv) ? 2048 : 256;
  float* grid = to_device(random_floats(side * side, 1));
  float* source = to_device(random_floats(side * side, 2));
  for (int colour = 0; colour < 2; ++colour) {
    relax<<<dim3(side / 64, side / 8), dim3(32, 8)>>>(grid, source, side, colour);
  }
  print_close("grid", to_host(grid, side * side));
}
