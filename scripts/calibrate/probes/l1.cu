// The memory inside an SM, warm: L1, shared and local memory, constants and textures.
// An interval is the cycles for each warp instruction when 32 warps make them.
#include <functional>

#include "probe.cuh"

namespace {

using LaneOffset = std::function<u32(u32 lane)>;
constexpr int burst = 16;
constexpr int shared_bytes = 40 * kibi;
constexpr int spacing = 256;  // between the accesses of a burst

__constant__ u32 constants[16 * kibi];

struct Places {
  char* global;
  u32 shared;
  cudaTextureObject_t texture;
  u32 warp_step;  // only every so many warps take part
};

// Every access reads zero, which `Chained` adds to the next one's address.
template <bool Chained, class Access>
__global__ void __launch_bounds__(1024) repeat(Stopwatch watch, const u32* offsets, Places places, Access access) {
  __shared__ uint4 shared[shared_bytes / sizeof(uint4)];
  for (u32 i = threadIdx.x; i < std::size_t{shared_bytes} / sizeof(uint4); i += blockDim.x) shared[i] = {};
  places.shared = __cvta_generic_to_shared(shared) + watch.zero;
  u32 offset = offsets[threadIdx.x % warp_size], seen = 0;
  if (threadIdx.x / warp_size % places.warp_step) watch.rounds = 0;
  __syncthreads();
  watch.time([&] {
#pragma unroll
    for (int i = 0; i < burst; ++i) {
      const u32 value = access(places, offset, i * spacing);
      if (Chained) offset += value;
      if (!Chained) seen |= value;
    }
    if (!Chained) offset += seen & watch.zero;
  });
  watch.keep(offset);
}

template <bool Chained, class Access>
double cycles_each(Access access, const LaneOffset& offset_of, int warps, cudaTextureObject_t texture,
                   u32 warp_step = 1) {
  std::vector<u32> offsets;
  for (u32 lane = 0; lane < warp_size; ++lane) offsets.push_back(offset_of(lane));
  const Buffer<u32> on_device(offsets);
  const Buffer<char> global(mebi);
  const Places places{global, 0, texture, warp_step};
  return cycles_per_round(repeat<Chained, Access>, warps * warp_size, 32, on_device, places, access) /
         (warps / warp_step * burst);
}

template <class Access>
void interval(const Name& name, Access access, const LaneOffset& offset_of, cudaTextureObject_t texture = 0) {
  probe({"%s.interval", name.c_str()}, [&] { return cycles_each<false>(access, offset_of, 32, texture); });
}

// Also the latency (with the address arithmetic), and the interval of one warp and of one sub-core's warps.
template <class Access>
void timings(const Name& name, Access access, const LaneOffset& offset_of, cudaTextureObject_t texture = 0) {
  interval(name, access, offset_of, texture);
  probe({"%s.latency", name.c_str()}, [&] { return cycles_each<true>(access, offset_of, 1, texture); });
  probe({"%s.one_warp", name.c_str()}, [&] { return cycles_each<false>(access, offset_of, 1, texture); });
  probe({"%s.one_sub_core", name.c_str()}, [&] { return cycles_each<false>(access, offset_of, 32, texture, 4); });
}

LaneOffset every(u32 bytes) {
  return [=](u32 lane) { return lane * bytes; };
}

// Lanes take turns among `count` places, `bytes` apart.
LaneOffset among(u32 count, u32 bytes) {
  return [=](u32 lane) { return lane % count * bytes; };
}

template <class T>
struct LoadShared {
  __device__ u32 operator()(const Places& at, u32 offset, int step) const {
    const u32 address = at.shared + offset + step;
    uint4 v{};
    if constexpr (sizeof(T) == 4) asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v.x) : "r"(address));
    if constexpr (sizeof(T) == 8) {
      asm volatile("ld.volatile.shared.v2.u32 {%0,%1}, [%2];" : "=r"(v.x), "=r"(v.y) : "r"(address));
    }
    if constexpr (sizeof(T) == 16) {
      asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                   : "r"(address));
    }
    return v.x | v.y | v.z | v.w;
  }
};

template <class T>
void shared_loads() {
  constexpr int width = sizeof(T);
  timings({"shared.load_%d.dense", width}, LoadShared<T>{}, every(width));
  timings({"shared.load_%d.broadcast", width}, LoadShared<T>{}, every(0));
  for (const int ways : {2, 8})
    timings({"shared.load_%d.conflict_%d", width, ways}, LoadShared<T>{}, every(width * ways));
  for (const u32 count : {2, 4, 8, 16}) {
    interval({"shared.load_%d.alternating_%d", width, count}, LoadShared<T>{}, among(count, width));
    interval({"shared.load_%d.runs_of_%d", width, count}, LoadShared<T>{},
             [=](u32 lane) { return lane / count * width; });
  }
}

void shared_memory() {
  shared_loads<u32>();
  shared_loads<uint2>();
  shared_loads<uint4>();
  timings("shared.load_4.conflict_32", LoadShared<u32>{}, every(line_bytes));
  const auto store = [] __device__(const Places& at, u32 offset, int step) {
    asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(at.shared + offset + step), "r"(offset));
    return 0u;
  };
  const auto store_16 = [] __device__(const Places& at, u32 offset, int step) {
    asm volatile("st.volatile.shared.v4.u32 [%0], {%1,%1,%1,%1};" ::"r"(at.shared + offset + step), "r"(offset));
    return 0u;
  };
  timings("shared.store_4.dense", store, every(4));
  interval("shared.store_4.conflict_8", store, every(32));
  timings("shared.store_16.dense", store_16, every(16));
  const auto matrices = [] __device__(const Places& at, u32 offset, int step) {
    uint4 v;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "r"(at.shared + offset + step));
    return v.x | v.y | v.z | v.w;
  };
  timings("shared.ldsm_x4", matrices, every(16));
}

void shared_atomics() {
  const auto add = [] __device__(const Places& at, u32 offset, int step) {
    return atomicAdd(static_cast<u32*>(__cvta_shared_to_generic(at.shared + offset + step)), offset >> 20);
  };
  const auto count = [] __device__(const Places& at, u32 offset, int step) {
    atomicAdd(static_cast<u32*>(__cvta_shared_to_generic(at.shared + offset + step)), 1);
    return 0u;
  };
  for (const u32 words : {32, 8, 1}) {
    timings({"shared.atomic_add.words_%d", words}, add, among(words, 4));
    interval({"shared.atomic_increment.words_%d", words}, count, among(words, 4));
  }
  timings("shared.atomic_add.conflict_8", add, every(32));
  interval("shared.atomic_increment.conflict_8", count, every(32));
}

void global_hits() {
  const auto load = [] __device__(const Places& at, u32 offset, int step) {
    return __ldca(reinterpret_cast<u32*>(at.global + offset + step));
  };
  const auto load_8 = [] __device__(const Places& at, u32 offset, int step) {
    const uint2 v = __ldca(reinterpret_cast<uint2*>(at.global + offset + step));
    return v.x | v.y;
  };
  const auto load_16 = [] __device__(const Places& at, u32 offset, int step) {
    const uint4 v = __ldca(reinterpret_cast<uint4*>(at.global + offset + step));
    return v.x | v.y | v.z | v.w;
  };
  for (const u32 stride : {0, 4, 8, 16, 32, 128, 132, 260, 516, 1028})
    timings({"l1.load_4.stride_%d", stride}, load, every(stride));
  for (const u32 lines : {2, 4, 8, 16}) {
    interval({"l1.load_4.lines_%d", lines}, load, among(lines, line_bytes + 4));
    interval({"l1.load_4.lines_%d_one_bank", lines}, load, among(lines, line_bytes));
  }
  interval("l1.load_4.misaligned", load, [](u32 lane) { return 4 * lane + 4; });
  interval("l1.load_4.random", load, [](u32 lane) { return (lane * lane * 2654435761u >> 20) * 4; });
  for (const u32 stride : {0, 8, 136}) timings({"l1.load_8.stride_%d", stride}, load_8, every(stride));
  for (const u32 stride : {0, 16, 64, 144}) timings({"l1.load_16.stride_%d", stride}, load_16, every(stride));
  const auto past_l1 = [] __device__(const Places& at, u32 offset, int step) {
    return __ldcg(reinterpret_cast<u32*>(at.global + offset + step * 33));
  };
  for (const u32 stride : {0, 4, 16, 32, 128}) timings({"l1.bypass.stride_%d", stride}, past_l1, every(stride));
}

void asynchronous_copies() {
  const auto copy_4 = [] __device__(const Places& at, u32 offset, int step) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(at.shared + threadIdx.x * 4 + step),
                 "l"(at.global + offset + step));
    if (step == (burst - 1) * spacing) asm volatile("cp.async.wait_all;");
    return 0u;
  };
  timings("l1.async_4_from_l1.dense", copy_4, every(4));
}

void constant_hits() {
  const auto load = [] __device__(const Places&, u32 offset, int step) {
    return *reinterpret_cast<const u32*>(reinterpret_cast<const char*>(constants) + offset + step / 64);
  };
  for (const u32 words : {1, 2, 8, 32}) timings({"constant.words_%d", words}, load, among(words, 4));
}

void textures() {
  if (!wanted("texture")) return;
  constexpr int side = 256;
  const Buffer<float> texels(side * side);
  cudaResourceDesc linear{cudaResourceTypeLinear}, plane{cudaResourceTypePitch2D};
  linear.res.linear = {texels, cudaCreateChannelDesc<float>(), side * side * sizeof(float)};
  plane.res.pitch2D = {texels, cudaCreateChannelDesc<float>(), side, side, side * sizeof(float)};
  const auto texture = [](const cudaResourceDesc& resource, cudaTextureFilterMode filter) {
    cudaTextureDesc sampling{};
    sampling.filterMode = filter;
    cudaTextureObject_t object = 0;
    check(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    return object;
  };
  const auto fetch = [] __device__(const Places& at, u32 offset, int step) {
    return __float_as_uint(tex1Dfetch<float>(at.texture, offset + step));
  };
  const auto sample = [] __device__(const Places& at, u32 offset, int step) {
    return __float_as_uint(tex2D<float>(at.texture, offset + 0.75f, step / spacing + 0.75f));
  };
  for (const u32 stride : {1, 8, 33}) {
    timings({"texture.fetch.stride_%d", stride}, fetch, every(stride), texture(linear, cudaFilterModePoint));
  }
  timings("texture.nearest", sample, every(1), texture(plane, cudaFilterModePoint));
  timings("texture.bilinear", sample, every(1), texture(plane, cudaFilterModeLinear));
  timings("texture.bilinear_sparse", sample, every(7), texture(plane, cudaFilterModeLinear));
}

enum class Space { global, global_after_store, local, local_after_store, constant };

// One warp walks round `bytes` of memory, each load waiting for the one before. Blocks of one warp get 32 KiB of
// shared memory, so L1 has the rest.
template <Space Where>
__global__ void walk(Stopwatch watch, u32* words, u32 bytes, u32 stride) {
  constexpr bool local = Where == Space::local || Where == Space::local_after_store;
  volatile u32 mine[local ? 512 : 1];
  if (Where == Space::local) {
    for (u32 i = 0; i < bytes / 4; ++i) mine[i] = 0;
  }
  u32 index = watch.zero * threadIdx.x;
  watch.time([&] {
    if (Where == Space::global_after_store) words[index + threadIdx.x] = watch.zero;
    if (Where == Space::local_after_store) mine[index] = 0;
    const u32 value = local                      ? mine[index]
                      : Where == Space::constant ? constants[index]
                                                 : __ldca(words + index + threadIdx.x);
    index += stride / 4 + value;
    if (index == bytes / 4) index = 0;
  });
  watch.keep(index);
}

template <Space Where>
void walk_latency(const Name& name, u32 bytes, u32 stride, int rounds) {
  probe(name, [&] { return cycles_per_round(walk<Where>, warp_size, rounds, Buffer<u32>(mebi), bytes, stride); });
}

void capacities() {
  for (const int size : {16, 192, 208, 224, 240, 256, 288, 384}) {
    walk_latency<Space::global>({"l1.walk_%dk", size}, size * kibi, line_bytes, size * kibi / line_bytes);
  }
  for (const int size : {1, 2, 3, 4, 16, 32, 64}) {
    walk_latency<Space::constant>({"constant.walk_%dk", size}, size * kibi, 64, size * kibi / 64);
  }
  walk_latency<Space::global_after_store>("l1.load_after_store.new_line", mebi, line_bytes, 256);
  walk_latency<Space::global_after_store>("l1.load_after_store.same_line", line_bytes, line_bytes, 256);
  walk_latency<Space::local>("local.load", 256, 4, 256);
  walk_latency<Space::local_after_store>("local.load_after_store.new_line", 2 * kibi, 4, 256);
}

// Stores to a thread's array, at one index for the whole warp or one for each lane.
__global__ void store_local(Stopwatch watch, u32 lane_step) {
  volatile u32 mine[32 + burst];
  const u32 first = threadIdx.x * lane_step % 32;
  watch.time([&] {
    for (int i = 0; i < burst; ++i) mine[first + i] = i;
  });
}

// When each of a run of loads issues. Each holds the pipe for 32 cycles, so the run stalls once the queues are full.
template <bool Shared>
__global__ void fill_queue(u32* out, const u32* global, int passes) {
  constexpr int count = 40;
  __shared__ volatile u32 shared[2 * kibi];
  u32 clocks[count], values[count], seen = 0;
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass) {
    const u32 first = threadIdx.x * 32 + (seen & passes >> 8);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      clocks[i] = now();
      values[i] = Shared ? shared[first + i] : __ldca(global + first + i);
    }
    for (int i = 0; i < count; ++i) seen |= values[i];
  }
  for (int i = 0; i < count; ++i) out[i] = clocks[i] - clocks[0];
  out[count] = seen;
}

template <bool Shared>
double queue_depth(const char* name) {
  const Buffer<u32> out(41), global(2 * kibi);
  fill_queue<Shared><<<1, warp_size>>>(out, global, 3);
  const std::vector<u32> issued = out.read();
  trace(name, issued);
  return std::adjacent_find(issued.begin(), issued.end() - 1, [](u32 a, u32 b) { return b - a > 50; }) - issued.begin();
}

}  // namespace

void take_readings() {
  shared_memory();
  shared_atomics();
  global_hits();
  asynchronous_copies();
  constant_hits();
  textures();
  capacities();
  probe("local.store.dense.interval", [] { return cycles_per_round(store_local, 256, 8, 0) / (8 * burst); });
  probe("local.store.scattered.interval", [] { return cycles_per_round(store_local, 256, 8, 1) / (8 * burst); });
  probe("shared.queue_depth", [] { return queue_depth<true>("shared.queue"); });
  probe("l1.queue_depth", [] { return queue_depth<false>("l1.queue"); });
}
