// Conway's game of life on a torus of bytes, straight from global memory.
#include "../workload.h"

__global__ void generation(const unsigned char* in, unsigned char* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) alive += in[((y + dy) & (side - 1)) * side + ((x + dx) & (side - 1))];
  }
  out[y * side + x] = alive == 3 || (alive == 4 && in[y * side + x]);
}

int main(int argc, char** argv) {
  const int side = is_large(argc, argv) ? 2048 : 256;
  unsigned char* in = to_device(random_ints<unsigned char>(side * side, 1, 2));
  unsigned char* out = device_zeros<unsigned char>(side * side);
  generation<<<dim3(side / 64, side / 4), dim3(64, 4)>>>(in, out, side);
  print_exact("cells", to_host(out, side * side));
}
