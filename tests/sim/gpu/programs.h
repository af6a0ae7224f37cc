// Small programs that between them use every part of the GPU. None has a result that depends on the order of threads.
#pragma once

#include <cstdint>
#include <vector>

#include "tests/sim/gpu/rig.h"

namespace warpsim::gpu {

struct Program {
  const char* name;
  void (*run)(Rig&);  // Leaves its results in the first `result_words` of `out`.
};

inline constexpr size_t result_words = Rig::buffer_bytes / 4;

const std::vector<Program>& programs();

}  // namespace warpsim::gpu
