// A warp's architectural state.
#pragma once

#include <cstdint>

#include "isa/decoded.h"

namespace warpsim::exec {

struct Warp {
  enum class Status : uint8_t {
    running,
    at_barrier,  // Until another warp's Step::released_warps names it.
    held,        // Until the log is applied: after a fence wider than the block, a service call, or a fault.
    stuck,       // Its paths wait for one another, and none can go on.
    exited,
  };

  uint32_t pc = 0;           // The next instruction of the path that runs: an index into the kernel's code.
  isa::LaneMask active = 0;  // That path's lanes.
  Status status = Status::running;
  const isa::Op* ops = nullptr;
  isa::Registers registers;
};

}  // namespace warpsim::exec
