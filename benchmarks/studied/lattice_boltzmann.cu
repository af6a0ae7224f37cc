// D2Q9 lattice Boltzmann flow on a torus with obstacles: nine shifted streams in, nine out.
#include <utility>

#include "warm.h"

constexpr int kDirections = 9;
__constant__ int kEast[kDirections] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant__ int kNorth[kDirections] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

__global__ void stream_and_collide(const float* __restrict__ in, float* __restrict__ out,
                                   const unsigned char* __restrict__ ground, int width, int height) {
  constexpr int opposite[kDirections] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, cells = width * height;
  float f[kDirections], density = 0, u = 0, v = 0;
#pragma unroll
  for (int d = 0; d < kDirections; ++d) {
    f[d] = in[d * cells + ((y - kNorth[d]) & (height - 1)) * width + ((x - kEast[d]) & (width - 1))];
    density += f[d];
    u += kEast[d] * f[d];
    v += kNorth[d] * f[d];
  }
  u /= density;
  v /= density;
  const bool solid = ground[y * width + x] == 0;
#pragma unroll
  for (int d = 0; d < kDirections; ++d) {
    const float weight = d == 0 ? 4.0f / 9 : d < 5 ? 1.0f / 9 : 1.0f / 36;
    const float along = 3 * (kEast[d] * u + kNorth[d] * v);
    const float balanced = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
    out[d * cells + y * width + x] = solid ? f[opposite[d]] : f[d] + 1.2f * (balanced - f[d]);
  }
}

int main(int argc, char** argv) {
  const bool warm = is_warm(argc, argv), large = is_large(argc, argv);
  const int width = warm ? 512 : large ? 1024 : 128, height = warm || large ? 512 : 64, steps = warm ? 20 : 2;
  const int count = kDirections * width * height;
  float* in = to_device(random_floats(count, 1, 0.1f, 0.12f));
  float* out = device_zeros<float>(count);
  unsigned char* ground = to_device(random_ints<unsigned char>(width * height, 2, 20));
  run(warm, [&] {
    for (int step = 0; step < steps; ++step, std::swap(in, out)) {
      stream_and_collide<<<dim3(width / 128, height), 128>>>(in, out, ground, width, height);
    }
  });
  print_close("populations", to_host(in, count));
}
