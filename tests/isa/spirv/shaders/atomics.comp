#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#include "check.glsl"
layout(local_size_x = 96) in;

// All start as zeros.
layout(binding = 1) coherent buffer Totals {
  uint64_t wide;
  uint tickets, bits, lock, guarded;
  int least;
  float sum, lowest, highest;
};
shared uint taken[96];
shared int largest;

void main() {
  int own = int(gl_LocalInvocationIndex);
  taken[own] = 0;
  if (own == 0) largest = -1000;
  barrier();
  CHECK(atomicExchange(taken[atomicAdd(tickets, 1)], 1) == 0)
  atomicMax(largest, -own - 1);
  atomicMin(least, 40 - own);
  atomicXor(bits, 1u << own % 32);
  atomicAdd(wide, uint64_t(own) << 30);
  atomicAdd(sum, 0.5);
  atomicMin(lowest, float(50 - own));
  atomicMax(highest, float(50 - own));
  for (bool done = own % 16 != 0; !done;) {
    if (atomicCompSwap(lock, 0, 1) == 0) {
      guarded += 1;
      done = true;
      atomicStore(lock, 0u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    }
  }
  memoryBarrierBuffer();
  barrier();
  CHECK(atomicLoad(tickets, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 96)
  CHECK(largest == -1 && least == -55 && bits == 0xffffffffu && wide == 4560ul << 30 && guarded == 6)
  CHECK(sum == 48 && lowest == -45 && highest == 50)
}
