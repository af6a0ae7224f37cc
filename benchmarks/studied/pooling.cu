// Max pooling, 3 x 3 with a stride of 2, and its gradient: index arithmetic by division, and overlapping windows.
#include "../workload.h"

__global__ void pool(const float* in, float* out, int* sources, int side, int pooled_side, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int x = i % pooled_side, y = i / pooled_side % pooled_side, plane = i / pooled_side / pooled_side;
  float best = -INFINITY;
  int source = 0;
  for (int row = max(2 * y - 1, 0); row < min(2 * y + 2, side); ++row) {
    for (int col = max(2 * x - 1, 0); col < min(2 * x + 2, side); ++col) {
      const int at = (plane * side + row) * side + col;
      if (in[at] > best) best = in[at], source = at;
    }
  }
  out[i] = best;
  sources[i] = source;
}

__global__ void pool_gradient(const float* pooled_gradient, const int* sources, float* gradient, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&gradient[sources[i]], pooled_gradient[i]);
}

int main(int argc, char** argv) {
  const int planes = is_large(argc, argv) ? 384 : 4, side = 112, pooled_side = side / 2;
  const int inputs = planes * side * side, n = planes * pooled_side * pooled_side;
  float* in = to_device(random_floats(inputs, 1));
  float* out = device_zeros<float>(n);
  float* gradient = device_zeros<float>(inputs);
  int* sources = device_zeros<int>(n);
  pool<<<(n + 255) / 256, 256>>>(in, out, sources, side, pooled_side, n);
  pool_gradient<<<(n + 255) / 256, 256>>>(out, sources, gradient, n);
  print_exact("pooled", to_host(out, n));
  print_close("gradient", to_host(gradient, inputs));
}
