// The SMs' clock against real time, with and without tensor instructions.
#include "probe.cuh"

namespace {

// Lasts `cycles`, and makes `count` matrix multiplies at the start. The first two are timed.
template <bool Tensor>
__global__ void last(u32* out, u32 cycles, int count) {
  const u32 start = now();
  float4 sum{};
  u32 first = 0;
#pragma unroll 1
  for (int i = 0; Tensor && i < count; ++i) {
    sum = multiply_matrices(sum);
    if (i == 1) first = now() - start;
  }
  wait_until(start + cycles);
  if (threadIdx.x == 0) out[blockIdx.x] = first + (sum.x == -1);
}

template <bool Tensor>
void run_for(const char* kind, int blocks, int count) {
  for (const int cycles : {10'000, 100'000}) {
    const Name name{"clock.%s.cycles_%d", kind, cycles};
    profile(name, [&] {
      const Buffer<u32> out(blocks);
      last<Tensor><<<blocks, 128>>>(out, cycles, count < 0 ? cycles / 40 : count);
      if (count) report(name + ".first_multiplies", mean(out.read()));
    });
  }
}

}  // namespace

void take_readings() {
  run_for<false>("plain", sm_count(), 0);
  run_for<true>("tensor_unused", sm_count(), 0);
  run_for<true>("tensor_twice", sm_count(), 2);
  run_for<true>("tensor_one_sm", 1, -1);
  run_for<true>("tensor_busy", sm_count(), -1);
}
