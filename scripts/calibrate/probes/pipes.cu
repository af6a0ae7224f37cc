// The arithmetic pipes: each operation's latency, its issue interval on a sub-core, and what it shares a pipe with.
#include <cuda_fp16.h>

#include "probe.cuh"

namespace {

constexpr int chain_length = 96;
constexpr int warps_per_sub_core = 8;

// Each result is an input of the next three, so that the compiler can merge nothing.
template <class T, class Operation>
struct Chain {
  T a, b, c;
  Operation operation;

  __device__ Chain(const T* seeds, Operation operation)
      : a(seeds[threadIdx.x]), b(seeds[threadIdx.x + 1]), c(seeds[threadIdx.x + 2]), operation(operation) {}
  __device__ void step() {
    const T next = operation(a, b, c);
    c = b, b = a, a = next;
  }
};

template <class T, class Operation>
__global__ void alone(Stopwatch watch, const void* seeds, Operation operation) {
  Chain chain(static_cast<const T*>(seeds), operation);
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < chain_length; ++i) chain.step();
  });
  watch.keep(chain.a);
}

template <class T, class First, class Second>
__global__ void together(Stopwatch watch, const void* seeds, First first, Second second) {
  Chain one(static_cast<const T*>(seeds), first);
  Chain other(static_cast<const u32*>(seeds) + 8, second);
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < chain_length / 2; ++i) one.step(), other.step();
  });
  watch.keep(one.a);
  watch.keep(other.a, 1);
}

template <class Kernel, class... Operations>
double cycles_per_step(Kernel kernel, int threads, int steps, Operations... operations) {
  const Buffer<char> seeds(32 * kibi);
  return cycles_per_round(kernel, threads, 16, static_cast<char*>(seeds), operations...) / steps;
}

template <class T, class Operation>
void pipe(const char* name, Operation operation) {
  const auto kernel = alone<T, Operation>;
  probe({"pipe.%s.latency", name}, [&] { return cycles_per_step(kernel, warp_size, chain_length, operation); });
  probe({"pipe.%s.interval", name},
        [&] { return cycles_per_step(kernel, 1024, chain_length * warps_per_sub_core, operation); });
}

struct Logic {
  __device__ u32 operator()(u32 a, u32 b, u32 c) const {
    asm volatile("lop3.b32 %0, %0, %1, %2, 0xe8;" : "+r"(a) : "r"(b), "r"(c));
    return a;
  }
};
struct MultiplyAdd {
  __device__ u32 operator()(u32 a, u32 b, u32 c) const { return a * b + c; }
};
struct CountBits {
  __device__ u32 operator()(u32 a, u32, u32) const { return __popc(a); }
};

// The interval of a pair: the sum of the two if they share a pipe, and otherwise the greater.
template <class T, class Partner, class Operation>
void paired(const char* name, const char* partner, Operation operation) {
  probe({"pipe.%s.with_%s", name, partner}, [&] {
    const int pairs = chain_length / 2 * warps_per_sub_core;
    return cycles_per_step(together<T, Operation, Partner>, 1024, pairs, operation, Partner{});
  });
}

template <class T, class Operation>
void fast_pipe(const char* name, Operation operation) {
  pipe<T>(name, operation);
  paired<T, Logic>(name, "lop3", operation);
  paired<T, MultiplyAdd>(name, "imad", operation);
}

template <class T, class Operation>
void slow_pipe(const char* name, Operation operation) {
  pipe<T>(name, operation);
  paired<T, CountBits>(name, "popc", operation);
}

void integers() {
  fast_pipe<u32>("lop3", Logic{});
  pipe<u32>("imad", MultiplyAdd{});
  pipe<u32>("popc", CountBits{});
  fast_pipe<u32>("iadd3", [] __device__(u32 a, u32 b, u32 c) { return a + b + c; });
  fast_pipe<u32>("shf", [] __device__(u32 a, u32 b, u32) { return __funnelshift_l(a, b, 7); });
  fast_pipe<u32>("prmt", [] __device__(u32 a, u32 b, u32) { return __byte_perm(a, b, 0x2541); });
  fast_pipe<u32>("viaddmnmx", [] __device__(u32 a, u32 b, u32 c) { return __viaddmax_u32(a, b, c); });
  fast_pipe<u32>("viadd_lop3", [] __device__(u32 a, u32 b, u32) { return (a + 12345) ^ b; });
  fast_pipe<u32>("imad_hi", [] __device__(u32 a, u32 b, u32) { return __umulhi(a, b); });
  fast_pipe<u64>("imad_wide", [] __device__(u64 a, u64, u64) { return multiply_halves(a); });
  fast_pipe<u32>("dp4a", [] __device__(u32 a, u32 b, u32 c) { return __dp4a(a, b, c); });
  pipe<u32>("isetp_sel", [] __device__(u32 a, u32 b, u32 c) { return a < b ? c : 77; });
  slow_pipe<u32>("brev", [] __device__(u32 a, u32, u32) {
    asm volatile("brev.b32 %0, %0;" : "+r"(a));
    return a;
  });
  slow_pipe<u32>("flo", [] __device__(u32 a, u32, u32) {
    asm volatile("bfind.u32 %0, %0;" : "+r"(a));
    return a;
  });
}

void floats() {
  fast_pipe<float>("ffma", [] __device__(float a, float b, float c) { return fmaf(a, b, c); });
  fast_pipe<float>("fadd", [] __device__(float a, float b, float) { return a + b; });
  fast_pipe<float>("fmnmx", [] __device__(float a, float b, float) { return fminf(-a, b); });
  fast_pipe<half2>("hfma2", [] __device__(half2 a, half2 b, half2 c) { return __hfma2(a, b, c); });
  fast_pipe<double>("dfma", [] __device__(double a, double b, double c) { return fma(a, b, c); });
  pipe<double>("dadd", [] __device__(double a, double b, double) { return a + b; });
  pipe<double>("dsetp_sel", [] __device__(double a, double b, double c) { return a < b ? c : 1.5; });
  slow_pipe<float>("mufu_ex2", [] __device__(float a, float, float) {
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
  });
  pipe<float>("mufu_rsq", [] __device__(float a, float, float) {
    asm volatile("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
  });
}

void conversions() {
  fast_pipe<float>("i2fp", [] __device__(float a, float, float) { return __int2float_rn(__float_as_int(a)); });
  slow_pipe<float>("i2f", [] __device__(float a, float, float) { return __int2float_ru(__float_as_int(a)); });
  slow_pipe<int>("f2i", [] __device__(int a, int, int) { return __float2int_rz(__int_as_float(a)); });
  fast_pipe<u32>("f2fp", [] __device__(u32 a, u32 b, u32) {
    asm volatile("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(a) : "f"(__uint_as_float(a)), "f"(__uint_as_float(b)));
    return a;
  });
  slow_pipe<double>("f2f_64",
                    [] __device__(double a, double, double) { return double{__int_as_float(__double2hiint(a))}; });
  slow_pipe<double>("i2f_64", [] __device__(double a, double, double) { return __int2double_rn(__double2hiint(a)); });
}

void across_lanes() {
  slow_pipe<u32>("shfl", [] __device__(u32 a, u32 b, u32) { return __shfl_sync(all_lanes, a, b); });
  pipe<u32>("isetp_vote", [] __device__(u32 a, u32, u32) { return __ballot_sync(all_lanes, a > threadIdx.x); });
  pipe<u32>("redux_lop3", [] __device__(u32 a, u32, u32) { return __reduce_add_sync(all_lanes, a ^ threadIdx.x); });
  pipe<u32>("match", [] __device__(u32 a, u32, u32) { return __match_any_sync(all_lanes, a); });
}

void tensor() {
  fast_pipe<float4>("hmma_16816_f32", [] __device__(float4 d, float4, float4) { return multiply_matrices(d); });
  pipe<uint2>("hmma_16816_f16", [] __device__(uint2 d, uint2, uint2) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%2,%2,%2}, {%2,%2}, {%0,%1};"
                 : "+r"(d.x), "+r"(d.y)
                 : "r"(threadIdx.x));
    return d;
  });
  pipe<float4>("hmma_1688_f32", [] __device__(float4 d, float4, float4) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                 : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
                 : "r"(threadIdx.x));
    return d;
  });
  pipe<float4>("hmma_1688_tf32", [] __device__(float4 d, float4, float4) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
        : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
        : "r"(threadIdx.x));
    return d;
  });
  pipe<uint4>("imma_16832", [] __device__(uint4 d, uint4, uint4) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)
                 : "r"(threadIdx.x));
    return d;
  });
  pipe<double2>("dmma_884", [] __device__(double2 d, double2, double2) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                 : "+d"(d.x), "+d"(d.y)
                 : "d"(1.5));
    return d;
  });
}

// Vector loads pin registers: x and z are in one bank, y and w in the other.
template <bool Conflict>
__global__ void banks(Stopwatch watch, float4* vectors) {
  constexpr int count = 4;
  float4 a[count], b[count], sum[count];
  for (int i = 0; i < count; ++i) {
    const float4* mine = vectors + threadIdx.x + 3 * i;
    a[i] = mine[0], b[i] = mine[1], sum[i] = mine[2];
  }
  watch.time([&] {
#pragma unroll
    for (int step = 0; step < chain_length / 4; ++step) {
      const int i = step % count;
      const float4 other = Conflict ? b[i] : float4{b[i].y, b[i].x, b[i].w, b[i].z};
      sum[i] = {fmaf(a[i].x, other.x, sum[i].x), fmaf(a[i].y, other.y, sum[i].y), fmaf(a[i].z, other.z, sum[i].z),
                fmaf(a[i].w, other.w, sum[i].w)};
    }
  });
  for (int i = 0; i < count; ++i) vectors[threadIdx.x * count + i] = sum[i];
}

void register_banks() {
  const auto interval = [](auto kernel) {
    const Buffer<float4> vectors(4 * kibi);
    return cycles_per_round(kernel, 512, 16, vectors) / (4 * chain_length);
  };
  probe("pipe.ffma.two_sources_in_a_bank", [&] { return interval(banks<false>); });
  probe("pipe.ffma.three_sources_in_a_bank", [&] { return interval(banks<true>); });
}

}  // namespace

void take_readings() {
  integers();
  floats();
  conversions();
  across_lanes();
  tensor();
  register_banks();
}
