// Solves Kepler's equation by Newton's method in double precision: sines, divisions and loops of differing length.
#include "../workload.h"

__global__ void solve(const float2* orbits, double* radii, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double mean = 3.0 * orbits[i].x, eccentricity = 0.8 * orbits[i].y;
  double anomaly = mean + eccentricity / 2, sine, cosine, change;
  do {
    sincos(anomaly, &sine, &cosine);
    change = (anomaly - eccentricity * sine - mean) / (1 - eccentricity * cosine);
    anomaly -= change;
  } while (fabs(change) > 1e-10);
  radii[i] = sqrt((cosine - eccentricity) * (cosine - eccentricity) + (1 - eccentricity * eccentricity) * sine * sine);
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 500'000 : 6000;
  const auto* orbits = reinterpret_cast<float2*>(to_device(random_floats(2 * n, 1, 0, 1)));
  double* radii = device_zeros<double>(n);
  solve<<<(n + 191) / 192, 192>>>(orbits, radii, n);
  print_close("radii", to_host(radii, n), 1e-8);
}
