// Base64: three bytes in and four out for each thread, through a table in shared memory.
#include "../workload.h"

__global__ void encode(const unsigned char* in, const char* alphabet, char* out, int groups) {
  __shared__ char table[64];
  if (threadIdx.x < 64) table[threadIdx.x] = alphabet[threadIdx.x];
  __syncthreads();
  const int group = blockIdx.x * blockDim.x + threadIdx.x;
  if (group >= groups) return;
  const unsigned bits = in[3 * group] << 16 | in[3 * group + 1] << 8 | in[3 * group + 2];
  for (int i = 0; i < 4; ++i) out[4 * group + i] = table[bits >> (18 - 6 * i) & 63];
}

int main(int argc, char** argv) {
  const int groups = is_large(argc, argv) ? 3'000'000 : 60'000;
  const char* letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  unsigned char* in = to_device(random_ints<unsigned char>(3 * groups, 1, 256));
  char* alphabet = to_device(std::vector<char>(letters, letters + 64));
  char* out = device_zeros<char>(4 * groups);
  encode<<<(groups + 511) / 512, 512>>>(in, alphabet, out, groups);
  print_exact("text", to_host(out, 4 * groups));
}
