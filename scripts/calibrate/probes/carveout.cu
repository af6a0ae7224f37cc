// What is left of L1 under each shared-memory carve-out: how much it holds, and how many misses it can have on their
// way.
#include "traffic.cuh"

namespace {

constexpr int storage_kib = 256;
constexpr int largest_carveout_kib = 228;

template <class Kernel>
Kernel with_carveout(Kernel kernel, int kib) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 100 * kib / largest_carveout_kib));
  return kernel;
}

// One warp walks round `lines` lines, each load waiting for the one before.
__global__ void walk(Stopwatch watch, const u32* words, u32 lines) {
  u32 line = watch.zero * threadIdx.x;
  watch.time([&] {
    line += 1 + __ldca(words + line * warp_size + threadIdx.x);
    if (line == lines) line = 0;
  });
  watch.keep(line);
}

void capacity(int carveout) {
  for (const int spare : {24, 16, 12, 8, 6, 4, 2, 0}) {
    const int lines = (storage_kib - carveout - spare) * kibi / line_bytes;
    probe({"carveout.%dk.walk.spare_%dk", carveout, spare},
          [&] { return cycles_per_round(with_carveout(walk, carveout), warp_size, lines, Buffer<u32>(mebi), lines); });
  }
}

template <Access Kind, class T = u32>
void stream(int carveout, const char* name, int rounds, Shape shape, int blocks = 1) {
  probe({"carveout.%dk.%s", carveout, name}, [&] {
    with_carveout(traffic<Kind, T, 8>, carveout);
    return cycles_per_access<Kind, T>(blocks, 32, rounds, shape, 1);
  });
}

void misses(int carveout) {
  constexpr u32 in_l2 = 8 * mebi, in_dram = 256 * mebi;
  stream<Access::load>(carveout, "l2.dense_4", 32, Shape::dense(in_l2, 4));
  stream<Access::load, uint4>(carveout, "l2.dense_16", 16, Shape::dense(in_l2, 16));
  stream<Access::load>(carveout, "l2.word_every_32", 8, Shape::strided(in_l2, sector_bytes));
  stream<Access::load>(carveout, "l2.word_every_128", 4, Shape::strided(in_l2, line_bytes));
  stream<Access::load>(carveout, "l2.random_words", 4, Shape::scattered(in_l2, sector_bytes));
  stream<Access::load_past_l1>(carveout, "l2.bypass_dense_4", 32, Shape::dense(in_l2, 4));
  stream<Access::load_past_l1>(carveout, "l2.bypass_random_words", 4, Shape::scattered(in_l2, sector_bytes));
  stream<Access::store>(carveout, "l2.store_dense_4", 32, Shape::dense(in_l2, 4));
  stream<Access::store>(carveout, "l2.store_random_words", 4, Shape::scattered(in_l2, sector_bytes));
  stream<Access::load>(carveout, "dram.dense_4", 24, Shape::dense(in_dram, 4), sm_count());
  stream<Access::load>(carveout, "dram.random_words", 2, Shape::scattered(in_dram, sector_bytes), sm_count());
}

}  // namespace

void take_readings() {
  for (const int carveout : {32, 100, 164, 196, 228}) {
    capacity(carveout);
    misses(carveout);
  }
}
