// Bulk copies between global and shared memory, in cycles for a round of copies and the wait for them.
#include <cuda/ptx>

#include "probe.cuh"

namespace {

namespace ptx = cuda::ptx;

constexpr u32 tile_bytes = 32 * kibi;
extern __shared__ __align__(128) char tile[];

// Each block's copies follow one another through its own `span` bytes of global memory.
struct Copies {
  u32 bytes;
  u32 count;  // in a round
  u32 span = 64 * kibi;
  u32 skew = 0;   // from the start of a line
  u32 warps = 1;  // whose first lanes each make them all

  template <class Copy>
  __device__ void round(char* memory, u32& position, Copy copy) const {
    char* const start = memory + size_t{blockIdx.x} * span + skew;
#pragma unroll 1
    for (u32 left = count; left > 0; --left, position += max(bytes, line_bytes))
      copy(tile + position % tile_bytes, start + (position & (span - 1)));
  }
};

__global__ void load(Stopwatch watch, Copies copies, char* memory) {
  __shared__ uint64_t barriers[warp_size];
  if (threadIdx.x % warp_size != 0) return;
  uint64_t& barrier = barriers[threadIdx.x / warp_size];
  ptx::mbarrier_init(&barrier, 1);
  ptx::fence_proxy_async(ptx::space_shared);
  u32 position = 0;
  u32 parity = 0;
  watch.time([&] {
    copies.round(memory, position, [&](char* shared, const char* global) {
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, shared, global, copies.bytes, &barrier);
    });
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier,
                                   copies.bytes * copies.count);
    while (!ptx::mbarrier_try_wait_parity(&barrier, parity)) {
    }
    parity ^= 1;
  });
}

template <bool UntilWritten>
__global__ void store(Stopwatch watch, Copies copies, char* memory) {
  if (threadIdx.x % warp_size != 0) return;
  u32 position = 0;
  watch.time([&] {
    copies.round(memory, position, [&](const char* shared, char* global) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, global, shared, copies.bytes);
    });
    ptx::cp_async_bulk_commit_group();
    if (UntilWritten) {
      ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
    } else {
      ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
    }
  });
}

template <class Kernel>
double cycles(Kernel kernel, Copies copies, int rounds, int blocks = 1, int shared_bytes = tile_bytes) {
  // The fill of the second half pushes the first out of L2, if the span is long.
  const Buffer<char> memory(2 * size_t{copies.span} * blocks + line_bytes);
  const Buffer<u32> times(blocks);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  kernel<<<blocks, copies.warps * warp_size, shared_bytes>>>(Stopwatch{times, rounds, 0}, copies, memory);
  return mean(times.read()) / rounds;
}

template <class Kernel>
void by_size(const char* name, Kernel kernel) {
  probe({"bulk.%s.nothing", name}, [&] { return cycles(kernel, {16, 0}, 16); });
  for (const u32 bytes : {16, 128, 1024, 4096, 16384}) {
    probe({"bulk.%s.bytes_%u.one", name, bytes}, [&] { return cycles(kernel, {bytes, 1}, 512); });
    probe({"bulk.%s.bytes_%u.of_32", name, bytes}, [&] { return cycles(kernel, {bytes, 32}, 16); });
  }
  for (const u32 bytes : {16, 256}) {
    probe({"bulk.%s.bytes_%u.warps_32", name, bytes}, [&] { return cycles(kernel, {bytes, 32, 64 * kibi, 0, 32}, 4); });
  }
  probe({"bulk.%s.skewed.of_32", name}, [&] { return cycles(kernel, {4096, 32, 64 * kibi, 16}, 16); });
  probe({"bulk.%s.all_sms.of_32", name}, [&] { return cycles(kernel, {4096, 32}, 2, sm_count()); });
}

}  // namespace

void take_readings() {
  by_size("load", load);
  by_size("store", store<true>);
  by_size("store_read", store<false>);
  // How much one SM keeps in flight, and whether it needs room in L1 for that.
  for (const int shared : {32, 224}) {
    probe({"bulk.load.from_dram.shared_%dk", shared},
          [&] { return cycles(load, {16384, 32, 64 * mebi}, 2, 1, shared * kibi); });
  }
}
