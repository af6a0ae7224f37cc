// Sums rows of a table that are chosen at random: a warp for each bag, and 512 bytes to a row.
#include "../workload.h"

__global__ void sum_bags(const float4* __restrict__ table, const int* __restrict__ rows, float4* out, int bag_size) {
  const int bag = blockIdx.x * blockDim.y + threadIdx.y;
  float4 sum = {};
  for (int k = 0; k < bag_size; ++k) {
    const float4 part = table[rows[bag * bag_size + k] * 32 + threadIdx.x];
    sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
  }
  out[bag * 32 + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int table_rows = large ? 100'000 : 3000, bags = large ? 12'000 : 480, bag_size = 18;
  const auto* table = reinterpret_cast<float4*>(to_device(random_floats(128 * table_rows, 1)));
  int* rows = to_device(random_ints(bags * bag_size, 2, table_rows));
  float* out = device_zeros<float>(128 * bags);
  sum_bags<<<bags / 4, dim3(32, 4)>>>(table, rows, reinterpret_cast<float4*>(out), bag_size);
  print_exact("sums", to_host(out, 128 * bags));
}
