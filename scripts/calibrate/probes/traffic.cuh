// A kernel that makes global memory traffic of a given kind and shape.
#pragma once

#include "probe.cuh"

enum class Access { load, load_past_l1, store, reduce, reduce_float, atomic };

// A warp's lanes form groups that each touch adjacent elements. Successive instructions move on by `step` bytes
// until they have filled the space between the groups. Everything is a power of two.
struct Shape {
  u32 footprint;
  u32 group_lanes;
  u32 group_stride;
  u32 step;
  bool random = false;  // each group goes to any multiple of group_stride instead

  static Shape dense(u32 footprint, u32 width) { return {footprint, warp_size, warp_size * width, warp_size * width}; }
  static Shape strided(u32 footprint, u32 stride, u32 lanes = 1) { return {footprint, lanes, stride, stride}; }
  static Shape scattered(u32 footprint, u32 stride, u32 lanes = 1) { return {footprint, lanes, stride, stride, true}; }
};

__host__ __device__ inline u32 scramble(u32 x) {
  x = (x ^ (x >> 16)) * 0x7feb352d;
  x = (x ^ (x >> 15)) * 0x846ca68b;
  return x ^ (x >> 16);
}

// Hardware may move zeros faster than real data.
inline void fill_with_noise(void* memory, size_t bytes) {
  std::vector<u32> noise(mebi / sizeof(u32));
  for (size_t i = 0; i < noise.size(); ++i) noise[i] = scramble(i);
  check(cudaMemcpy(memory, noise.data(), mebi, cudaMemcpyHostToDevice));
  for (size_t done = mebi; done < bytes; done *= 2) {
    check(
        cudaMemcpy(static_cast<char*>(memory) + done, memory, std::min(done, bytes - done), cudaMemcpyDeviceToDevice));
  }
}

__device__ inline u32 fold(u32 value) { return value; }
__device__ inline u32 fold(uint4 value) { return value.x | value.y | value.z | value.w; }

template <Access Kind, class T>
__device__ T touch(T* element, u32 noise) {
  if constexpr (Kind == Access::load) return __ldca(element);
  if constexpr (Kind == Access::load_past_l1) return __ldcg(element);
  if constexpr (Kind == Access::store) {
    if constexpr (sizeof(T) == sizeof(uint4)) *element = {noise, ~noise, noise * 3, noise * 5};
    if constexpr (sizeof(T) == sizeof(u32)) *element = noise;
  }
  // Before a fence, the compiler makes an atomic even of an atomicAdd whose result is not used.
  if constexpr (Kind == Access::reduce) asm volatile("red.global.add.u32 [%0], %1;" ::"l"(element), "r"(noise));
  if constexpr (Kind == Access::reduce_float) asm volatile("red.global.add.f32 [%0], 1.0;" ::"l"(element));
  if constexpr (Kind == Access::atomic) return atomicAdd(element, noise);
  return {};
}

// In each round a warp makes `Depth` accesses, a footprint / Depth apart, and waits for them.
// `warm` passes come first, untimed.
template <Access Kind, class T, int Depth>
__global__ void __launch_bounds__(1024) traffic(Stopwatch watch, char* memory, Shape shape, int warm) {
  const u32 lane = threadIdx.x % warp_size, group = lane / shape.group_lanes;
  const u32 groups = warp_size / shape.group_lanes, warps = gridDim.x * blockDim.x / warp_size;
  const u32 within = lane % shape.group_lanes * sizeof(T), part = shape.footprint / Depth / sizeof(T) * sizeof(T);
  const u32 noise = scramble(threadIdx.x);
  u32 start = 0, seen = 0;
#pragma unroll 1
  for (int pass = 0; pass <= warm; ++pass) {
    start = now();
    u32 index = (blockIdx.x * blockDim.x + threadIdx.x) / warp_size;
#pragma unroll 1
    for (int round = 0; round < watch.rounds; ++round, index += warps) {
      const u32 position = index * shape.step, low = position & (shape.group_stride - 1);
      const u32 first = shape.random ? scramble(index * groups + group) * shape.group_stride
                                     : (position - low) * groups + low + group * shape.group_stride;
      char* address = memory + ((first + within + (seen & watch.zero)) & (part ? part - 1 : 0));
      T values[Depth];
      for (int i = 0; i < Depth; ++i) values[i] = touch<Kind>(reinterpret_cast<T*>(address + i * part), noise);
      for (int i = 0; i < Depth; ++i) seen |= fold(values[i]);
    }
    watch.keep(seen);
    __syncthreads();
    if (Kind != Access::load && Kind != Access::load_past_l1) __threadfence();
    wait_for_block();
  }
  if (threadIdx.x == 0) watch.cycles[blockIdx.x] = now() - start;
}

// Runs the traffic, and returns the cycles for each warp instruction that one SM makes.
template <Access Kind, class T = u32, int Depth = 8>
double cycles_per_access(int blocks, int warps, int rounds, Shape shape, int warm) {
  const size_t bytes = std::max<size_t>(shape.footprint, 2 * mebi);
  const Buffer<char> memory(bytes);
  fill_with_noise(memory, bytes);
  const Buffer<u32> cycles(blocks);
  traffic<Kind, T, Depth><<<blocks, warps * warp_size>>>(Stopwatch{cycles, rounds, 0}, memory, shape, warm);
  return percentile(cycles.read(), 90) / (rounds * warps * Depth);
}
