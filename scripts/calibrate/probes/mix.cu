// Mixes of instructions that might compete for dispatch or for the register ports: the cycles that a sub-core takes
// for one of the first kind together with k of the second.
#include "probe.cuh"

namespace {

constexpr int steps = 32;
constexpr int warps_per_sub_core = 8;

// Each kind is a step on state of its own, in four chains.
struct State {
  u32 words[4];
  u64 wide[4];
  float floats[4];
  u32 shared;
  const char* global;
  bool never;
};

struct Logic {
  __device__ static void step(State& s, int i) {
    asm volatile("lop3.b32 %0, %0, %1, 0x55aa55, 0xe8;" : "+r"(s.words[i % 4]) : "r"(s.words[(i + 1) % 4]));
  }
};
struct Shift {
  __device__ static void step(State& s, int i) {
    s.words[i % 4] = __funnelshift_l(s.words[i % 4], s.words[(i + 1) % 4], 7);
  }
};
struct Add {
  __device__ static void step(State& s, int i) { s.floats[i % 4] += 1.5f; }
};
struct Multiply {
  __device__ static void step(State& s, int i) {
    s.wide[i % 4] = static_cast<u32>(s.wide[i % 4]) * 0x6659fd93 + static_cast<u32>(s.wide[(i + 1) % 4]);
  }
};
struct Wide {
  __device__ static void step(State& s, int i) { s.wide[i % 4] = multiply_halves(s.wide[i % 4]); }
};
struct Broadcast128 {
  __device__ static void step(State& s, int i) {
    uint4 v;
    asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "r"(s.shared + 16 * i));
    s.words[i % 4] ^= v.x;
  }
};
struct SkippedLoad {
  __device__ static void step(State& s, int i) {
    asm volatile("{ .reg .pred p; .reg .u32 v; setp.ne.u32 p, %2, 0; @p ld.shared.u32 v, [%1]; @p xor.b32 %0, %0, v; }"
                 : "+r"(s.words[i % 4])
                 : "r"(s.shared + threadIdx.x * 4 + 32 * i), "r"(u32{s.never}));
  }
};
// Half-warps read words of two lines.
struct GlobalHit {
  __device__ static void step(State& s, int i) {
    s.words[i % 4] ^= __ldca(reinterpret_cast<const u32*>(s.global + 4 * i));
  }
};

template <class First, class Second, int Count>
__global__ void __launch_bounds__(1024) mix(Stopwatch watch, const char* memory) {
  __shared__ uint4 shared[kibi];
  State s;
  s.shared = __cvta_generic_to_shared(shared);
  s.global = memory + threadIdx.x / 16 * 1760;
  s.never = threadIdx.x * watch.zero != 0;
  const auto* seeds = reinterpret_cast<const u64*>(memory) + threadIdx.x;
  for (int i = 0; i < 4; ++i) s.floats[i] = s.words[i] = s.wide[i] = seeds[i];
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      First::step(s, i);
      for (int k = 0; k < Count; ++k) Second::step(s, i * Count + k);
    }
    s.global += watch.zero;
    s.shared += watch.zero;
  });
  for (int i = 0; i < 4; ++i) watch.keep(s.words[i] + s.wide[i] + s.floats[i], i);
}

template <class First, class Second, int... Counts>
void mixes(const char* name) {
  const auto cycles = [](auto kernel) {
    return cycles_per_round(kernel, 1024, 16, Buffer<char>(mebi)) / (steps * warps_per_sub_core);
  };
  (probe({"mix.%s.k_%d", name, Counts}, [&] { return cycles(mix<First, Second, Counts>); }), ...);
}

}  // namespace

void take_readings() {
  mixes<Wide, Logic, 0, 1, 2, 3, 4, 8>("imad_wide_lop3");
  mixes<Wide, Add, 1, 2, 4, 8>("imad_wide_fadd");
  mixes<Multiply, Logic, 1, 2>("imad_lop3");
  mixes<Multiply, Add, 1, 2>("imad_fadd");
  mixes<Shift, Add, 1, 2>("shf_fadd");
  mixes<Broadcast128, Add, 0, 4, 6, 8, 12, 16>("lds_128_fadd");
  mixes<SkippedLoad, Add, 0>("skipped_lds");
  mixes<GlobalHit, Add, 0, 2, 4, 8>("ldg_fadd");
  mixes<GlobalHit, Wide, 1>("ldg_imad_wide");
}
