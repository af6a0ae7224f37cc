// y = a * x + y with thrust::transform, which stages its inputs by bulk copies on sm_90.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cuda/functional>

#include "../workload.h"

struct Saxpy {
  float a;
  __device__ float operator()(float x, float y) const { return fmaf(a, x, y); }
};

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 6'000'000 : 150'000;
  const float* x = to_device(random_floats(n, 1));
  float* y = to_device(random_floats(n, 2));
  thrust::transform(thrust::device, x, x + n, y, y, cuda::proclaim_copyable_arguments(Saxpy{2.5F}));
  print_exact("y", to_host(y, n));
}
