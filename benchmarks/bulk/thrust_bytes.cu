// Blends two images of bytes with thrust::transform. The inputs start at odd addresses.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cuda/functional>

#include "../workload.h"

struct Blend {
  __device__ uint8_t operator()(uint8_t a, uint8_t b) const { return (3 * a + b + 2) / 4; }
};

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 8'000'000 : 200'000;
  const uint8_t* a = to_device(random_ints<uint8_t>(n + 3, 1, 256)) + 3;
  const uint8_t* b = to_device(random_ints<uint8_t>(n + 21, 2, 256)) + 21;
  uint8_t* blend = device_zeros<uint8_t>(n);
  thrust::transform(thrust::device, a, a + n, b, blend, cuda::proclaim_copyable_arguments(Blend{}));
  print_exact("blend", to_host(blend, n));
}
