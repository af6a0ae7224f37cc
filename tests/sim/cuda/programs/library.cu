// With library_part.cu, a shared library whose device code is linked with -rdc.
#include <cuda_runtime.h>

extern __constant__ int multiplier;
__device__ int multiply(int value);

__device__ int result;

__global__ void store_product(int value) { result = multiply(value); }

extern "C" int triple_on_device(int value) {
  const int three = 3;
  cudaMemcpyToSymbol(multiplier, &three, sizeof three);
  store_product<<<1, 1>>>(value);
  cudaMemcpyFromSymbol(&value, result, sizeof value);
  return value;
}
