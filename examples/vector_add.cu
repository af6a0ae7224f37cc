// A whole CUDA program, which checks its own result: warpsim run examples/vector_add.cu
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

float* copy_to_device(const std::vector<float>& values) {
  float* buffer = nullptr;
  check(cudaMalloc(&buffer, values.size() * sizeof(float)));
  check(cudaMemcpy(buffer, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return buffer;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 200000;
  std::vector<float> a(n), b(n), c(n);
  for (int i = 0; i < n; ++i) {
    a[i] = i;
    b[i] = 2.0f * i;
  }

  float* device_a = copy_to_device(a);
  float* device_b = copy_to_device(b);
  float* device_c = copy_to_device(c);
  vector_add<<<(n + 255) / 256, 256>>>(device_a, device_b, device_c, n);
  check(cudaGetLastError());
  check(cudaMemcpy(c.data(), device_c, n * sizeof(float), cudaMemcpyDeviceToHost));
  for (float* buffer : {device_a, device_b, device_c}) check(cudaFree(buffer));

  int right = 0;
  for (int i = 0; i < n; ++i) right += c[i] == a[i] + b[i];
  std::printf("%d of %d sums are right\n", right, n);
  return right == n ? 0 : 1;
}
