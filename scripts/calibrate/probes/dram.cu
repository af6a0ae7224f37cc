// DRAM's throughput and L2's capacity, from cold caches. Each launch also gives its DRAM bytes read and written.
#include "traffic.cuh"

namespace {

// Reads or writes every element, `passes` times. With `shift`, each pass gives an element to another SM.
template <bool Read, bool Write>
__global__ void sweep(uint4* elements, u32 count, int passes, int shift) {
  for (int pass = 0; pass < passes; ++pass) {
    const u32 first = (blockIdx.x + pass * shift) % gridDim.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (u32 i = first; i < count; i += gridDim.x * blockDim.x) {
      const uint4 value = Read ? __ldcg(elements + i) : uint4{i, ~i, i * 77777, i * 999999};
      if (Write || fold(value) == 1) __stcg(elements + i, value);
    }
  }
}

template <bool Read, bool Write>
void profile_sweep(const char* kind, int size, int passes = 1, int shift = 0) {
  profile({"dram.%s.%dm", kind, size}, [&] {
    const Buffer<uint4> elements(size * mebi / sizeof(uint4));
    fill_with_noise(elements, size * mebi);
    sweep<Read, Write><<<2 * sm_count(), 1024>>>(elements, size * mebi / sizeof(uint4), passes, shift);
    check(cudaDeviceSynchronize());
  });
}

// Writes one array from `inputs` others.
template <int Inputs>
__global__ void combine(uint4* elements, u32 count) {
#pragma unroll 1
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    uint4 value = elements[count + i];
    for (int input = 2; input <= Inputs; ++input) value.x += fold(elements[input * count + i]);
    elements[i] = value;
  }
}

template <int Inputs>
void profile_combine(const char* kind) {
  for (const int size : {4, 16, 48}) {
    profile({"dram.%s.%dm", kind, size}, [&] {
      const u32 count = size * mebi / sizeof(uint4);
      const Buffer<uint4> elements((Inputs + 1) * count);
      fill_with_noise(elements, (Inputs + 1) * size * mebi);
      combine<Inputs><<<2 * sm_count(), 1024>>>(elements, count);
      check(cudaDeviceSynchronize());
    });
  }
}

void sweeps() {
  profile_combine<1>("copy");
  profile_combine<2>("add");
  for (const int size : {1, 4, 16, 64}) profile_sweep<true, false>("read", size);
  for (const int size : {4, 16, 24, 32, 64}) profile_sweep<false, true>("write", size);
  for (const int size : {8, 16, 64}) profile_sweep<true, true>("update", size);
  for (const int size : {24, 32, 40}) profile_sweep<true, false>("read_thrice", size, 3);
  for (const int size : {24, 32}) profile_sweep<true, false>("read_thrice_by_others", size, 3, 37);
}

template <Access Kind, class T = u32, int Depth = 8>
void profile_traffic(const Name& name, int blocks, int warps, int rounds, Shape shape) {
  profile(name,
          [&] { report(name + ".per_access", cycles_per_access<Kind, T, Depth>(blocks, warps, rounds, shape, 0)); });
}

void shapes() {
  constexpr u32 footprint = 256 * mebi;
  const int sms = sm_count();
  for (const int stride : {32, 64, 128, 256}) {
    const int rounds = stride == 256 ? 1 : 128 / stride;
    profile_traffic<Access::load>({"dram.load.word_every_%d", stride}, sms, 24, rounds,
                                  Shape::strided(footprint, stride));
  }
  for (const int stride : {8, 32, 128}) {
    profile_traffic<Access::store>({"dram.store.word_every_%d", stride}, sms, 24, 256 / stride / 2,
                                   Shape::strided(footprint, stride));
  }
  profile_traffic<Access::store>("dram.store.few_words", sms, 2, 1, Shape::strided(footprint, sector_bytes));
  profile_traffic<Access::store>("dram.store.columns", sms, 32, 4, Shape{footprint, 1, 8 * kibi, 4});
  profile_traffic<Access::store>("dram.store.random_words", sms, 32, 2, Shape::scattered(footprint, sector_bytes));
  profile_traffic<Access::store>("dram.store.random_sectors", sms, 32, 16,
                                 Shape::scattered(footprint, sector_bytes, 8));
  profile_traffic<Access::load>("dram.load.random_words", sms, 32, 2, Shape::scattered(footprint, sector_bytes));
  profile_traffic<Access::load>("dram.load.random_lines", sms, 32, 16, Shape::scattered(footprint, line_bytes, 32));
  profile_traffic<Access::reduce>("dram.reduce.random_words", sms, 32, 1, Shape::scattered(footprint, sector_bytes));
  profile_traffic<Access::load, uint4>("dram.one_sm.dense_16", 1, 32, 16, Shape::dense(footprint, 16));
  profile_traffic<Access::load>("dram.one_sm.dense_4", 1, 32, 32, Shape::dense(footprint, 4));
  profile_traffic<Access::load>("dram.one_sm.word_every_128", 1, 32, 4, Shape::strided(footprint, line_bytes));
  profile_traffic<Access::load>("dram.one_sm.random_words", 1, 32, 4, Shape::scattered(footprint, sector_bytes));
  for (const int warps : {1, 4, 8, 16, 24, 32}) {
    profile_traffic<Access::load, uint4, 1>({"dram.loaded.warps_%d", warps}, sms, warps, 32,
                                            Shape::dense(footprint, 16));
  }
}

}  // namespace

void take_readings() {
  sweeps();
  shapes();
}
