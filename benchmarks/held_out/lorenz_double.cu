// Follows many paths of the Lorenz system by fourth-order Runge-Kutta steps in double precision.
#include "../workload.h"

__device__ double3 slope(double3 p) { return {10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z}; }
__device__ double3 moved(double3 p, double3 way, double t) {
  return {p.x + t * way.x, p.y + t * way.y, p.z + t * way.z};
}

__global__ void follow(const float* starts, double* ends, int n, int steps, double h) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double3 p = {starts[i], starts[n + i], starts[2 * n + i]};
  for (int step = 0; step < steps; ++step) {
    const double3 a = slope(p), b = slope(moved(p, a, h / 2)), c = slope(moved(p, b, h / 2)), d = slope(moved(p, c, h));
    p = moved(moved(moved(moved(p, a, h / 6), b, h / 3), c, h / 3), d, h / 6);
  }
  ends[i] = p.x, ends[n + i] = p.y, ends[2 * n + i] = p.z;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 110'000 : 1200;
  double* ends = device_zeros<double>(3 * n);
  follow<<<(n + 127) / 128, 128>>>(to_device(random_floats(3 * n, 1, 1, 10)), ends, n, 60, 0.005);
  print_close("ends", to_host(ends, 3 * n), 1e-9);
}
