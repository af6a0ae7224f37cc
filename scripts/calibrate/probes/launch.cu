// What a launch costs with cold caches: its fixed part, the dispatch of blocks, and its end.
#include <map>

#include "probe.cuh"

namespace {

constexpr int most_shared = 200 * kibi;

__global__ void empty() {}

template <int Bytes>
struct Arguments {
  char bytes[Bytes];
};

template <int Bytes>
__global__ void empty_with_arguments(Arguments<Bytes>) {}

// Holds about `Count` registers, on a path that is never taken.
template <int Count>
__device__ void hold_registers(volatile float* never) {
  if (!never) return;
  float values[Count];
  for (int i = 0; i < Count; ++i) values[i] = never[i];
  for (int i = 0; i < Count; ++i) never[i] = values[Count - 1 - i];
}

template <int Count>
__global__ void empty_with_registers(float* never) {
  hold_registers<Count>(never);
}

void fixed_cost() {
  const int sms = sm_count();
  profile("launch.empty", [] { empty<<<1, 32>>>(); });
  for (const int threads : {32, 256, 1024}) {
    profile({"launch.one_wave.threads_%d", threads}, [&] { empty<<<sms, threads>>>(); });
  }
  for (const int size : {16, 48, 200}) {
    profile({"launch.shared_%dk", size}, [&] { empty<<<sms, 256, size * kibi>>>(); });
  }
  profile("launch.arguments_256", [] { empty_with_arguments<<<1, 32>>>(Arguments<256>{}); });
  profile("launch.arguments_4000", [] { empty_with_arguments<<<1, 32>>>(Arguments<4000>{}); });
}

void dispatch_rate() {
  const int sms = sm_count();
  for (const int threads : {32, 128, 256, 512, 1024}) {
    for (const int each : {8, 64}) {
      profile({"launch.rate.threads_%d.blocks_per_sm_%d", threads, each}, [&] { empty<<<sms * each, threads>>>(); });
    }
  }
  const int blocks = sms * 64;
  for (const int size : {4, 48, 200}) {
    profile({"launch.rate.shared_%dk", size}, [&] { empty<<<blocks, 256, size * kibi>>>(); });
  }
  profile("launch.rate.registers_16", [&] { empty_with_registers<4><<<blocks, 256>>>(nullptr); });
  profile("launch.rate.registers_128", [&] { empty_with_registers<116><<<blocks, 256>>>(nullptr); });
  profile("launch.rate.block_32x8", [&] { empty<<<dim3(sms, 64), dim3(32, 8)>>>(); });
}

struct WarpLife {
  u32 sm, slot, start, end;
};

// The first warp of each block lives for `first` cycles, and the others for `rest`.
template <int Registers>
__global__ void live(WarpLife* lives, u32 first, u32 rest, float* never) {
  WarpLife life;
  life.start = now();
  life.sm = sm_number();
  life.slot = warp_slot();
  life.end = life.start + (threadIdx.x < warp_size ? first : rest);
  if (threadIdx.x % warp_size == 0) {
    reinterpret_cast<uint4*>(lives)[(blockIdx.x * blockDim.x + threadIdx.x) / warp_size] = {life.sm, life.slot,
                                                                                            life.start, life.end};
  }
  wait_until(life.end);
  hold_registers<Registers>(never);
}

// Reports on the first warps of the blocks that each SM ran, in the order in which they started.
void report_lives(const std::string& name, const std::vector<WarpLife>& lives, int warps) {
  std::map<u32, std::vector<WarpLife>> by_sm;
  std::vector<u32> spreads, gaps, resident, intervals;
  for (size_t first = 0; first < lives.size(); first += warps) {
    by_sm[lives[first].sm].push_back(lives[first]);
    spreads.push_back(std::abs(static_cast<int32_t>(lives[first + warps - 1].start - lives[first].start)));
  }
  for (auto& [sm, blocks] : by_sm) {
    const auto earlier = [](u32 a, u32 b) { return static_cast<int32_t>(a - b) < 0; };
    std::sort(blocks.begin(), blocks.end(), [&](auto& a, auto& b) { return earlier(a.start, b.start); });
    size_t together = 1;
    while (together < blocks.size() && earlier(blocks[together].start, blocks[0].end)) ++together;
    resident.push_back(together);
    if (together > 1) intervals.push_back((blocks[together - 1].start - blocks[0].start) / (together - 1));
    for (size_t i = together; i < blocks.size(); ++i) {
      gaps.push_back(std::max(0, static_cast<int32_t>(blocks[i].start - blocks[i - together].end)));
    }
  }
  report(name + ".resident_blocks", percentile(resident, 50));
  report(name + ".first_to_last_warp", percentile(spreads, 50));
  if (!intervals.empty()) report(name + ".start_interval", percentile(intervals, 50));
  if (!gaps.empty()) report(name + ".end_to_successor", percentile(gaps, 50));
  const auto* words = reinterpret_cast<const u32*>(lives.data());
  trace(name, {words, words + lives.size() * sizeof(WarpLife) / sizeof(u32)});
}

template <int Registers = 1>
void follow_blocks(const Name& name, int blocks_per_sm, int threads, int shared, u32 first, u32 rest) {
  profile(name, [&] {
    const int blocks = blocks_per_sm * sm_count(), warps = threads / warp_size;
    const Buffer<WarpLife> lives(blocks * warps);
    check(cudaFuncSetAttribute(live<Registers>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared));
    live<Registers><<<blocks, threads, shared>>>(lives, first, rest, nullptr);
    report_lives(name, lives.read(), warps);
  });
}

void block_lives() {
  for (const int threads : {32, 256, 1024}) {
    follow_blocks({"launch.alone.threads_%d", threads}, 4, threads, most_shared, 3000, 3000);
  }
  follow_blocks("launch.full.threads_64", 48, 64, 0, 6000, 6000);
  follow_blocks("launch.full.threads_256", 20, 256, 0, 3000, 3000);
  follow_blocks("launch.full.threads_1024", 6, 1024, 0, 3000, 3000);
  follow_blocks("launch.partial.threads_256", 3, 256, 0, 3000, 3000);
  follow_blocks("launch.one_slow_warp.by_slots", 20, 256, 0, 20000, 0);
  follow_blocks<116>("launch.one_slow_warp.by_registers", 10, 256, 0, 20000, 0);
}

enum class Last { nothing, store, reduction, load, fence };

// Does one last thing, 4,000 cycles after it started.
template <Last Action>
__global__ void end_with(u32* words, int stride) {
  u32* word = words + (blockIdx.x * blockDim.x + threadIdx.x) * stride;
  wait_until(now() + 4000);
  if (Action == Last::store || Action == Last::fence) *word = 1;
  if (Action == Last::reduction) atomicAdd(word, 1);
  if (Action == Last::load && *word == ~0u) __trap();
  if (Action == Last::fence) __threadfence();
}

// Leaves `count` words a thread dirty, long before it ends.
template <bool Local>
__global__ void leave_dirty(u32* words, int count, int never) {
  const u32 start = now();
  u32 local[256];
  for (int i = 0; i < count; ++i)
    (Local ? local[i] : words[(i * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x]) = i;
  wait_until(start + 20000);
  if (Local && never) *words = local[never];
}

void kernel_end() {
  if (!wanted("launch.end")) return;
  const int sms = sm_count();
  const Buffer<u32> words(sms * 1024 * 32);
  profile("launch.end.nothing", [&] { end_with<Last::nothing><<<1, 32>>>(words, 1); });
  profile("launch.end.store", [&] { end_with<Last::store><<<1, 32>>>(words, 1); });
  profile("launch.end.reduction", [&] { end_with<Last::reduction><<<1, 32>>>(words, 1); });
  profile("launch.end.load", [&] { end_with<Last::load><<<1, 32>>>(words, 1); });
  profile("launch.end.fence", [&] { end_with<Last::fence><<<1, 32>>>(words, 1); });
  profile("launch.end.all_nothing", [&] { end_with<Last::nothing><<<sms, 256>>>(words, 1); });
  profile("launch.end.all_store", [&] { end_with<Last::store><<<sms, 256>>>(words, 1); });
  profile("launch.end.all_scatter", [&] { end_with<Last::store><<<sms, 256>>>(words, 32); });
  for (const int count : {0, 16, 128}) {
    profile({"launch.end.dirty_global_%dk", count}, [&] { leave_dirty<false><<<sms, 256>>>(words, count, 0); });
    profile({"launch.end.dirty_local_%dk", count}, [&] { leave_dirty<true><<<sms, 256>>>(words, count, 0); });
  }
  profile("launch.end.dirty_local_one_sm", [&] { leave_dirty<true><<<1, 256>>>(words, 128, 0); });
}

}  // namespace

void take_readings() {
  check(cudaFuncSetAttribute(empty, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared));
  fixed_cost();
  dispatch_rate();
  block_lives();
  kernel_end();
}
