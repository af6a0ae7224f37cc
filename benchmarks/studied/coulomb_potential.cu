// The potential of point charges on a plane: atoms from constant memory, and four grid points for each thread.
#include "../workload.h"

constexpr int kMaxAtoms = 400;
constexpr int kPoints = 4;
__constant__ float4 atoms[kMaxAtoms];  // x, y, z squared and charge

__global__ void sum_potential(float* grid, int side, int count, float spacing) {
  const int x = blockIdx.x * blockDim.x * kPoints + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sums[kPoints] = {};
  for (int a = 0; a < count; ++a) {
    const float4 atom = atoms[a];
    const float dy = y * spacing - atom.y, rest = dy * dy + atom.z;
    for (int p = 0; p < kPoints; ++p) {
      const float dx = (x + p * blockDim.x) * spacing - atom.x;
      sums[p] += atom.w * rsqrtf(dx * dx + rest);
    }
  }
  for (int p = 0; p < kPoints; ++p) grid[y * side + x + p * blockDim.x] += sums[p];
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int side = large ? 320 : 64, count = large ? kMaxAtoms : 100;
  CHECK(cudaMemcpyToSymbol(atoms, random_floats(4 * kMaxAtoms, 1, 0.5f, 20).data(), sizeof(atoms)));
  float* grid = device_zeros<float>(side * side);
  sum_potential<<<dim3(side / 16 / kPoints, side / 8), dim3(16, 8)>>>(grid, side, count, 20.0f / side);
  print_close("potential", to_host(grid, side * side));
}
