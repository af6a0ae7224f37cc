// Single instructions that several probes need, in forms that the compiler leaves as they are.
#pragma once

#include <cstdint>

using u32 = uint32_t;
using u64 = uint64_t;

// Using the clock's top bit (which is zero) keeps the compiler from reading it with S2UR, which is slow.
__device__ inline u32 now() {
  const u64 clock = clock64();
  return static_cast<u32>(clock) + static_cast<u32>(clock >> 63);
}

__device__ inline void wait_until(u32 cycle) {
  while (static_cast<int32_t>(now() - cycle) < 0) {
  }
}

// A warp may read the clock before a barrier has released it, but not before the barrier before that has.
__device__ inline void wait_for_block() {
  __syncthreads();
  __syncthreads();
}

__device__ inline u32 sm_number() {
  u32 number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

__device__ inline u32 warp_slot() {
  u32 slot;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
  return slot;
}

// IMAD.WIDE
__device__ inline u64 multiply_halves(u64 value) {
  asm volatile("{ .reg .u32 low, high; mov.b64 {low, high}, %0; mul.wide.u32 %0, low, high; }" : "+l"(value));
  return value;
}

// HMMA.16816.F32
__device__ inline float4 multiply_matrices(float4 sum) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
               : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
               : "r"(threadIdx.x));
  return sum;
}
