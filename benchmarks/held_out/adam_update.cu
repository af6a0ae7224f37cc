// A step of the Adam optimiser: four arrays in and three out, with a square root and a division.
#include "../workload.h"

__global__ void update(float* weights, float* means, float* squares, const float* gradients, float rate, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float gradient = gradients[i];
  const float mean = 0.9f * means[i] + 0.1f * gradient, square = 0.99f * squares[i] + 0.01f * gradient * gradient;
  means[i] = mean;
  squares[i] = square;
  weights[i] -= rate * mean / (sqrtf(square) + 1e-8f);
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 3'500'000 : 60'000;
  float* weights = to_device(random_floats(n, 1));
  float* means = to_device(random_floats(n, 2));
  float* squares = to_device(random_floats(n, 3, 0.1f, 1));
  update<<<(n + 511) / 512, 512>>>(weights, means, squares, to_device(random_floats(n, 4)), 0.1f, n);
  print_close("weights", to_host(weights, n));
}
