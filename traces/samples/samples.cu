// A launch for each kind of state that a capture must hold. Every kernel's first argument is its result, of 64 ints.
#include <cooperative_groups.h>

#include <cstdio>
#include <vector>

constexpr int threads = 64;

struct Node {
  const Node* next;
  int value;
};

__constant__ int weights[2];
__device__ int offset;
__device__ int* heap_cells[threads];

// Pointers inside memory, a constant and a variable: out[i] = 100 + 2 * (i + 1) + 3 * (i + 2).
__global__ void walk_list(int* out, const Node* nodes) {
  const Node* node = nodes[threadIdx.x].next;
  out[threadIdx.x] = offset + weights[0] * node->value + weights[1] * node->next->value;
}

// out[i] = i, which is also left on the device's heap.
__global__ void fill_heap(int* out) {
  free(malloc(24));
  heap_cells[threadIdx.x] = static_cast<int*>(malloc(sizeof(int)));
  out[threadIdx.x] = *heap_cells[threadIdx.x] = threadIdx.x;
}

// Reads and frees what an earlier launch allocated, and allocates more: out[i] = i * i.
__global__ void square_heap(int* out) {
  int* const old = heap_cells[threadIdx.x];
  heap_cells[threadIdx.x] = static_cast<int*>(malloc(sizeof(int)));
  out[threadIdx.x] = *heap_cells[threadIdx.x] = *old * *old;
  free(old);
}

// Half way between the texels x + 8y and x + 1 + 8y, clamped: out[i] = 2i + 1, or 2i at a row's end.
__global__ void blend_texels(int* out, cudaTextureObject_t texture) {
  out[threadIdx.x] = 2 * tex2D<float>(texture, threadIdx.x % 8 + 1.0F, threadIdx.x / 8 + 0.5F);
}

// Memory that the host sees too: out[i] = 1 + 20 + 300.
__global__ void add_host_memory(int* out, const int* pinned, const int* managed, const int* registered) {
  out[threadIdx.x] = pinned[threadIdx.x] + managed[threadIdx.x] + registered[threadIdx.x];
}

// A cooperative launch, with dynamic shared memory and a preferred carve-out: out[i] = 63 - i.
__global__ void reverse_grid(int* out, int* scratch) {
  extern __shared__ int staged[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = i;
  scratch[i] = staged[threadIdx.x];
  cooperative_groups::this_grid().sync();
  out[i] = scratch[threads - 1 - i];
}

__device__ __noinline__ int depth_of(int n) {
  volatile int kept[8] = {n};
  return n == 0 ? 0 : depth_of(n - 1) + (kept[0] == n);
}

// Needs more than the default stack: out[i] = i.
__global__ void recurse(int* out) { out[threadIdx.x] = depth_of(threadIdx.x); }

template <class T>
T* on_device(size_t count) {
  T* pointer = nullptr;
  cudaMalloc(&pointer, count * sizeof(T));
  return pointer;
}

void launch_list(int* out) {
  Node* const nodes = on_device<Node>(threads + 2);
  std::vector<Node> list;
  for (int i = 0; i < threads + 2; ++i) list.push_back({nodes + i + 1, i});
  cudaMemcpy(nodes, list.data(), list.size() * sizeof(Node), cudaMemcpyHostToDevice);
  const int values[] = {2, 3, 100};
  cudaMemcpyToSymbol(weights, values, sizeof weights);
  cudaMemcpyToSymbol(offset, values + 2, sizeof offset);
  walk_list<<<1, threads>>>(out, nodes);
  cudaFree(nodes);
}

void launch_texture(int* out) {
  std::vector<float> texels;
  for (int i = 0; i < threads; ++i) texels.push_back(i);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 8, 8);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), 32, 32, 8, cudaMemcpyHostToDevice);
  cudaTextureDesc sampler{{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureObject_t textures[2];
  for (cudaTextureObject_t& texture : textures) cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
  cudaDestroyTextureObject(textures[0]);
  blend_texels<<<1, threads>>>(out, textures[1]);
}

void launch_host_memory(int* out) {
  static int registered[threads];
  int* pinned = nullptr;
  int* managed = nullptr;
  cudaMallocHost(&pinned, sizeof registered);
  cudaMallocManaged(&managed, sizeof registered);
  cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
  for (int i = 0; i < threads; ++i) pinned[i] = 1, managed[i] = 20, registered[i] = 300;
  add_host_memory<<<1, threads>>>(out, pinned, managed, registered);
}

void launch_grid(int* out) {
  int* scratch = on_device<int>(threads);
  void* arguments[] = {&out, &scratch};
  cudaFuncSetAttribute(reverse_grid, cudaFuncAttributePreferredSharedMemoryCarveout, 75);
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverse_grid), 2, threads / 2, arguments, 4096);
}

int main() {
  int* const out = on_device<int>(threads);
  launch_list(out);
  fill_heap<<<1, threads>>>(out);
  square_heap<<<1, threads>>>(out);
  launch_texture(out);
  launch_host_memory(out);
  launch_grid(out);
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  recurse<<<1, threads>>>(out);
  const cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
