// A step of the wave equation with a 13-point stencil: each thread marches along z with its column in registers,
// and takes its neighbours in the plane from shared memory.
#include "../workload.h"

constexpr int kWide = 32, kHigh = 8, kDeep = 16;

// The grid has a border of two cells.
__global__ void advance(const float* __restrict__ current, float* previous, int side) {
  __shared__ float plane[kHigh + 4][kWide + 4];
  const int x = threadIdx.x + 2, y = threadIdx.y + 2, area = side * side;
  int at = (blockIdx.z * kDeep + 2) * area + (blockIdx.y * kHigh + y) * side + blockIdx.x * kWide + x;
  float column[5] = {0, current[at - 2 * area], current[at - area], current[at], current[at + area]};
  for (int z = 0; z < kDeep; ++z, at += area) {
    for (int i = 0; i < 4; ++i) column[i] = column[i + 1];
    column[4] = current[at + 2 * area];
    __syncthreads();
    plane[y][x] = column[2];
    if (y < 4) plane[y - 2][x] = current[at - 2 * side], plane[y + kHigh][x] = current[at + kHigh * side];
    if (x < 4) plane[y][x - 2] = current[at - 2], plane[y][x + kWide] = current[at + kWide];
    __syncthreads();
    const auto ring = [&](int r) {
      return column[2 - r] + column[2 + r] + plane[y - r][x] + plane[y + r][x] + plane[y][x - r] + plane[y][x + r];
    };
    previous[at] = 1.25f * column[2] - previous[at] + 0.1333f * ring(1) - 0.00833f * ring(2);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int inner = large ? 192 : 64, depth = large ? 96 : 16, side = inner + 4, n = side * side * (depth + 4);
  float* current = to_device(random_floats(n, 1));
  float* previous = to_device(random_floats(n, 2));
  advance<<<dim3(inner / kWide, inner / kHigh, depth / kDeep), dim3(kWide, kHigh)>>>(current, previous, side);
  print_close("field", to_host(previous, n));
}
