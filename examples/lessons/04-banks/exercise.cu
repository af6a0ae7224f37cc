// The transpose again, with a tile of exactly 32 x 32 words.
#include "../lesson.h"

constexpr int side = 512;

// Which word of the tile holds this element.
__device__ int place(int row, int column) { return row * 32 + column; }

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32 * 32];
  const int x = threadIdx.x;
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8) tile[place(y, x)] = in[(top + y) * side + left + x];
  __syncthreads();
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8) out[(left + y) * side + top + x] = tile[place(x, y)];
}

int main() {
  DeviceArray<float> in(side * side, [](int i) { return i; }), out(side * side);
  transpose<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(in, out);
  out.expect([](int i) { return i % side * side + i / side; });
}
