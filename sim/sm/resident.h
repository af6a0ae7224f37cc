// The launches, blocks and warps that are on an SM, as the timing model knows them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/exec/core.h"
#include "sim/memory/mailbox.h"
#include "sim/sm/timed_code.h"
#include "sim/stats/counter.h"

namespace warpsim::sm {

// What one host thread has counted for a launch. Sums do not depend on which thread counted what.
struct alignas(64) Tally {
  std::vector<stats::Stalls> stalls;  // By instruction.
  stats::Counts counts;
  uint64_t warp_instructions = 0;
  uint64_t thread_instructions = 0;
  uint64_t warp_cycles = 0;
  int64_t unacknowledged_writes = 0;
  Cycle last_activity = 0;
};

struct RunningLaunch {
  exec::Launch* launch = nullptr;
  const TimedCode* code = nullptr;
  uint64_t number = 0;  // From 1, in the order that launches start.
  memory::LaunchSlot slot = 0;
  uint64_t l1_bytes = 0;
  memory::Line first_code_line = 0;
  uint64_t launch_constants = 0;  // Addresses of the constant banks: its arguments,
  uint64_t module_constants = 0;  // and the rest.
  Cycle start = 0;  // Of its first block.
  mutable std::vector<Tally> tallies;     // By worker.

  [[nodiscard]] stats::Counts& counts(memory::Worker worker) const { return tallies[worker].counts; }
};

struct ResidentWarp;

struct ResidentBlock {
  exec::Block* state = nullptr;
  RunningLaunch* launch = nullptr;
  std::vector<ResidentWarp*> warps;
  uint64_t index = 0;  // In the grid.
  uint64_t age = 0;  // Its SM's blocks are numbered as they start.
  uint32_t live_warps = 0;
  Cycle last_arrival = 0;  // At a barrier.
  Cycle end = 0;
};

class SubCore;

struct alignas(64) ResidentWarp {
  enum class Phase : uint8_t {
    vacant,
    scheduled,  // The cycle at which it is ready is known.
    dependent,  // On a result whose time is not.
    fetching,   // Code or a constant.
    at_barrier,
    held,  // Until a trip through L2 is over, by when the log has been applied.
    stuck,
    draining,
  };

  exec::Warp* state = nullptr;
  const TimedOp* op = nullptr;  // The next to issue.
  RunningLaunch* launch = nullptr;
  Readiness* tokens = nullptr;
  SubCore* sub_core = nullptr;
  Cycle charged = 0;  // Its cycles before this have been put down to a reason.
  uint32_t code_line = 0;
  uint32_t constant = 0;  // The line that it last used, as in TimedOp.
  uint16_t slot = 0;      // In the SM.
  uint8_t sub_core_number = 0;
  uint8_t place = 0;      // In its sub-core.
  Phase phase = Phase::vacant;
  Stall reason = Stall::misc;  // The last that it was charged for.
  uint16_t unfinished = 0;  // Queued instructions.

  uint8_t copy_group = 0;
  ResidentBlock* block = nullptr;
  uint64_t age = 0;          // Its SM's warps are numbered as they start.
  Cycle start = 0;
  Cycle last_departure = 0;  // Of its instructions from their queues.
  std::vector<Readiness> token_storage;

  // Puts the cycles up to `until` that have no reason yet down to `why`, at the instruction that is next.
  void charge(Stall why, Cycle until, memory::Worker worker) {
    const Cycle cycles = std::max(until, charged) - charged;
    launch->tallies[worker].stalls[op->pc][why] += cycles;
    charged += cycles;
    reason = cycles != 0 ? why : reason;
  }
};

}  // namespace warpsim::sm
