// Control flow, warm: branches, divergence, barriers, fences, special registers and the instruction caches.
// Most readings are the cycles of one round of a loop: compare them with control.loop.
#include "probe.cuh"

namespace {

template <int Count, class Body>
__global__ void repeat(Stopwatch watch, u32* words, Body body) {
  u32 value = words[threadIdx.x];
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < Count; ++i) value = body(value, words);
  });
  watch.keep(value);
}

// The cycles of one `body`, which is given its own last result (at first, zero) and zeroed memory.
template <int Count, class Body>
void each(const Name& name, int warps, Body body, int rounds = 64) {
  probe(name, [&] {
    return cycles_per_round(repeat<Count, Body>, warps * warp_size, rounds, Buffer<u32>(64 * kibi), body) / Count;
  });
}

template <int Count>
__device__ u32 square(u32 value) {
#pragma unroll
  for (int i = 0; i < Count; ++i) value = value * value + value;
  return value;
}

// A branch round 20 dependent instructions, which the lanes in `lanes` enter. With `Else`, the others do 20 too.
template <bool Else>
struct Branch {
  u32 lanes;
  __device__ u32 operator()(u32 value, u32*) const {
    if (value < (lanes & 1u << threadIdx.x % warp_size)) return square<20>(value);
    for (int i = 0; Else && i < 20; ++i) value = value * lanes + value;
    return value;
  }
};

void branches() {
  constexpr u32 even_lanes = 0x55555555;
  for (const int warps : {1, 4, 16, 32}) {
    each<1>({"control.loop.warps_%d", warps}, warps, [] __device__(u32 x, u32*) { return square<1>(x); }, 256);
    each<8>({"control.skip.warps_%d", warps}, warps, Branch<false>{0});
    each<8>({"control.enter.warps_%d", warps}, warps, Branch<false>{all_lanes});
    each<8>({"control.half_enter.warps_%d", warps}, warps, Branch<false>{even_lanes});
    each<8>({"control.two_ways.warps_%d", warps}, warps, Branch<true>{even_lanes});
  }
  each<8>("control.straight_20", 1, [] __device__(u32 x, u32*) { return square<20>(x); });
}

void barriers() {
  for (const int warps : {1, 2, 4, 8, 16, 32}) {
    each<16>({"control.barrier.warps_%d", warps}, warps, [] __device__(u32 x, u32*) {
      __syncthreads();
      return x;
    });
    each<16>({"control.barrier_count.warps_%d", warps}, warps,
             [] __device__(u32 x, u32*) { return static_cast<u32>(__syncthreads_count(x)); });
  }
}

void fences() {
  each<4>("control.fence.block", 1, [] __device__(u32 x, u32*) { return __threadfence_block(), x; });
  each<4>("control.fence.device", 1, [] __device__(u32 x, u32*) { return __threadfence(), x; });
  each<4>("control.fence.block_after_store", 1,
          [] __device__(u32 x, u32 * words) { return words[threadIdx.x] = x, __threadfence_block(), x; });
  each<4>("control.fence.device_after_store", 1,
          [] __device__(u32 x, u32 * words) { return words[threadIdx.x] = x, __threadfence(), x; });
}

// Calls keep the compiler from reading these once, before the loop.
__device__ __noinline__ u32 thread_place(u32 x) { return x ^ threadIdx.x ^ threadIdx.y ^ threadIdx.z; }
__device__ __noinline__ u32 block_place(u32 x) { return x ^ blockIdx.x ^ blockIdx.y ^ blockIdx.z; }
__device__ __noinline__ u32 no_place(u32 x) { return x * x; }

// A special register's read cannot be chained to another's, so each round of a loop waits for one.
void special_registers() {
  for (const int warps : {1, 32}) {
    each<8>({"control.call.warps_%d", warps}, warps, [] __device__(u32 x, u32*) { return no_place(x); });
    each<8>({"control.call_3_tid.warps_%d", warps}, warps, [] __device__(u32 x, u32*) { return thread_place(x); });
    each<8>({"control.call_3_ctaid.warps_%d", warps}, warps, [] __device__(u32 x, u32*) { return block_place(x); });
    each<1>({"control.s2r.warps_%d", warps}, warps, [] __device__(u32 x, u32*) { return x * warp_slot() + x; }, 256);
  }
}

// Multiply-adds, 256 to a round, in `Chains` independent chains.
template <class T, int Chains>
struct Stream {
  __device__ static bool run(int rounds) {
    T values[Chains];
    for (int i = 0; i < Chains; ++i) values[i] = threadIdx.x + i;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
      for (int i = 0; i < 256; ++i) values[i % Chains] = values[i % Chains] * values[i % Chains] + 1;
    }
    for (int i = 1; i < Chains; ++i) values[0] += values[i];
    return values[0] == 12345;
  }
};

// When each warp ends, of those that compete for issue from the same moment on. The first 16 run `Low`.
template <class Low, class High>
__global__ void race(u32* ends, int rounds) {
  __shared__ u32 start;
  if (threadIdx.x == 0) start = now();
  __syncthreads();
  const bool never = std::is_same_v<Low, High> || threadIdx.x < 512 ? Low::run(rounds) : High::run(rounds);
  ends[(blockIdx.x * blockDim.x + threadIdx.x) / warp_size] = now() - start + never;
}

template <class Low, class High = Low>
void priority(const Name& name, int rounds) {
  if (!wanted(name)) return;
  const Buffer<u32> ends(32);
  for (int pass = 0; pass < 2; ++pass) race<Low, High><<<1, 1024>>>(ends, rounds);
  const std::vector<u32> cycles = ends.read();
  for (int warp = 0; warp < 32; warp += 4) report(Name{"%s.warp_%d", name.c_str(), warp}, cycles[warp]);
}

// The same among the four blocks of an SM: the mean life of each quarter of the grid.
template <class Work>
void block_priority(const Name& name) {
  if (!wanted(name)) return;
  const int sms = sm_count(), quarter = sms * 16;
  const Buffer<u32> ends(4 * quarter);
  race<Work, Work><<<4 * sms, 512>>>(ends, 4);
  std::vector<u32> cycles = ends.read();
  std::sort(cycles.begin(), cycles.end());
  for (int i = 0; i < 4; ++i) {
    report(Name{"%s.quarter_%d", name.c_str(), i}, mean({&cycles[i * quarter], &cycles[i * quarter] + quarter}));
  }
}

void priorities() {
  using Fast = Stream<float, 8>;
  using Dependent = Stream<float, 1>;
  for (const int rounds : {1, 16}) {
    priority<Stream<u32, 4>>({"control.race.imad_%d", 256 * rounds}, rounds);
    priority<Fast>({"control.race.ffma_%d", 256 * rounds}, rounds);
    priority<Dependent>({"control.race.dependent_%d", 256 * rounds}, rounds);
  }
  block_priority<Fast>("control.block_race.ffma");
  block_priority<Dependent>("control.block_race.dependent");
  block_priority<Stream<u32, 4>>("control.block_race.imad");
  priority<Fast, Dependent>("control.race.ffma_and_dependent", 16);
  priority<Dependent, Fast>("control.race.dependent_and_ffma", 16);
  priority<Fast, Stream<double, 4>>("control.race.ffma_and_dfma", 16);
  priority<Stream<double, 4>, Fast>("control.race.dfma_and_ffma", 16);
}

// A loop of `Bytes` of independent instructions.
template <int Bytes>
__global__ void long_loop(Stopwatch watch) {
  float values[4] = {1.0f * threadIdx.x, 2.0f * threadIdx.x, 3.0f * threadIdx.x, 5.0f * threadIdx.x};
  wait_until(now() + threadIdx.x / warp_size * (Bytes / 64));  // so that the warps do not share their fetches
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < Bytes / 16; ++i) values[i % 4] = fmaf(values[i % 4], values[i % 4], 1.0f);
  });
  watch.keep(values[0] + values[1] + values[2] + values[3]);
}

template <int... Sizes>
void instruction_caches() {
  for (const int warps : {1, 4}) {
    (probe({"control.code_%dk.warps_%d", Sizes, warps},
           [&] { return cycles_per_round(long_loop<Sizes * kibi>, warps * warp_size, 16) / (Sizes * kibi / 16); }),
     ...);
  }
}

}  // namespace

void take_readings() {
  branches();
  barriers();
  fences();
  special_registers();
  priorities();
  instruction_caches<2, 16, 32, 64, 120, 160>();
}
