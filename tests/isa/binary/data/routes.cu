// Kernels that must leave the same words through both routes. Each runs as two blocks of 64 threads on 4096 seeded
// words.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;

// A thread's own 32 words.
template <class T = uint32_t>
__device__ T* own(uint32_t* words) {
  return reinterpret_cast<T*>(words + (blockIdx.x * blockDim.x + threadIdx.x) * 32);
}

__device__ float small(uint32_t word) { return static_cast<int16_t>(word) * 0x1p-12f; }

extern "C" __global__ void integers(uint32_t* words) {
  int* w = own<int>(words);
  const int a = w[0], b = w[1] >> 20 | 1, c = w[2], uniform = blockIdx.x * 77 + 5;
  w[3] = a / b + c % b + a / uniform + __mulhi(a, c) + __sad(a, c, b) + __dp4a(a, c, b);
  w[4] = max(a + b, c) ^ min(min(a, b), c) ^ abs(a) ^ __popc(~a) ^ __clz(b) ^ __brev(c) ^ __ffs(uniform);
  w[5] = __byte_perm(a, c, b) + __funnelshift_l(a, c, b) + __funnelshift_rc(a, c, b & 63) + short(a) * char(c);
  w[6] = __vsadu4(a, c) + __vabsdiffu4(a, c) + __vaddss4(a, c) + __vmaxs2(a, c) + __vadd2(a, c) * __vsub2(a, c);
}

extern "C" __global__ void long_integers(uint32_t* words) {
  int64_t* w = own<int64_t>(words);
  const int64_t a = w[0], b = w[1] >> 20 | 1, c = w[2];
  w[3] = a / b + uint64_t(c) % uint64_t(b) + __mul64hi(a, c) + __umul64hi(a, b);
  w[4] = (a << (b & 63)) + (c >> (a & 63)) + (uint64_t(c) >> 7) - a * 16 + min(a, c) + a * c - int(b) * 8LL;
  const __int128 wide = (__int128(a) << 40) * c - b;
  w[5] = wide >> 64;
  w[6] = wide / b;
}

extern "C" __global__ void floats(uint32_t* words) {
  float* w = own<float>(words);
  const float a = small(own(words)[0]), b = small(own(words)[1]), any = w[2], other = w[3];
  w[4] = any / other;
  w[5] = sqrtf(any);
  w[6] = __frcp_rn(any);
  w[7] = fmaxf(any, -fabsf(other));
  w[8] = sinf(a * 1e6f);
  w[9] = expf(a);
  w[10] = logf(fabsf(b));
  w[11] = __fdiv_rz(any, other);
  w[12] = floorf(a) + __saturatef(b) + int(any) + (a < b);
  w[13] = static_cast<unsigned char>(fabsf(a) * 20) + static_cast<signed char>(own(words)[2] >> 8);
}

extern "C" __global__ void doubles(uint32_t* words) {
  double* w = own<double>(words);
  const double a = small(own(words)[0]), any = w[1], other = w[2];
  w[3] = any / other;
  w[4] = sqrt(fabs(any));
  w[5] = fmin(any, other);
  w[6] = fmax(a, 0.25);
  w[7] = exp(a);
  w[8] = sin(a * 1e12);
  w[9] = float(a) + rint(a) + llrint(a * 1e9);
}

extern "C" __global__ void halves(uint32_t* words) {
  uint32_t* w = own(words);
  const __half2 a = __floats2half2_rn(small(w[0]), small(w[1])), b = __floats2half2_rn(small(w[2]), small(w[3]));
  const __nv_bfloat162 c = __floats2bfloat162_rn(small(w[4]), small(w[5]));
  own<__nv_fp8x4_e4m3>(words)[6] = __nv_fp8x4_e4m3(a, b);
  own<__half2>(words)[7] = __hfma2(a, __lowhigh2highlow(b), __float2half2_rn(1.5f));
  own<__half2>(words)[8] = __hmax2(__hgt2(a, b), __habs2(b));
  own<__half2>(words)[9] = __hcmadd(a, b, a);
  own<__nv_bfloat162>(words)[10] = __hfma2(c, c, __hneg2(c));
  own<float>(words)[11] = __hbgt2(a, b) ? __high2float(a) : __low2float(c);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? 1 : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ __noinline__ int choose(int which, int x) {
  switch (which) {
    case 0:
      return x / 3;
    case 1:
      return fibonacci(x & 7);
    case 2:
      return x ^ 99;
    case 3:
      return 1000 / (x | 1);
    case 4:
      return __popc(x);
    case 5:
      return x * x;
    default:
      return 0;
  }
}

__device__ int (*chosen)(int) = fibonacci;

extern "C" __global__ void calls(uint32_t* words) {
  uint32_t* w = own(words);
  w[2] = choose(w[0] & 7, w[1]) + chosen(w[0] % 5);
}

struct Shape {
  __device__ virtual int area(int side) const { return side * side; }
};

struct Triangle : Shape {
  __device__ int area(int side) const override { return side * (side + 1) / 2; }
};

extern "C" __global__ void services(uint32_t* words) {
  uint32_t* w = own(words);
  Shape* shape = w[0] & 1 ? new Shape : new Triangle;
  assert(shape != nullptr);
  w[2] = shape->area(w[1] & 255);
  free(shape);
  if (threadIdx.x == 3) printf("%u %s %.2f\n", w[2], "and", small(w[1]));
}

__constant__ uint32_t primes[9000] = {2, 3, 5, 7, 11, 13, 17, 19};

extern "C" __global__ void spaces(uint32_t* words) {
  __shared__ uint32_t shared[64];
  uint32_t* w = own(words);
  uint32_t local[8];
  for (int i = 0; i < 8; ++i) local[i] = w[i];
  shared[threadIdx.x] = w[1];
  __syncthreads();
  const uint32_t* const places[] = {local, shared, primes, w};
  w[8] = places[w[0] & 3][w[2] & 7] + primes[8999] + primes[blockIdx.x] + primes[w[3] & 7];
}

extern "C" __global__ void atomics(uint32_t* words) {
  __shared__ float sum;
  __shared__ unsigned long long wide;
  __shared__ uint32_t counts[4];
  uint32_t* w = own(words);
  sum = 0, wide = 0, counts[threadIdx.x & 3] = 0;
  __syncthreads();
  atomicAdd(&sum, w[0] & 15);
  atomicAdd(&wide, w[1]);
  atomicAdd(&counts[w[2] & 3], 1);
  atomicAdd(words + 30, w[3]);
  atomicMax(words + 31, w[4]);
  atomicCAS(w + 5, w[5], 9);
  own<float>(words)[6] = 1;
  atomicAdd(w[7] & 1 ? &sum : own<float>(words) + 6, 2.0f);
  w[8] = __syncthreads_count(w[0] & 1) + 100 * __syncthreads_or(w[1] == 0);
  w[9] = sum + counts[1];
  w[10] = wide >> 8;
}

extern "C" __global__ void lanes(uint32_t* words) {
  uint32_t* w = own(words);
  const uint32_t odd = __ballot_sync(~0U, w[0] & 1);
  w[4] = __shfl_xor_sync(~0U, w[1], 5) + __match_any_sync(~0U, w[2] & 3) + __reduce_max_sync(~0U, w[3]);
  if (w[0] & 1) {
    w[5] = __shfl_sync(odd, w[1], __ffs(odd) - 1) + __all_sync(odd, w[1] > 99);
    w[6] = __shfl_xor_sync(~0U, w[2] * 3, 1);
  } else {
    w[7] = __shfl_xor_sync(~0U, w[3] + 1, 1);
  }
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  w[8] = cg::reduce(tile, w[1], cg::plus<uint32_t>());
  w[10] = tile.ballot(w[1] & 1) + tile.match_any(w[2] & 3);
  cg::this_grid().sync();
  w[9] = words[(1 - blockIdx.x) * 2048 + 4];
}

extern "C" __global__ void copies(uint32_t* words) {
  __shared__ alignas(16) uint32_t staged[2][256];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  block.sync();
  const uint32_t* source = words + blockIdx.x * 2048;
  cuda::memcpy_async(block, staged[0], source, cuda::aligned_size_t<8>(sizeof(staged[0])), barrier);
  cg::memcpy_async(block, staged[1], source + 256, sizeof(staged[1]));
  barrier.arrive_and_wait();
  cg::wait(block);
  own(words)[0] = staged[0][threadIdx.x * 3] + staged[1][255 - threadIdx.x];
}

// Machine code loops over the lanes that copy, unless they all make the same store.
extern "C" __global__ void bulk_copies(uint32_t* words) {
  using namespace cuda::ptx;
  __shared__ alignas(16) uint32_t staged[2][512];
  __shared__ uint64_t barrier;
  const auto wait = [&](uint32_t bytes, uint32_t parity) {
    mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &barrier, bytes);
    while (!mbarrier_try_wait_parity(&barrier, parity)) {
    }
  };
  if (threadIdx.x == 0) mbarrier_init(&barrier, blockDim.x);
  __syncthreads();
  const uint32_t bytes = threadIdx.x % 3 == 0 ? 16 : 32;
  uint32_t* const mine = &staged[0][8 * threadIdx.x];
  mine[7] = mine[6] = mine[5] = mine[4] = 7;
  fence_proxy_async();
  cp_async_bulk(space_cluster, space_global, mine, own(words), bytes, &barrier);
  wait(bytes, 0);
  if (threadIdx.x == 5) cp_async_bulk(space_cluster, space_shared, staged[1], staged[0], sizeof staged[0], &barrier);
  wait(threadIdx.x == 5 ? sizeof staged[0] : 0, 1);
  cp_async_bulk(space_global, space_shared, own(words) + 8, &staged[1][8 * (63 - threadIdx.x)], 32);
  cp_async_bulk(space_global, space_shared, words + blockIdx.x * 2048 + 16, staged[1], 64);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>{});
}

extern "C" __global__ void matrices(uint32_t* words) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) half factors[512];
  for (int i = 0; i < 8; ++i) factors[threadIdx.x * 8 + i] = __int2half_rn(own(words)[i] & 15);
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  load_matrix_sync(a, factors, 16);
  load_matrix_sync(b, factors + 256, 16);
  fill_fragment(c, 0);
  mma_sync(c, a, b, c);
  store_matrix_sync(reinterpret_cast<float*>(words) + blockIdx.x * 2048 + threadIdx.x / 32 * 256, c, 16, mem_row_major);
}
