// What one warp's memory instructions suffer from other warps', or from its own earlier ones: their latency beside
// a load, in a loop whose cost alone is beside.nothing.
#include "probe.cuh"

namespace {

constexpr u32 duration = 40'000;
__constant__ u32 constants[64];

// Warp 0 chains `timed` while the warps in the mask `busy` repeat `load`. Both get memory of their own.
template <class Timed, class Load>
__global__ void side_by_side(u32* count, u32* words, u32 busy, Timed timed, Load load) {
  __shared__ u32 shared[warp_size];
  const u32 warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size, end = now() + duration;
  u32 value = shared[lane] = words[lane], rounds = 0;
  __syncthreads();
  if (warp == 0) {
    for (; static_cast<int32_t>(now() - end) < 0; rounds += 8) {
      for (int i = 0; i < 8; ++i) value = timed(value, words + i, shared + i);
    }
    *count = rounds + value;
  } else if (busy >> warp & 1) {
    while (static_cast<int32_t>(now() - end) < 0) value = load(words + warp * 16 * kibi + value, lane);
    if (value) *count = 0;
  }
}

template <class Timed, class Load>
void latency(const Name& name, u32 busy, Timed timed, Load load) {
  probe(name, [&] {
    const Buffer<u32> count(1), words(mebi);
    side_by_side<<<1, 512>>>(count, words, busy, timed, load);
    return duration / mean(count.read());
  });
}

template <class Load>
void each_beside(const Name& name, u32 busy, Load load) {
  const char* group = name.c_str();
  latency({"%s.l1_hit", group}, busy, [] __device__(u32 x, u32 * words, u32*) { return __ldca(words + x); }, load);
  latency({"%s.lds", group}, busy, [] __device__(u32 x, u32*, u32 * shared) { return shared[x]; }, load);
  latency({"%s.shfl", group}, busy, [] __device__(u32 x, u32*, u32*) { return __shfl_sync(all_lanes, x, x); }, load);
  latency({"%s.ldc", group}, busy, [] __device__(u32 x, u32*, u32*) { return constants[x]; }, load);
}

template <class Load>
void from_both_places(const char* name, Load load) {
  each_beside({"beside.%s.same_sub_core", name}, 0x1110, load);
  each_beside({"beside.%s.other_sub_cores", name}, 0xe, load);
}

struct Miss {
  __device__ u32 operator()(u32* words, u32 lane) const { return __ldcg(words + lane); }
};

struct ScatteredMisses {
  __device__ u32 operator()(u32* words, u32 lane) const {
    u32 seen = 0;
    for (int i = 0; i < 8; ++i) seen |= __ldcg(words + lane * 33 + i * 2 * kibi);
    return seen;
  }
};

template <int Stride>
struct Stores {
  __device__ u32 operator()(u32* words, u32 lane) const {
    for (int i = 0; i < 8; ++i) __stcg(words + lane * Stride + i * 2 * kibi, 0);
    return 0;
  }
};

// Times an access that follows the same warp's miss, without waiting for the miss.
template <bool Shared>
__global__ void after_own_miss(u32* cycles, u32* words, int rounds) {
  __shared__ volatile u32 shared[2];
  shared[0] = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const u32 missed = __ldcg(words + kibi + threadIdx.x), start = now();
    shared[1] = Shared ? shared[0] : __ldca(words + threadIdx.x);
    *cycles = now() - start;
    words += missed;
  }
}

template <bool Shared>
double own_miss() {
  const Buffer<u32> cycles(1), words(mebi);
  after_own_miss<Shared><<<1, warp_size>>>(cycles, words, 4);
  return mean(cycles.read());
}

}  // namespace

void take_readings() {
  each_beside("beside.nothing", 0, Miss{});
  from_both_places("misses", Miss{});
  from_both_places("scattered_misses", ScatteredMisses{});
  from_both_places("dense_stores", Stores<1>{});
  from_both_places("scattered_stores", Stores<33>{});
  probe("beside.own_miss.l1_hit", own_miss<false>);
  probe("beside.own_miss.lds", own_miss<true>);
}
