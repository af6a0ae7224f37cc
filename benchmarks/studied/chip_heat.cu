// The temperature of a chip under a map of power: several steps in one launch, on overlapping tiles in shared memory.
#include "../workload.h"

constexpr int kSide = 16;
constexpr int kSteps = 2;
constexpr int kInner = kSide - 2 * kSteps;

__global__ void advance(const float* in, const float* power, float* out, int n, float resistance, int steps) {
  __shared__ float tile[kSide][kSide];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * kInner + tx - kSteps, y = blockIdx.y * kInner + ty - kSteps;
  const int cell = min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1);
  const int depth = min(min(tx, kSide - 1 - tx), min(ty, kSide - 1 - ty));
  const float heating = power[cell];
  float heat = in[cell];
  for (int step = 0; step < steps; ++step) {
    tile[ty][tx] = heat;
    __syncthreads();
    if (depth > step) {
      const float around = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1];
      heat += 0.1f * (heating + (around - 4 * heat) / resistance + (80 - heat) * 0.01f);
    }
    __syncthreads();
  }
  if (depth >= kSteps && x < n && y < n) out[cell] = heat;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 1024 : 112, tiles = (n + kInner - 1) / kInner;
  float* in = to_device(random_floats(n * n, 1, 320, 340));
  float* power = to_device(random_floats(n * n, 2, 0, 5));
  float* out = device_zeros<float>(n * n);
  advance<<<dim3(tiles, tiles), dim3(kSide, kSide)>>>(in, power, out, n, 1.3f, kSteps);
  print_close("temperatures", to_host(out, n * n));
}
