// Works out a polynomial at many points. Every thread reads the same 64 coefficients, in the same order.
#include "../lesson.h"

constexpr int terms = 64;

__device__ unsigned coefficients[terms];

__global__ void polynomial(unsigned* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned x = values[i];
  unsigned sum = 0;
#pragma unroll
  for (int k = 0; k < terms; ++k) sum = sum * x + coefficients[k];
  values[i] = sum;
}

int main() {
  const int n = 1024 * 256;
  unsigned given[terms];
  for (int k = 0; k < terms; ++k) given[k] = 3 * k + 1;
  check(cudaMemcpyToSymbol(coefficients, given, sizeof given));
  DeviceArray<unsigned> values(n, [](int i) { return i; });
  polynomial<<<n / 256, 256>>>(values);
  values.expect([&](unsigned x) {
    unsigned sum = 0;
    for (const unsigned coefficient : given) sum = sum * x + coefficient;
    return sum;
  });
}
