// Keeps the positive elements in order: counts by block, scans the counts with Blelloch's tree, and scatters.
#include "../workload.h"

constexpr int kThreads = 1024;
constexpr int kMaxBlocks = 2048;

__global__ void count_kept(const float* values, int* counts, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int kept = __syncthreads_count(i < n && values[i] > 0);
  if (threadIdx.x == 0) counts[blockIdx.x] = kept;
}

__global__ void scan_counts(int* counts) {
  __shared__ int tree[kMaxBlocks];
  const int t = threadIdx.x;
  tree[2 * t] = counts[2 * t];
  tree[2 * t + 1] = counts[2 * t + 1];
  for (int stride = 1; stride < kMaxBlocks; stride *= 2) {
    __syncthreads();
    const int right = 2 * stride * (t + 1) - 1;
    if (right < kMaxBlocks) tree[right] += tree[right - stride];
  }
  if (t == 0) tree[kMaxBlocks - 1] = 0;
  for (int stride = kMaxBlocks / 2; stride > 0; stride /= 2) {
    __syncthreads();
    const int right = 2 * stride * (t + 1) - 1;
    if (right >= kMaxBlocks) continue;
    const int left = tree[right - stride];
    tree[right - stride] = tree[right];
    tree[right] += left;
  }
  __syncthreads();
  counts[2 * t] = tree[2 * t];
  counts[2 * t + 1] = tree[2 * t + 1];
}

__global__ void scatter_kept(const float* values, const int* starts, float* out, int n) {
  __shared__ int warp_counts[kThreads / 32];
  const int i = blockIdx.x * kThreads + threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const float value = i < n ? values[i] : 0;
  const unsigned keepers = __ballot_sync(~0u, value > 0);
  if (lane == 0) warp_counts[warp] = __popc(keepers);
  __syncthreads();
  int before = lane < warp ? warp_counts[lane] : 0;
  for (int offset = 16; offset > 0; offset /= 2) before += __shfl_xor_sync(~0u, before, offset);
  if (value > 0) out[starts[blockIdx.x] + before + __popc(keepers & ((1u << lane) - 1))] = value;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 2'000'000 : 40'000, blocks = (n + kThreads - 1) / kThreads;
  float* values = to_device(random_floats(n, 1));
  int* counts = device_zeros<int>(kMaxBlocks);
  float* out = device_zeros<float>(n);
  count_kept<<<blocks, kThreads>>>(values, counts, n);
  scan_counts<<<1, kMaxBlocks / 2>>>(counts);
  scatter_kept<<<blocks, kThreads>>>(values, counts, out, n);
  print_exact("kept", to_host(out, n));
}
