// Brightens a square picture, which is stored a row after a row.
#include "../lesson.h"

constexpr int side = 1024;

// A warp's lanes differ in threadIdx.x. Here that picks the row, so they go down a column.
__global__ void down_columns(const float* in, float* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * side + column] = 2 * in[row * side + column];
}

// Here it picks the column, so they go along a row.
__global__ void along_rows(const float* in, float* out) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * side + column] = 2 * in[row * side + column];
}

int main(int argc, char** argv) {
  DeviceArray<float> in(side * side, [](int i) { return i; }), out(side * side);
  const auto kernel = wants_fast(argc, argv) ? along_rows : down_columns;
  kernel<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out);
  out.expect([](int i) { return 2 * i; });
}
