// Runs a launch for its results alone, as fast as possible.
#pragma once

#include <cstdint>

#include "sim/exec/launch.h"

namespace warpsim::exec {

class FunctionalRun {
 public:
  // Up to `resident_blocks` are alive at a time where blocks wait for one another. `clock` starts at `start_cycle`.
  FunctionalRun(Environment& environment, Launch& launch, uint64_t resident_blocks, uint64_t start_cycle);

  // Runs about `instructions` more warp instructions, and says whether the launch has finished. Throws Fault.
  bool advance(uint64_t instructions);

  [[nodiscard]] uint64_t blocks_done() const;
  // In machine instructions (Cost::issues). Threads count if active, whatever their guard says.
  [[nodiscard]] uint64_t warp_instructions() const;
  [[nodiscard]] uint64_t thread_instructions() const;
};

}  // namespace warpsim::exec
