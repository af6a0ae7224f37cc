// The misses that a kernel takes after a flush: instructions, constants, address translation, DRAM and far L2.
#include "probe.cuh"

namespace {

constexpr int instructions_per_line = 8;

template <int Count>
__device__ void work(float& a, float& b) {
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    float& value = i % 2 ? a : b;
    value = fmaf(value, value, value);
  }
}

template <int Bytes>
__global__ void straight_line() {
  float a = threadIdx.x, b = threadIdx.y;
  work<Bytes / line_bytes * instructions_per_line>(a, b);
  if (a + b == -1) __trap();
}

// Hands the block's samples to the host.
template <int Count>
__device__ void publish(const volatile u32* samples, u32* out) {
  __syncwarp();
#pragma unroll 1
  for (int i = threadIdx.x; i < Count; i += blockDim.x) out[blockIdx.x * Count + i] = samples[i];
}

// Reads the clock `Count` times. Between readings lie `Gap` instructions, which run or are jumped over.
template <int Count, int Gap, bool Jump>
__global__ void sample_code(u32* out, int zero) {
  __shared__ volatile u32 samples[Count];
  float a = threadIdx.x, b = threadIdx.y;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    samples[i] = now();
    if (Jump) {
#pragma unroll 1
      for (int left = zero; left > i; --left) work<Gap>(a, b);
    } else {
      work<Gap>(a, b);
    }
  }
  if (a + b == -1) __trap();
  publish<Count>(samples, out);
}

// Launches a kernel that leaves `count` clock readings a block, and reports on the steps between them.
template <class Launch>
void profile_steps(const Name& name, int blocks, int count, Launch launch) {
  profile(name, [&] {
    const Buffer<u32> out(blocks * count);
    launch(out);
    const std::vector<u32> clocks = out.read();
    std::vector<u32> steps;
    for (size_t i = 0; i < clocks.size(); ++i) {
      if (i % count) steps.push_back(clocks[i] - clocks[i - 1]);
    }
    report(name + ".first", steps.front());
    report(name + ".mean", mean(steps));
    trace(name, steps);
  });
}

template <int Bytes>
void straight_code() {
  profile({"cold.code.straight_%dk.one_sm", Bytes / kibi}, [] { straight_line<Bytes><<<1, 32>>>(); });
  profile({"cold.code.straight_%dk.all_sms", Bytes / kibi}, [] { straight_line<Bytes><<<sm_count(), 32>>>(); });
}

template <int Bytes>
void cold_jumps() {
  profile_steps({"cold.code.jump_%d", Bytes}, 1, 12,
                [](u32* out) { sample_code<12, Bytes / line_bytes * instructions_per_line, true><<<1, 32>>>(out, 0); });
}

void instructions() {
  straight_code<1 * kibi>();
  straight_code<4 * kibi>();
  straight_code<16 * kibi>();
  straight_code<64 * kibi>();
  for (const int blocks : {1, sm_count()}) {
    profile_steps({"cold.code.line.%s", blocks == 1 ? "one_sm" : "all_sms"}, blocks, 512,
                  [&](u32* out) { sample_code<512, 5, false><<<blocks, 32>>>(out, 0); });
  }
  cold_jumps<512>();
  cold_jumps<2048>();
  cold_jumps<8192>();
}

constexpr int steps = 33;

struct Table {
  u32 words[1000];
};
__constant__ u32 constants[16 * kibi];

// Times loads that each wait for the one before. All of them read zero.
template <int Count, class Load>
__device__ void sample_loads(u32* out, u32 stride, Load load) {
  __shared__ volatile u32 samples[Count], arrived;
  size_t index = threadIdx.y;
#pragma unroll 1
  for (int i = 0; i < Count; ++i) {
    samples[i] = now();
    const u32 value = load(index);
    arrived = value;
    index += stride + value;
  }
  publish<Count>(samples, out);
}

__global__ void sample_arguments(u32* out, u32 stride, const __grid_constant__ Table table) {
  sample_loads<steps>(out, stride, [&](size_t index) { return table.words[index]; });
}

__global__ void sample_constants(u32* out, u32 stride) {
  sample_loads<steps>(out, stride, [](size_t index) { return constants[index]; });
}

__global__ void sample_global(u32* out, u32 stride, const u32* words) {
  sample_loads<steps>(out, stride, [&](size_t index) { return __ldca(words + index); });
}

// Constants as operands of arithmetic, which have a cache of their own.
template <bool Arguments>
__global__ void sample_operands(u32* out, const __grid_constant__ Table table) {
  __shared__ volatile u32 samples[steps];
  u32 value = threadIdx.x;
#pragma unroll
  for (int i = 0; i < steps; ++i) {
    samples[i] = now() + (value >> 31);
    value = value * value + (Arguments ? table.words[i * 16] : constants[i * 16]);
  }
  publish<steps>(samples, out);
}

void constant_misses() {
  const Table table{};
  for (const int stride : {0, 32, 64}) {
    profile_steps({"cold.arguments.stride_%d", stride}, 1, steps,
                  [&](u32* out) { sample_arguments<<<1, 32>>>(out, stride / 4, table); });
  }
  for (const int stride : {32, 64, 256, 1024}) {
    profile_steps({"cold.constant.stride_%d", stride}, 1, steps,
                  [&](u32* out) { sample_constants<<<1, 32>>>(out, stride / 4); });
  }
  profile_steps("cold.constant.all_sms", sm_count(), steps,
                [&](u32* out) { sample_constants<<<sm_count(), 32>>>(out, 16); });
  profile_steps("cold.arguments.operands", 1, steps, [&](u32* out) { sample_operands<true><<<1, 32>>>(out, table); });
  profile_steps("cold.constant.operands", 1, steps, [&](u32* out) { sample_operands<false><<<1, 32>>>(out, table); });
}

void global_misses() {
  for (const int stride : {0, 32, 128, 4 * kibi, 64 * kibi, 2 * mebi, 8 * mebi}) {
    profile_steps({"cold.global.stride_%d", stride}, 1, steps, [&](u32* out) {
      const Buffer<u32> words(std::max(stride / 4 * steps, mebi));
      sample_global<<<1, 32>>>(out, stride / 4, words);
      check(cudaDeviceSynchronize());
    });
  }
}

// Stores to `lanes` words of a new line, waits, and times a load of the first.
template <bool PastL1>
__global__ void sample_after_store(u32* out, u32* words, int lanes, u32 pause, int offset) {
  __shared__ volatile u32 samples[steps], arrived;
  u32 total = 0;
#pragma unroll 1
  for (int i = 0; i < steps; ++i, words += (4 * kibi + line_bytes) / 4) {
    if (threadIdx.x < lanes) words[threadIdx.x] = i;
    wait_until(now() + pause);
    const u32 start = now();
    arrived = PastL1 ? __ldcg(words + offset) : __ldca(words + offset);
    samples[i] = total += now() - start;
  }
  publish<steps>(samples, out);
}

template <bool PastL1>
void loads_after_stores(const char* level) {
  for (const int lanes : {1, 8}) {
    for (const int pause : {0, 2000}) {
      for (const int offset : {0, 1}) {
        const Name name{"cold.after_store.%s.words_%d.pause_%d.word_%d", level, lanes, pause, offset};
        profile_steps(name, 1, steps, [&](u32* out) {
          sample_after_store<PastL1><<<1, 32>>>(out, Buffer<u32>(mebi), lanes, pause, offset);
        });
      }
    }
  }
}

constexpr int visits = 128;
constexpr const char* phases[] = {"dram", "own_again", "other_sms_line", "other_again", "atomic", "after_other_store"};
constexpr int phase_count = std::size(phases);

__device__ void meet(u32* arrived, u32 count) {
  __threadfence();
  atomicAdd(arrived, 1);
  while (*static_cast<volatile u32*>(arrived) < count) __nanosleep(1000);
}

// One thread on each SM times L2 accesses to lines of its own, and then to another SM's.
__global__ void map_latencies(u32* out, u32* words, u32* arrived, int stride) {
  __shared__ volatile u32 samples[phase_count * visits];
  u32* own = words + blockIdx.x * visits * stride;
  u32* other = words + (blockIdx.x + 37) % gridDim.x * visits * stride;
  int next = 0;
  const auto visit = [&](u32* lines, auto access) {
#pragma unroll 1
    for (int i = 0; i < visits; ++i, ++next, lines += stride) {
      const u32 start = now();
      samples[next] = access(lines);
      samples[next] = now() - start;
    }
  };
  const auto load = [](u32* word) { return __ldcg(word); };
  visit(own, load);
  visit(own, load);
  meet(arrived, gridDim.x);
  visit(other, load);
  visit(other, load);
  meet(arrived, 2 * gridDim.x);
  visit(own, [](u32* word) { return atomicExch(word, 0); });
  for (int i = 0; i < visits * sector_bytes / 4; ++i) own[i / 8 * stride + i % 8] = 0;
  meet(arrived, 3 * gridDim.x);
  visit(other, load);
  publish<phase_count * visits>(samples, out);
}

void latency_map(const Name& name, int stride) {
  profile(name, [&] {
    const int sms = sm_count();
    const Buffer<u32> out(sms * phase_count * visits), words(sms * visits * stride / 4), arrived(1);
    map_latencies<<<sms, 1>>>(out, words, arrived, stride / 4);
    const std::vector<u32> all = out.read();
    for (int phase = 0; phase < phase_count; ++phase) {
      std::vector<u32> cycles;
      for (size_t i = 0; i < all.size(); ++i) {
        if (i / visits % phase_count == phase) cycles.push_back(all[i]);
      }
      const std::string reading = name + "." + phases[phase];
      report(reading + ".mean", mean(cycles));
      for (const int percent : {10, 90}) report(reading + ".p" + std::to_string(percent), percentile(cycles, percent));
      trace(reading, cycles);
    }
  });
}

}  // namespace

void take_readings() {
  instructions();
  constant_misses();
  global_misses();
  loads_after_stores<false>("l1");
  loads_after_stores<true>("l2");
  latency_map("cold.map.lines", line_bytes);
  latency_map("cold.map.pages", 4 * kibi + line_bytes);
}
