// The running totals of 64 numbers, last first. It has a bug, which docs/debugger.md finds.
__global__ void reversed_totals(const int* in, int* out) {
  __shared__ int totals[64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = 0; i <= t; ++i) sum += in[i];
  totals[t] = sum;
  out[t] = totals[63 - t];
}
