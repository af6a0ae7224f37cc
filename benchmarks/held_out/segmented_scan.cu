// Running sums that start again at each flag, within tiles: shuffles in each warp, and then across the warps.
#include "../workload.h"

constexpr int kWarps = 16;

// Leaves in `flag` whether a segment starts at or before this lane.
__device__ int scan_warp(int value, int& flag) {
  for (int offset = 1; offset < 32; offset *= 2) {
    const int earlier = __shfl_up_sync(~0u, value, offset), earlier_flag = __shfl_up_sync(~0u, flag, offset);
    if (threadIdx.x % 32 >= offset && !flag) value += earlier, flag = earlier_flag;
  }
  return value;
}

__global__ void scan_tiles(const int* values, const unsigned char* marks, int* out) {
  __shared__ int sums[32], flags[32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int flag = marks[i] == 0;
  const int sum = scan_warp(values[i], flag);
  if (lane == 31) sums[warp] = sum, flags[warp] = flag;
  __syncthreads();
  if (warp == 0) {
    int warp_flag = lane < kWarps ? flags[lane] : 0;
    sums[lane] = scan_warp(lane < kWarps ? sums[lane] : 0, warp_flag);
  }
  __syncthreads();
  out[i] = sum + (warp > 0 && !flag ? sums[warp - 1] : 0);
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 6000 : 80, n = blocks * kWarps * 32;
  int* values = to_device(random_ints(n, 1, 1000));
  int* out = device_zeros<int>(n);
  scan_tiles<<<blocks, kWarps * 32>>>(values, to_device(random_ints<unsigned char>(n, 2, 50)), out);
  print_exact("sums", to_host(out, n));
}
