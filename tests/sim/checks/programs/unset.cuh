// Values that were never written, and the harmless ways in which correct code handles them.
#include <cstdio>
#include <cstring>
#include <cub/device/device_scan.cuh>

#include "cases.h"

TWINS(copy_of_unset_global) {
  out[global_thread()] = (fixed ? in : fresh)[global_thread()];  // <- unset_value: global memory at byte 0
}

TWINS(sum_into_unset_output) {
  (fixed ? out : fresh)[global_thread()] += in[global_thread()];  // <- unset_value: is stored to global memory
}

TWINS(atomic_on_unset_counter) {
  atomicAdd(fixed ? out : fresh, in[threadIdx.x]);  // <- unset_value: goes into an atomic
}

TWINS(branch_on_unset) {
  if ((fixed ? in : fresh)[threadIdx.x] == 12345)  // <- unset_value: decides a branch
    out[global_thread()] = 1;
}

TWINS(index_from_unset) {
  const int index = (fixed ? in : fresh)[threadIdx.x] & 255;  // <- unset_value: decides an address
  out[global_thread()] = in[index];
}

TWINS(last_element_of_tile) {
  __shared__ int tile[64];
  if (fixed || threadIdx.x < 63) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = tile[63 - threadIdx.x];  // <- unset_value: shared memory at byte 252
}

TWINS(reduction_of_partial_tile) {
  __shared__ float sums[64];
  if (threadIdx.x < in[50]) sums[threadIdx.x] = in[threadIdx.x];
  if (fixed && threadIdx.x >= in[50]) sums[threadIdx.x] = 0;
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];  // <- unset_value: the value is stored
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

TWINS(histogram_never_cleared) {
  __shared__ int bins[64];
  if (fixed) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x] / 2], in[1]);  // <- unset_value: shared memory
}

TWINS(into_the_next_array) {
  __shared__ int first[fixed ? 64 : 32];
  __shared__ int second[64];
  second[threadIdx.x] = 1;
  __syncthreads();
  first[threadIdx.x] = in[threadIdx.x];  // <- out_of_bounds: the shared array first (128 bytes), where second comes
  __syncthreads();
  out[global_thread()] = first[in[5]] + second[in[6]];
}

CORRECT(choice_of_two_arrays) {
  __shared__ int low[32];
  __shared__ int high[32];
  (threadIdx.x < 32 ? low : high)[threadIdx.x % 32] = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = low[in[5]] + high[in[6]];
}

// Where the arrays adjoin, both sides of this choice come to the same address.
CORRECT(choice_of_equal_addresses) {
  __shared__ int low[32];
  __shared__ int high[32];
  *(threadIdx.x < 32 ? low + threadIdx.x : high + threadIdx.x - 32) = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = low[in[5]] + high[in[6]];
}

CORRECT(table_of_two_arrays) {
  __shared__ int low[32];
  __shared__ int high[32];
  int* const halves[] = {low, high};
  halves[threadIdx.x / 32][threadIdx.x % 32] = in[threadIdx.x];
  __syncthreads();
  out[global_thread()] = low[in[5]] + high[in[6]];
}

CORRECT(arrays_that_swap) {
  __shared__ int ping[64];
  __shared__ int pong[64];
  int* from = ping;
  int* to = pong;
  from[threadIdx.x] = in[threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < in[3]; ++round) {
    __syncthreads();
    to[threadIdx.x] = from[(threadIdx.x + 1) % 64];
    int* const spare = from;
    from = to;
    to = spare;
  }
  out[global_thread()] = from[threadIdx.x];
}

TWINS(half_a_local_array) {
  int values[16];
  for (int i = 0; i < in[fixed ? 16 : 8]; ++i) values[i] = in[i] * threadIdx.x;
  out[global_thread()] = values[in[threadIdx.x] % 16];  // <- unset_value: local memory
}

TWINS(unset_member) {
  struct alignas(8) Pair {
    short key;
    char flag;
    int value;
  };
  __shared__ Pair pairs[64];
  pairs[threadIdx.x].key = threadIdx.x;
  pairs[threadIdx.x].value = in[threadIdx.x] + 100;
  if (fixed) pairs[threadIdx.x].flag = in[threadIdx.x] % 2;
  __syncthreads();
  const Pair pair = pairs[63 - threadIdx.x];  // <- unset_value: shared memory
  out[global_thread()] = pair.flag != 0 ? pair.key : pair.value;
}

TWINS(printing_unset) {
  const int value = (fixed ? in : fresh)[0];  // <- unset_value: is printed
  if (global_thread() == 0) printf("%d\n", value);
}

TWINS(unset_heap) {
  if (global_thread() != 0) return;
  int* values = static_cast<int*>(malloc(8));
  values[in[0]] = 1;
  *out = values[in[fixed ? 0 : 1]];  // <- unset_value: device malloc
  free(values);
}

__global__ void twice(int* out, const int* in) {
  out[global_thread()] = 2 * in[global_thread()];  // <- unset_value: global memory at byte 128
}

// The count is in elements instead of bytes, and a second copy carries the gap along.
HOST_TWINS(short_copy) {
  const int values[128] = {};
  cudaMemcpy(buffers.fresh + 3, values, fixed ? sizeof values : 128, cudaMemcpyHostToDevice);
  cudaMemcpy(buffers.in, buffers.fresh + 3, sizeof values, cudaMemcpyDeviceToDevice);
  twice<<<2, 64>>>(buffers.out, buffers.in);
}

__global__ void hoard(int** pointer, bool frees) {
  *pointer = static_cast<int*>(malloc(24));  // <- leak: 24 bytes allocated here
  if (frees) free(*pointer);
}

HOST_TWINS(leaks) {
  int** pointer = nullptr;
  cudaMalloc(&pointer, 100);  // <- leak: 100 bytes allocated here
  hoard<<<1, 1>>>(pointer, fixed);
  if (fixed) cudaFree(pointer);
}

template <class Padded>
__device__ void copy_padded(int* out, int* in, int* fresh) {
  __shared__ Padded tile[64];
  auto* made = reinterpret_cast<Padded*>(fresh) + 64 * blockIdx.x;
  auto* copies = reinterpret_cast<Padded*>(out) + 64 * blockIdx.x;
  made[threadIdx.x].first = in[threadIdx.x];
  made[threadIdx.x].second = in[1];
  __syncthreads();
  tile[threadIdx.x] = made[63 - threadIdx.x];
  __syncthreads();
  Padded copy = tile[threadIdx.x ^ 32];
  if (copy.first > 5) copy.second += copy.first;
  copies[threadIdx.x] = copy;
  __syncthreads();
  if (sizeof copy <= 16) std::memcpy(made + threadIdx.x, copies + (threadIdx.x ^ 1), sizeof copy);
}

template <class First, class Second, size_t alignment = alignof(Second)>
struct alignas(alignment) Two {
  First first;
  Second second;
};

CORRECT(padding_after_char) { copy_padded<Two<char, int>>(out, in, fresh); }
CORRECT(padding_before_double) { copy_padded<Two<int, double>>(out, in, fresh); }
CORRECT(padding_in_a_word) { copy_padded<Two<char, short, 4>>(out, in, fresh); }
CORRECT(padding_at_the_end) { copy_padded<Two<double, bool, 8>>(out, in, fresh); }
CORRECT(padding_for_alignment) { copy_padded<Two<float, float, 32>>(out, in, fresh); }

CORRECT(bit_fields) {
  struct Flags {
    unsigned low : 3;
    unsigned unused : 2;
    unsigned high : 9;
  };
  Flags* flags = reinterpret_cast<Flags*>(fresh) + 64 * blockIdx.x;
  flags[threadIdx.x].low = in[threadIdx.x];
  __syncthreads();
  flags[63 - threadIdx.x].high = in[threadIdx.x];
  __syncthreads();
  if (flags[threadIdx.x].low == 5) out[global_thread()] = flags[threadIdx.x].high;
}

CORRECT(vector_by_members) {
  __shared__ float4 points[64];
  points[threadIdx.x].x = in[threadIdx.x];
  points[threadIdx.x].y = 1;
  points[threadIdx.x].z = 2;
  __syncthreads();
  float4 point = points[63 - threadIdx.x];
  point.x += point.y * point.z;
  reinterpret_cast<float4*>(fresh)[global_thread()] = point;
}

CORRECT(garbage_that_is_dropped) {
  __shared__ float tile[64];
  if (threadIdx.x < in[40]) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float value = tile[threadIdx.x];
  for (int step = 1; step < 32; step *= 2) {
    const float below = __shfl_up_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 >= step) value += below;
  }
  out[global_thread()] = threadIdx.x < in[40] ? value : 0;
}

const Case managed{"managed", nullptr, [](Buffers buffers) {
                     int* values = nullptr;
                     cudaMallocManaged(&values, 128 * sizeof(int));
                     for (int i = 0; i < 128; ++i) values[i] = i;
                     twice<<<2, 64>>>(buffers.out, values);
                     cudaFree(values);
                   }};

const Case look_back{"look_back", nullptr, [](Buffers) {
                       constexpr int count = 30001;
                       int* values = nullptr;
                       void* scratch = nullptr;
                       size_t bytes = 0;
                       cudaMalloc(&values, count * sizeof(int));
                       cudaMemset(values, 1, count * sizeof(int));
                       cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count);
                       cudaMalloc(&scratch, bytes);
                       cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count);
                       cudaFree(values);
                       cudaFree(scratch);
                     }};
