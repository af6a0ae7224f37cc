// Which stores merge on their way out of an SM. Every launch makes 1,024 visits to each of `lanes` lines from each
// warp, 8 to a line; its l2_requests say how many packets left.
#include "probe.cuh"

namespace {

constexpr int visits = 1024;

struct Pattern {
  int lanes = 1;     // each on a line of its own
  int distance = 1;  // instructions from one visit of a line to the next: a power of two
  int step = 4;      // bytes from one visit to the next
  int pause = 0;     // cycles after each instruction
  int warps = 1;
  bool shared = false;  // whether the visits of a line come from different warps
  int blocks = 1;
};

template <bool Reduce, bool Pause>
__global__ void revisit(char* memory, Pattern pattern) {
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size, shift = __ffs(pattern.distance) - 1;
  if (lane >= pattern.lanes) return;
  const int region = pattern.shared ? blockIdx.x * 8 : blockIdx.x * pattern.warps + warp;
  char* first = memory + (region * visits / 8 * pattern.lanes + lane) * line_bytes;
#pragma unroll 8
  for (int i = 0; i < visits; ++i) {
    const int line = pattern.shared ? i : (i >> (shift + 3) << shift) + (i & (pattern.distance - 1));
    const int visit = pattern.shared ? warp : i >> shift & 7;
    auto* word = reinterpret_cast<u32*>(first + line * pattern.lanes * line_bytes + (visit * pattern.step & 127));
    if (Reduce) atomicAdd(word, i);
    if (!Reduce) asm volatile("st.global.u32 [%0], %1;" ::"l"(word), "r"(i));
    if (Pause) wait_until(now() + pattern.pause);
    if (Pause && pattern.shared) __syncthreads();
  }
}

template <bool Reduce = false>
void run(const Name& name, Pattern pattern) {
  profile(name, [&] {
    const Buffer<char> memory(pattern.blocks * pattern.warps * pattern.lanes * visits / 8 * line_bytes);
    const auto kernel = pattern.pause ? revisit<Reduce, true> : revisit<Reduce, false>;
    kernel<<<pattern.blocks, pattern.warps * warp_size>>>(memory, pattern);
    check(cudaDeviceSynchronize());
  });
}

}  // namespace

void take_readings() {
  for (const int pause : {0, 1}) run({"merge.one_warp.pause_%d", pause}, {1, 1, 4, pause});
  for (const int lanes : {1, 4, 8, 16, 20, 24, 28, 32}) {
    run({"merge.lines_%d.one_warp", lanes}, {lanes});
    run({"merge.lines_%d.warps_4", lanes}, {lanes, 1, 4, 0, 4});
  }
  for (const int distance : {2, 4, 8}) {
    run({"merge.distance_%d.one_warp", distance}, {8, distance});
    run({"merge.distance_%d.warps_4", distance}, {4, distance, 4, 0, 4});
  }
  for (const int step : {0, 32}) {
    run({"merge.step_%d.one_warp", step}, {8, 1, step});
  }
  run("merge.across_warps.together", {1, 1, 4, 1, 8, true});
  run("merge.across_warps.lines_4", {4, 1, 4, 1, 8, true});
  run("merge.all_sms.lines_2", {2, 1, 4, 0, 4, false, sm_count()});
  run<true>("merge.reduce.one_warp", {8});
}
