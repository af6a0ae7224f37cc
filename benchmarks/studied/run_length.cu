// Run-length codes chunks of bytes, a warp to a chunk, with votes to place the runs; then decodes them.
#include "../workload.h"

constexpr int kChunk = 1024;

__global__ void encode(const uint8_t* bytes, uint8_t* symbols, uint16_t* starts, int* run_counts) {
  const int chunk = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, base = chunk * kChunk;
  int runs = 0;
  for (int i = lane; i < kChunk; i += 32) {
    const uint8_t byte = bytes[base + i];
    const bool opens = i == 0 || bytes[base + i - 1] != byte;
    const unsigned openers = __ballot_sync(~0u, opens);
    if (opens) {
      const int run = base + runs + __popc(openers & ((1u << lane) - 1));
      symbols[run] = byte;
      starts[run] = i;
    }
    runs += __popc(openers);
  }
  if (lane == 0) run_counts[chunk] = runs;
}

__global__ void decode(const uint8_t* symbols, const uint16_t* starts, const int* run_counts, uint8_t* bytes) {
  const int base = blockIdx.x * kChunk, runs = run_counts[blockIdx.x];
  for (int run = threadIdx.x; run < runs; run += blockDim.x) {
    const int end = run + 1 < runs ? starts[base + run + 1] : kChunk;
    const uint8_t symbol = symbols[base + run];
    for (int i = starts[base + run]; i < end; ++i) bytes[base + i] = symbol;
  }
}

int main(int argc, char** argv) {
  const int chunks = is_large(argc, argv) ? 4096 : 64, n = chunks * kChunk;
  std::vector<uint8_t> text = random_ints<uint8_t>(n, 1, 256);
  Random random(2);
  for (int i = 1; i < n; ++i) text[i] = random.below(6) ? text[i - 1] : text[i];
  uint8_t* bytes = to_device(text);
  uint8_t* symbols = device_zeros<uint8_t>(n);
  uint8_t* decoded = device_zeros<uint8_t>(n);
  uint16_t* starts = device_zeros<uint16_t>(n);
  int* run_counts = device_zeros<int>(chunks);
  encode<<<chunks / 4, 128>>>(bytes, symbols, starts, run_counts);
  decode<<<chunks, 64>>>(symbols, starts, run_counts, decoded);
  print_exact("starts", to_host(starts, n));
  print_exact("decoded", to_host(decoded, n));
}
