// A step of Lennard-Jones dynamics: forces from neighbour lists, with a cut-off, and then the integration.
#include "../workload.h"

constexpr int kNeighbours = 26;

__global__ void compute_forces(const float4* __restrict__ positions, const int* __restrict__ neighbours,
                               float4* __restrict__ forces, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 mine = positions[i];
  float4 force = {};
#pragma unroll 2
  for (int k = 0; k < kNeighbours; ++k) {
    const float4 other = positions[neighbours[k * n + i]];
    const float dx = mine.x - other.x, dy = mine.y - other.y, dz = mine.z - other.z;
    const float squared = dx * dx + dy * dy + dz * dz;
    if (squared < 2.6f) {
      const float inverse = 1 / squared, sixth = inverse * inverse * inverse;
      const float size = inverse * sixth * (2 * sixth - 1);
      force = {force.x + size * dx, force.y + size * dy, force.z + size * dz, force.w + sixth * (sixth - 1)};
    }
  }
  forces[i] = force;
}

__global__ void integrate(float4* positions, float* velocities, const float4* forces, float step, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  positions[i].x += step * (velocities[3 * i] += step * forces[i].x);
  positions[i].y += step * (velocities[3 * i + 1] += step * forces[i].y);
  positions[i].z += step * (velocities[3 * i + 2] += step * forces[i].z);
}

int main(int argc, char** argv) {
  const int side = is_large(argc, argv) ? 64 : 16, n = side * side * side;
  std::vector<float> jittered = random_floats(4 * n, 1, -0.1f, 0.1f);
  std::vector<int> lists(kNeighbours * n);
  Random random(2);
  for (int i = 0; i < n; ++i) {
    const int x = i % side, y = i / side % side, z = i / side / side, turn = random.below(kNeighbours);
    jittered[4 * i] += x, jittered[4 * i + 1] += y, jittered[4 * i + 2] += z;
    const auto wrap = [&](int value) { return (value - 1 + side) % side; };
    for (int k = 0; k < kNeighbours; ++k) {
      const int cell = k + (k >= kNeighbours / 2);
      lists[(k + turn) % kNeighbours * n + i] =
          (wrap(z + cell / 9) * side + wrap(y + cell / 3 % 3)) * side + wrap(x + cell % 3);
    }
  }
  auto* positions = reinterpret_cast<float4*>(to_device(jittered));
  int* neighbours = to_device(lists);
  float* velocities = to_device(random_floats(3 * n, 3));
  float4* forces = device_zeros<float4>(n);
  compute_forces<<<(n + 127) / 128, 128>>>(positions, neighbours, forces, n);
  integrate<<<(n + 255) / 256, 256>>>(positions, velocities, forces, 0.005f, n);
  print_close("velocities", to_host(velocities, 3 * n));
  print_close("positions", to_host(reinterpret_cast<float*>(positions), 4 * n));
}
