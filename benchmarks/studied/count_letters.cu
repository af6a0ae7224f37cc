// Histograms of text: into 7 bins by global atomics, and into 256 by a shared histogram for each warp.
#include "../workload.h"

constexpr int kWarps = 6;

__global__ void count_groups(const char* text, unsigned* groups, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const int letter = text[i] - 'a';
    if (letter >= 0 && letter < 26) atomicAdd(&groups[letter / 4], 1u);
  }
}

__global__ void count_bytes(const uchar4* text, unsigned* counts, int words) {
  __shared__ unsigned bins[kWarps * 256];
  for (int i = threadIdx.x; i < kWarps * 256; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  unsigned* mine = bins + threadIdx.x / 32 * 256;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) {
    const uchar4 word = text[i];
    for (const unsigned char byte : {word.x, word.y, word.z, word.w}) atomicAdd(&mine[byte], 1u);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
    unsigned sum = 0;
    for (int warp = 0; warp < kWarps; ++warp) sum += bins[warp * 256 + bin];
    atomicAdd(&counts[bin], sum);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 16'000'000 : 320'000, blocks = large ? 720 : 40;
  std::vector<char> letters(n);
  Random random(1);
  for (char& letter : letters) letter = ' ' + random.below(96);
  char* text = to_device(letters);
  unsigned* groups = device_zeros<unsigned>(7);
  unsigned* counts = device_zeros<unsigned>(256);
  count_groups<<<blocks, 256>>>(text, groups, n / 8);
  count_bytes<<<blocks, kWarps * 32>>>(reinterpret_cast<uchar4*>(text), counts, n / 4);
  print_exact("groups", to_host(groups, 7));
  print_exact("counts", to_host(counts, 256));
}
