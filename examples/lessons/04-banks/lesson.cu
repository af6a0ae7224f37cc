// Transposes a matrix, a 32 x 32 tile for each block of 32 x 8 threads. The tile goes into shared memory by rows and
// comes out by columns, so that global memory is read and written along its rows.
#include "../lesson.h"

constexpr int side = 1024;

template <int row_length>
__device__ void transpose_through(float (&tile)[32][row_length], const float* in, float* out) {
  const int x = threadIdx.x;
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8) tile[y][x] = in[(top + y) * side + left + x];
  __syncthreads();
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8) out[(left + y) * side + top + x] = tile[x][y];
}

__global__ void square_tile(const float* in, float* out) {
  __shared__ float tile[32][32];
  transpose_through(tile, in, out);
}

// Each row has one more word, which is never used.
__global__ void padded_tile(const float* in, float* out) {
  __shared__ float tile[32][33];
  transpose_through(tile, in, out);
}

int main(int argc, char** argv) {
  DeviceArray<float> in(side * side, [](int i) { return i; }), out(side * side);
  const auto kernel = wants_fast(argc, argv) ? padded_tile : square_tile;
  kernel<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(in, out);
  out.expect([](int i) { return i % side * side + i / side; });
}
