// A launch with bank conflicts, whose every effect would show if it happened twice.
#include <sys/mman.h>

#include <cstdio>

__global__ void bump(int* count, bool speak) {
  __shared__ int columns[32][32];
  volatile int* mine = columns[threadIdx.x];
  for (int i = 0; i < 256; ++i) mine[i % 32] = i;
  if (threadIdx.x != 0) return;
  atomicAdd(count, 1);
  if (speak) printf("kernel\n");
}

int main() {
  std::printf("before\n");  // It is still in the buffer when the kernels run.
  int* managed = nullptr;
  cudaMallocManaged(&managed, sizeof(int));
  bump<<<1, 32>>>(managed, true);
  cudaLaunchHostFunc(nullptr, [](void*) { std::printf("callback\n"); }, nullptr);

  auto* mapped = static_cast<int*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  cudaHostRegister(mapped, 4096, cudaHostRegisterMapped);
  bump<<<1, 32>>>(mapped, false);
  cudaDeviceSynchronize();
  std::printf("%d %d\n", *managed, *mapped);
}
