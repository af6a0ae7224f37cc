// Data races, and the ways in which correct code avoids them.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/ptx>

#include "cases.h"

TWINS(missing_barrier) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[global_thread()];
  if (fixed) __syncthreads();
  out[global_thread()] = tile[63 - threadIdx.x];  // <- data_race: races with a write by another warp
}

// The tile always gets the same values, so no order of the warps gives a wrong result.
TWINS(missing_second_barrier) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < in[3]; ++round) {
    tile[threadIdx.x] = in[7];
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum += tile[k];  // <- data_race: shared memory
    if (fixed) __syncthreads();
  }
  out[global_thread()] = sum;
}

TWINS(missing_syncwarp) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  if (fixed) __syncwarp();
  out[global_thread()] = tile[threadIdx.x ^ 1];  // <- data_race: another lane of the warp
}

TWINS(syncwarp_of_too_few) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncwarp(threadIdx.x % 32 < 16 ? 0xffff : 0xffff0000);
  out[global_thread()] = tile[threadIdx.x ^ (fixed ? 8 : 16)];  // <- data_race: another lane of the warp
}

TWINS(volatile_warp_reduction) {
  __shared__ volatile int sums[128];
  const int t = threadIdx.x;
  sums[t] = sums[t + 64] = in[t];
  __syncthreads();
  for (int step = 16; t < 32 && step > 0; step /= 2) {
    const int sum = sums[t] + sums[t + step];  // <- data_race: another lane of the warp
    if (fixed) __syncwarp();
    sums[t] = sum;
    if (fixed) __syncwarp();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

TWINS(volatile_is_no_barrier) {
  __shared__ volatile int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  if (fixed) __syncthreads();
  out[global_thread()] = tile[63 - threadIdx.x];  // <- data_race: another warp
}

TWINS(lost_update) {
  if (fixed) atomicAdd(out, 1);
  if (!fixed) *out += 1;  // <- data_race: global memory at byte 0
}

TWINS(volatile_is_not_atomic) {
  volatile int* counter = out + (fixed ? blockIdx.x : 0);
  if (threadIdx.x == 0) *counter = *counter + 1;  // <- data_race: another block
}

TWINS(last_writer_wins) {
  out[fixed ? global_thread() : threadIdx.x] = blockIdx.x;  // <- data_race: this write of global memory
}

TWINS(stencil_in_place) {
  const int i = global_thread() + 1;
  (fixed ? out : in)[i] = in[i - 1] + in[i + 1];  // <- data_race: this read of global memory
}

TWINS(barrier_is_not_for_the_grid) {
  out[global_thread()] = 1;
  __syncthreads();
  fresh[global_thread()] = out[global_thread() ^ (fixed ? 32 : 64)];  // <- data_race: another block
}

TWINS(neighbouring_bytes) {
  auto* bytes = reinterpret_cast<char*>(out);
  if (threadIdx.x == 0) out[512 + blockIdx.x] = 1;
  bytes[fixed ? global_thread() : global_thread() / 2] = threadIdx.x;  // <- data_race: this write
}

TWINS(wide_store_narrow_load) {
  __shared__ int4 tile[64];
  tile[threadIdx.x] = reinterpret_cast<int4*>(in)[threadIdx.x];
  const int index = 4 * (fixed ? threadIdx.x : threadIdx.x ^ 32) + in[2];
  out[global_thread()] = reinterpret_cast<int*>(tile)[index];  // <- data_race: shared memory
}

TWINS(atomics_before_clearing) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  if (fixed) __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] * 7 % 64], 1);  // <- data_race: atomic
  __syncthreads();
  out[global_thread()] = bins[threadIdx.x];
}

TWINS(reading_atomics_too_soon) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[threadIdx.x]);
  if (fixed) __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;  // <- data_race: races with an atomic
}

TWINS(atomic_of_narrow_scope) {
  if (fixed) atomicAdd(out, in[threadIdx.x]);
  if (!fixed) atomicAdd_block(out, in[threadIdx.x]);  // <- data_race: does not reach other blocks
}

template <class Fence>
__device__ void hand_over(int* out, Fence fence) {
  volatile int* flag = out + 1;
  if (global_thread() == 0) {
    out[0] = 42;
    fence();
    *flag = 1;
  }
  while (global_thread() == 64 && *flag == 0) continue;
  __threadfence();
}

TWINS(flag_with_no_fence) {
  hand_over(out, [] { fixed ? __threadfence() : void(); });
  if (global_thread() == 64) out[2] = out[0];  // <- data_race: __threadfence()
}

TWINS(fence_of_narrow_scope) {
  hand_over(out, [] { fixed ? __threadfence() : __threadfence_block(); });
  if (global_thread() == 64) out[2] = out[0];  // <- data_race: another block
}

TWINS(lock_with_no_fence) {
  for (bool done = false; !done;) {
    if (atomicCAS(out, 0, 1) != 0) continue;
    if (fixed) __threadfence();
    out[1] += in[threadIdx.x];  // <- data_race: global memory at byte 4
    if (fixed) __threadfence();
    atomicExch(out, 0);
    done = true;
  }
}

TWINS(last_block_sums) {
  __shared__ bool is_last;
  fresh[global_thread()] = in[global_thread()];
  if (fixed) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  out[1 + threadIdx.x] = fresh[threadIdx.x] + fresh[64 + threadIdx.x];  // <- data_race: another block
  if (threadIdx.x == 0) *out = 0;
}

TWINS(named_barriers) {
  __shared__ int parcel[32];
  if (threadIdx.x < 32) {
    if (!fixed) asm volatile("bar.arrive 1, 64;" ::: "memory");
    parcel[threadIdx.x] = in[threadIdx.x];
    if (fixed) asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[global_thread()] = parcel[threadIdx.x - 32];  // <- data_race: another warp
  }
}

__device__ int scratch_word;

struct TwoStreams {
  TwoStreams() {
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
  }

  // By far more than a small launch takes.
  void delay_second() const {
    void* scratch = nullptr;
    cudaGetSymbolAddress(&scratch, scratch_word);
    for (int i = 0; i < 50; ++i) cudaMemsetAsync(scratch, 0, sizeof(int), second);
  }
  void join() const {
    cudaEvent_t first_done;
    cudaEventCreate(&first_done);
    cudaEventRecord(first_done, first);
    cudaStreamWaitEvent(second, first_done);
  }

  cudaStream_t first;
  cudaStream_t second;
};

__global__ void add_one(int* out) {
  out[global_thread()] += 1;  // <- data_race: a launch on another stream
}

HOST_TWINS(unordered_streams) {
  TwoStreams streams;
  add_one<<<2, 64, 0, streams.first>>>(buffers.out);
  if (fixed) streams.join();
  add_one<<<2, 64, 0, streams.second>>>(buffers.out);
}

__global__ void produce(int* out) { out[global_thread()] = 1; }
__global__ void consume(int* to, const int* from) {
  to[global_thread()] = from[global_thread()];  // <- data_race: a write by a launch on another stream
}

HOST_TWINS(streams_that_do_not_overlap) {
  TwoStreams streams;
  produce<<<2, 64, 0, streams.first>>>(buffers.out);
  streams.delay_second();
  if (fixed) streams.join();
  consume<<<2, 64, 0, streams.second>>>(buffers.fresh, buffers.out);
}

__global__ void read_input(int* out, const int* in) {
  out[global_thread()] = in[global_thread()];  // <- data_race: a copy or fill of that memory on another stream
}

HOST_TWINS(launch_after_a_fill) {
  TwoStreams streams;
  cudaMemsetAsync(buffers.in + 100, 0, sizeof(int), streams.first);
  streams.delay_second();
  read_input<<<fixed ? 1 : 2, 64, 0, streams.second>>>(buffers.out, buffers.in);
}

__global__ void read_early(int* out, const int* in) {
  out[global_thread()] = in[global_thread()];  // <- data_race: a copy or fill of that memory on another stream
}

HOST_TWINS(copy_over_an_input) {
  TwoStreams streams;
  read_early<<<2, 64, 0, streams.first>>>(buffers.out, buffers.in);
  streams.delay_second();
  cudaMemcpyAsync(buffers.in + (fixed ? 128 : 127), buffers.in + 200, 4, cudaMemcpyDeviceToDevice, streams.second);
}

__global__ void write_result(int* out) {
  out[global_thread()] = 1;  // <- data_race: a copy from that memory on another stream
}

HOST_TWINS(copy_of_a_result) {
  TwoStreams streams;
  write_result<<<2, 64, 0, streams.first>>>(buffers.out);
  streams.delay_second();
  if (fixed) cudaStreamSynchronize(streams.first);
  int result = 0;
  cudaMemcpyAsync(&result, buffers.out, sizeof result, cudaMemcpyDeviceToHost, streams.second);
}

__global__ void raise_flag(volatile int* flag) { *flag = 1; }
__global__ void await_flag(const volatile int* flag) {
  while (*flag == 0) continue;
}

const Case streams_joined_by_a_flag{"streams_joined_by_a_flag", nullptr, [](Buffers buffers) {
                                      TwoStreams streams;
                                      produce<<<2, 64, 0, streams.first>>>(buffers.in);
                                      raise_flag<<<1, 1, 0, streams.first>>>(buffers.out);
                                      await_flag<<<1, 1, 0, streams.second>>>(buffers.out);
                                      consume<<<2, 64, 0, streams.second>>>(buffers.fresh, buffers.in);
                                    }};

TWINS(copy_that_is_not_waited_for) {
  __shared__ int tiles[2][64];
  for (int(&tile)[64] : tiles) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  out[global_thread()] = tiles[fixed ? 0 : 1][63 - threadIdx.x];  // <- data_race: has not been waited for
  __pipeline_wait_prior(0);
}

TWINS(bulk_copy_of_an_unfinished_tile) {
  __shared__ alignas(16) int tile[block_threads];
  tile[threadIdx.x] = in[threadIdx.x];
  cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
  if (fixed) __syncthreads();
  if (threadIdx.x != 0) return;
  using namespace cuda::ptx;
  cp_async_bulk(space_global, space_shared, &out[global_thread()], tile, sizeof tile);  // <- data_race: of shared
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>{});
}

// Block 1 overwrites what block 0 has read. The flag needs no fence, but must follow the barrier.
TWINS(flag_that_frees_an_input) {
  __shared__ int tile[block_threads];
  volatile int* const flag = &out[elements - 1];
  if (blockIdx.x == 0) tile[threadIdx.x] = in[threadIdx.x];  // <- data_race: by another block
  if (!fixed && global_thread() == 0) *flag = 1;
  __syncthreads();
  if (fixed && global_thread() == 0) *flag = 1;
  if (blockIdx.x == 0) {
    out[threadIdx.x] = tile[63 - threadIdx.x];
    return;
  }
  while (*flag == 0) {
  }
  in[threadIdx.x] = -1;
}

// Block 1 has no barrier of its own, and hands on what it has heard of block 0's reads.
__global__ void relay_a_freed_input(int* out, int* in, int*) {
  volatile int* const flags = &out[elements - 2];
  if (blockIdx.x == 0) {
    __shared__ int tile[block_threads];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
  }
  while (blockIdx.x != 0 && flags[blockIdx.x - 1] == 0) {
  }
  if (blockIdx.x == 2) {
    in[threadIdx.x] = -1;
  } else if (threadIdx.x == 0) {
    flags[blockIdx.x] = 1;
  }
}
const Case relay_case{"relay_a_freed_input", nullptr, launching(relay_a_freed_input, 3)};

CORRECT(all_store_the_same) {
  __shared__ int limit;
  limit = in[9];
  out[1 + global_thread()] = reinterpret_cast<int*>(&limit)[in[0]];
  if (in[threadIdx.x] % 3 == 0) out[0] = 1;
}

CORRECT(volatile_shared_flag) {
  __shared__ volatile int ready;
  __shared__ int parcel[32];
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x >= 32) {
    parcel[threadIdx.x - 32] = in[threadIdx.x];
    __syncwarp();
    __threadfence_block();
    if (threadIdx.x == 32) ready = 1;
  } else {
    while (ready == 0) continue;
    __threadfence_block();
    out[global_thread()] = parcel[threadIdx.x];
  }
}

CORRECT(volatile_early_exit) {
  __shared__ volatile bool found;
  if (threadIdx.x == 0) found = false;
  __syncthreads();
  for (int i = threadIdx.x; i < elements && !found; i += blockDim.x) {
    if (in[i] == 1000) found = true;
  }
  __syncthreads();
  out[global_thread()] = found;
}

CORRECT(compare_and_swap_loop) {
  int old = *out;
  for (int guess = ~old; guess != old;) {
    guess = old;
    old = atomicCAS(out, guess, guess * 3 + 1);
  }
  if (in[global_thread()] > out[1]) atomicMax(out + 1, in[global_thread()]);
}

CORRECT(release_and_acquire) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(*out);
  if (threadIdx.x % 32 != 0) return;
  while (turn.load(cuda::memory_order_acquire) != global_thread() / 32) continue;
  out[1] = out[1] * 2 + 1;
  turn.store(global_thread() / 32 + 1, cuda::memory_order_release);
}

CORRECT(split_barrier) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) int tile[64];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(tile + threadIdx.x, in + round + threadIdx.x, cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    out[global_thread()] += tile[63 - threadIdx.x];
    barrier.arrive_and_wait();
  }
}

__global__ void across_the_grid(int* out, int* fresh) {
  for (int round = 0; round < 3; ++round) {
    fresh[global_thread()] = out[global_thread()] + 1;
    cooperative_groups::this_grid().sync();
    out[global_thread()] = fresh[(global_thread() + 64) % 256];
    cooperative_groups::this_grid().sync();
  }
}

const Case grid_sync{"grid_sync", nullptr, [](Buffers buffers) {
                       void* arguments[] = {&buffers.out, &buffers.fresh};
                       cudaLaunchCooperativeKernel(across_the_grid, 4, 64, arguments);
                     }};
