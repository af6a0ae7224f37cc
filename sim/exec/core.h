// The executor of one SM in a timed run. Cores share nothing that changes during a window: global memory is frozen,
// and stores, atomics, services and faults go into the core's log. So different threads may step different cores.
#pragma once

#include <cstdint>
#include <span>

#include "sim/exec/fault.h"
#include "sim/exec/launch.h"
#include "sim/exec/step.h"
#include "sim/exec/warp.h"

namespace warpsim::exec {

class Block {
 public:
  [[nodiscard]] std::span<Warp> warps();
};

class Core {
 public:
  Core(Environment& environment, uint32_t sm);

  // Blocks are numbered with x fastest. `slots` are its warps' places in the SM, which they read as warpid.
  Block& start_block(Launch& launch, uint64_t index, std::span<const uint16_t> slots);
  // Once its warps have exited and no deferred result of theirs is outstanding. Its storage is reused.
  void retire(Block& block);

  // Executes the running warp's next instruction, and returns the lanes that passed its guard. Defined inline.
  isa::LaneMask step(Warp& warp, uint64_t cycle);
  [[nodiscard]] Step& record();

  [[nodiscard]] bool log_empty() const;
};

// Ends a window: applies the logs in (cycle, SM, issue) order, writes deferred results, and lets held warps run.
// Throws the first Fault in that order. `cores` are in SM order.
void apply_logs(std::span<Core* const> cores);

// Says what each waiting warp of these cores waits for. For when none can run.
Fault deadlock(std::span<Core* const> cores);

// Gives this thread the floating-point mode that handlers need, and restores the host's afterwards.
class FloatingPointScope {
 public:
  FloatingPointScope();
  ~FloatingPointScope();
};

}  // namespace warpsim::exec
