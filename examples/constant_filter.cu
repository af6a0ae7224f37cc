// A 1-D filter. Every lane of a warp reads the same weight, which constant memory broadcasts in one access.
constexpr int taps = 5;
__constant__ float weights[taps];

__global__ void filter(const float* signal, float* filtered, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < taps; ++k) sum += weights[k] * signal[i + k];
  filtered[i] = sum;
}
