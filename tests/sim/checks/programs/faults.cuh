// What stops a run with no option given.
#include <cassert>
#include <chrono>
#include <thread>

#include "cases.h"

TWINS(past_the_end) {
  const int i = global_thread() + elements - 100;
  if (!fixed || i < elements) atomicAdd(out + i, in[1]);  // <- out_of_bounds: just past the end of an allocation
}

TWINS(past_shared_memory) {
  __shared__ int tile[fixed ? 65 : 64];
  tile[threadIdx.x + 1] = in[threadIdx.x];  // <- out_of_bounds: shared store
  __syncthreads();
  out[global_thread()] = tile[64 - threadIdx.x];
}

TWINS(past_local_memory) {
  int values[64];
  for (int i = 0; i < in[64]; ++i) values[i] = in[i];
  out[global_thread()] = values[in[fixed ? 63 : 64]];  // <- out_of_bounds: local load
}

__constant__ int table[16];

TWINS(past_constant_memory) {
  out[global_thread()] = table[in[fixed ? 15 : 16]];  // <- out_of_bounds: constant load
}

TWINS(misaligned_vector) {
  const int4* vectors = reinterpret_cast<int4*>(in + in[fixed ? 4 : 1]);
  reinterpret_cast<int4*>(fresh)[global_thread()] = vectors[threadIdx.x];  // <- misaligned: 16-byte global load
}

__global__ void read_first(int* out, const int* in) {
  *out = *in;  // <- use_after_free: which has been freed
}

HOST_TWINS(use_after_free) {
  int* values = nullptr;
  cudaMalloc(&values, sizeof(int));
  cudaMemset(values, 0, sizeof(int));
  if (!fixed) cudaFree(values);
  read_first<<<1, 1>>>(buffers.out, values);
  if (fixed) cudaFree(values);
}

__global__ void write_first(int* out) {
  *out = 1;  // <- host_pointer: cudaMalloc
}

HOST_TWINS(host_pointer) {
  static int value;
  write_first<<<1, 1>>>(fixed ? buffers.out : &value);
}

__device__ __noinline__ int descend(const int* in, int depth) {  // <- stack_overflow: cudaLimitStackSize
  return depth == 0 ? *in : descend(in, depth - 1) * in[depth] + descend(in, 0);
}

TWINS(deep_recursion) { out[global_thread()] = descend(in, fixed ? 5 : 4000); }

TWINS(failed_assertion) {
  assert(in[threadIdx.x] < (fixed ? 64 : 63));  // <- assertion: thread (63, 0, 0)
}

TWINS(barrier_under_condition) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  if (fixed || threadIdx.x < 16) __syncthreads();  // <- barrier_misuse: went round it
  out[global_thread()] = tile[threadIdx.x ^ 1];
}

TWINS(barrier_inside_reduction_step) {
  __shared__ int sums[64];
  sums[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) {
      sums[threadIdx.x] += sums[threadIdx.x + step];
      if (!fixed) __syncthreads();  // <- barrier_misuse: went round it
    }
    if (fixed) __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

TWINS(a_barrier_on_each_side) {
  __shared__ int tile[64];
  if ((fixed ? blockIdx.x : threadIdx.x / 32) == 0) {
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();  // <- barrier_misuse: is at another
    out[global_thread()] = tile[threadIdx.x ^ 1];
  } else {
    tile[63 - threadIdx.x % 64] = 7;
    __syncthreads();
    fresh[global_thread()] = tile[threadIdx.x] * 3;
  }
}

CORRECT(return_before_barrier) {
  __shared__ int tile[64];
  if (threadIdx.x >= in[40]) return;
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = tile[threadIdx.x ^ 1];
}

// The compiler merges the two stores.
CORRECT(store_and_return_before_barrier) {
  __shared__ int tile[64];
  if (threadIdx.x >= 40) {
    out[global_thread()] = 0;
    return;
  }
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = tile[threadIdx.x ^ 1];
}

TWINS(barrier_counts_too_many) {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, %0;" ::"n"(fixed ? 32 : 64));  // <- deadlock: 32 of its 64 threads
  __syncthreads();
}

TWINS(flag_that_nobody_sets) {
  volatile int* flag = out;
  if (fixed && global_thread() == 127) *flag = 1;
  while (*flag == 0) continue;  // <- stuck: spinning at
}

TWINS(lock_that_is_never_released) {
  if (threadIdx.x != 0) return;
  int tries = 0;
  while (atomicCAS(out, 0, 1) != 0) __nanosleep(100), ++tries;  // <- stuck: nothing changes
  out[1 + blockIdx.x] = tries;
  if (fixed) atomicExch(out, 0);
}

TWINS(endless_loop_of_barriers) {
  __shared__ int done;
  do {
    __syncthreads();
    if (threadIdx.x == 0) done = fixed;
    __syncthreads();
  } while (reinterpret_cast<int*>(&done)[threadIdx.x / 64] == 0);  // <- stuck: spinning at
}

// These run for long enough to be looked at.
CORRECT(long_honest_loop) {
  unsigned state = threadIdx.x;
  for (int i = 0; global_thread() < 32 && i < 400 * in[1000]; ++i) state = state * state + in[1];
  out[global_thread()] = state;
}

CORRECT(wait_for_the_clock) {
  const long long start = clock64() >> 22;
  while (global_thread() == 0 && clock64() >> 22 <= start + 1) __nanosleep(20);
}

__global__ void await_flag(volatile int* flag) {
  while (*flag == 0) continue;
}

__global__ void set_flag_late(volatile int* flag) {
  const long long start = clock64();
  while (clock64() - start < 4'000'000) __nanosleep(20);
  *flag = 1;
}

const Case other_stream{"wait_for_other_stream", nullptr, [](Buffers buffers) {
                          cudaStream_t streams[2];
                          for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
                          await_flag<<<1, 1, 0, streams[0]>>>(buffers.out);
                          set_flag_late<<<1, 1, 0, streams[1]>>>(buffers.out);
                        }};

const Case host{"wait_for_host_thread", nullptr, [](Buffers) {
                  int* flag = nullptr;
                  cudaMallocHost(&flag, sizeof(int));
                  *flag = 0;
                  std::thread setter([flag] {
                    std::this_thread::sleep_for(std::chrono::milliseconds(300));
                    *static_cast<volatile int*>(flag) = 1;
                  });
                  await_flag<<<1, 1>>>(flag);
                  cudaDeviceSynchronize();
                  setter.join();
                  cudaFreeHost(flag);
                }};
