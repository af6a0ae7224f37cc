// A warp's first instructions in a cold launch: the mean cycles of each step, and when warps begin.
#include <map>

#include "probe.cuh"

namespace {

constexpr const char* step_names[] = {"tid",          "ctaid",  "block_size", "argument",
                                      "far_argument", "code_1", "code_2",     "code_3"};
constexpr int step_count = std::size(step_names);

struct Arguments {
  u32 first, between[32], last;
};

struct Timeline {
  u32 clocks[step_count + 1], sm;
};

// Each step ends when its value is there. Those of code run 256 bytes of it, in 64 cycles.
__global__ void __launch_bounds__(1024, 2) first_steps(Timeline* timelines, const Arguments arguments) {
  Timeline mine;
  int next = 0;
  const auto reached = [&](u32 value) {
    asm volatile("{ .reg .pred never; setp.eq.u32 never, %0, 0x7654321; @never exit; }" ::"r"(value));
    mine.clocks[next++] = now();
  };
  mine.clocks[next++] = now();
  reached(threadIdx.x);
  reached(blockIdx.x + threadIdx.x);
  u32 value = blockIdx.x * blockDim.x + threadIdx.x;
  reached(value);
  reached(value * arguments.first);
  reached(value *= arguments.last);
  for (int step = 0; step < 3; ++step) {
    for (int i = 0; i < 16; ++i) value = value * value + value;
    reached(value);
  }
  mine.sm = sm_number();
  if (threadIdx.x % warp_size == 0) timelines[(blockIdx.x * blockDim.x + threadIdx.x) / warp_size] = mine;
}

void report_steps(const std::string& name, const std::vector<Timeline>& timelines) {
  std::map<u32, u32> first_on_sm;
  for (const Timeline& each : timelines) {
    u32& first = first_on_sm.try_emplace(each.sm, each.clocks[0]).first->second;
    if (static_cast<int32_t>(each.clocks[0] - first) < 0) first = each.clocks[0];
  }
  std::vector<u32> cycles;
  for (const Timeline& each : timelines) cycles.push_back(each.clocks[0] - first_on_sm[each.sm]);
  report(name + ".after_first_warp", mean(cycles));
  for (int step = 0; step < step_count; ++step) {
    cycles.clear();
    for (const Timeline& each : timelines) cycles.push_back(each.clocks[step + 1] - each.clocks[step]);
    report(name + "." + step_names[step], mean(cycles));
  }
  const auto* words = reinterpret_cast<const u32*>(timelines.data());
  trace(name, {words, words + timelines.size() * sizeof(Timeline) / sizeof(u32)});
}

void follow(const Name& name, int blocks, int threads) {
  profile(name, [&] {
    const Buffer<Timeline> timelines(blocks * threads / warp_size);
    first_steps<<<blocks, threads>>>(timelines, {});
    report_steps(name, timelines.read());
  });
}

}  // namespace

void take_readings() {
  const int sms = sm_count();
  for (const int warps : {1, 4, 32}) {
    follow({"start.one_sm.warps_%d", warps}, 1, warps * warp_size);
    follow({"start.all_sms.warps_%d", warps}, sms, warps * warp_size);
  }
  for (const int blocks : {6, 32}) follow({"start.all_sms.blocks_%d", blocks}, sms * blocks, 256);
}
