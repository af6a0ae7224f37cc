// The source of the fat binaries beside it, which `make.sh` builds.
__constant__ int bias = 7;
__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int table[10];
__device__ int* third = &table[2];
__managed__ int total = 3;

extern "C" __global__ void __launch_bounds__(128) weigh(float* out, char index, double scale) {
  __shared__ float staged[33];
  staged[threadIdx.x] = weights[index] * scale;
  __syncthreads();
  out[threadIdx.x] = staged[index];
}

extern "C" __global__ void count() { total += *third + bias; }
