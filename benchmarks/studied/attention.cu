// Causal attention with a running softmax: a thread holds a query in registers, and keys and values pass through
// shared memory in half precision.
#include <cuda_fp16.h>

#include "../workload.h"

constexpr int kPairs = 16;  // of dimensions
constexpr int kTile = 64;

__global__ void attend(const half2* queries, const half2* keys, const half2* values, float2* out, int length) {
  __shared__ half2 key_tile[kTile * kPairs], value_tile[kTile * kPairs];
  const int position = blockIdx.x * kTile + threadIdx.x, head = blockIdx.y * length * kPairs;
  float2 query[kPairs], sum[kPairs] = {};
  for (int d = 0; d < kPairs; ++d) query[d] = __half22float2(queries[head + position * kPairs + d]);
  float greatest = -INFINITY, total = 0;
  for (int first = 0; first <= blockIdx.x * kTile; first += kTile) {
    __syncthreads();
    for (int i = threadIdx.x; i < kTile * kPairs; i += kTile) {
      key_tile[i] = keys[head + first * kPairs + i];
      value_tile[i] = values[head + first * kPairs + i];
    }
    __syncthreads();
    for (int j = 0; j < kTile && first + j <= position; ++j) {
      float score = 0;
      for (int d = 0; d < kPairs; ++d) {
        const float2 key = __half22float2(key_tile[j * kPairs + d]);
        score += query[d].x * key.x + query[d].y * key.y;
      }
      const float new_greatest = fmaxf(greatest, score);
      const float fade = __expf(greatest - new_greatest), weight = __expf(score - new_greatest);
      greatest = new_greatest;
      total = total * fade + weight;
      for (int d = 0; d < kPairs; ++d) {
        const float2 value = __half22float2(value_tile[j * kPairs + d]);
        sum[d] = {sum[d].x * fade + weight * value.x, sum[d].y * fade + weight * value.y};
      }
    }
  }
  for (int d = 0; d < kPairs; ++d) out[head + position * kPairs + d] = {sum[d].x / total, sum[d].y / total};
}

half2* random_halves(int count, uint64_t seed) {
  const std::vector<float> floats = random_floats(count, seed);
  return reinterpret_cast<half2*>(to_device(std::vector<half>(floats.begin(), floats.end())));
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int heads = large ? 48 : 6, length = large ? 256 : 64, count = heads * length * 2 * kPairs;
  half2* queries = random_halves(count, 1);
  half2* keys = random_halves(count, 2);
  half2* values = random_halves(count, 3);
  float* out = device_zeros<float>(count);
  attend<<<dim3(length / kTile, heads), kTile>>>(queries, keys, values, reinterpret_cast<float2*>(out), length);
  print_close("outputs", to_host(out, count));
}
