// The launches, blocks and warps that are on an SM, as the timing model knows them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/exec/core.h"
#include "sim/memory/mailbox.h"
#include "sim/memory/prefetch.h"
#include "sim/sm/timed_code.h"
#include "sim/stats/cause.h"
#include "sim/stats/counter.h"
#include "sim/stats/instruction_record.h"

namespace warpsim::sm {

// What one host thread has counted for a launch. Sums do not depend on which thread counted what.
struct alignas(64) Tally {
  std::vector<stats::InstructionRecord> instructions;
  stats::Counts counts;
  uint64_t warp_instructions = 0;
  uint64_t warp_cycles = 0;
  int64_t unacknowledged_writes = 0;
  Cycle last_activity = 0;
};

struct RunningLaunch {
  exec::Launch* launch = nullptr;
  const TimedCode* code = nullptr;
  uint64_t number = 0;  // From 1, in the order that launches start.
  size_t record = 0;    // Its place in the order that they were made.
  memory::LaunchSlot slot = 0;
  stats::Cause removed = stats::Cause::none;  // The cost that it is rehearsed without.
  uint64_t l1_bytes = 0;
  memory::Line first_code_line = 0;
  uint64_t launch_constants = 0;       // Addresses of the constant banks: its arguments,
  uint64_t module_constants = 0;       // and the rest.
  Cycle code_arrival = 0;              // Of the first line that it preloads.
  mutable std::vector<Tally> tallies;  // By worker.

  [[nodiscard]] stats::Counts& counts(memory::Worker worker) const { return tallies[worker].counts; }
};

class Observer;
struct ResidentWarp;

// The bulk copies that tell one mbarrier of their end.
struct Landing {
  uint32_t barrier = 0;           // Its shared address.
  uint32_t pending = 0;           // Copies whose end is not yet known,
  Cycle end = 0;                  // and the latest of those that are.
  std::vector<uint32_t> waiters;  // Tests of the barrier, by their ids in the memory pipeline.
};

struct ResidentBlock {
  exec::Block* state = nullptr;
  RunningLaunch* launch = nullptr;
  std::vector<ResidentWarp*> warps;
  std::vector<Readiness> tokens;  // Of all its warps.
  std::vector<Observer*> observers;
  uint64_t index = 0;  // In the grid.
  uint64_t age = 0;    // Its SM's blocks are numbered as they start.
  uint32_t live_warps = 0;
  Cycle last_arrival = 0;  // At a barrier.
  Cycle start = 0;
  Cycle end = 0;
  std::vector<Landing> landings;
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

  // What every issue needs comes first.
  exec::Warp* state = nullptr;
  const TimedOp* op = nullptr;     // The next to issue.
  const isa::Row* rows = nullptr;  // Its registers.
  Readiness* tokens = nullptr;
  Tally* tally = nullptr;                       // Of its launch, for the host thread that runs its SM,
  stats::InstructionRecord* records = nullptr;  // and that tally's instructions.
  Cycle charged = 0;                            // Its cycles before this have been put down to a reason.
  uint32_t code_line = 0;                       // The last that it fetched.
  uint8_t place = 0;                            // In its sub-core.
  Phase phase = Phase::vacant;
  Stall reason = Stall::misc;  // The last that it was charged for.
  bool observed = false;

  SubCore* sub_core = nullptr;
  RunningLaunch* launch = nullptr;
  ResidentBlock* block = nullptr;
  Cycle last_departure = 0;  // Of its instructions from their queues.
  Cycle passes_free = 0;     // When it can next take data from L1 or shared memory.
  uint32_t constant = 0;     // The operand that it last used, as in TimedOp.
  uint16_t slot = 0;         // In the SM; kernels read it as warpid.
  uint16_t unfinished = 0;   // Queued instructions.
  uint8_t sub_core_number = 0;
  uint8_t copy_group = 0;
  uint8_t lane_credit = 0;  // This and the next are for sm::ride.
  bool rides = false;
  uint64_t age = 0;  // Its SM's warps are numbered as they start.
  Cycle start = 0;

  void use_tally_of(memory::Worker worker) {
    tally = &launch->tallies[worker];
    records = tally->instructions.data();
  }

  // Puts the cycles up to `until` that have no reason yet down to `why`, at the instruction that is next.
  void charge(Stall why, Cycle until) {
    const Cycle cycles = std::max(until, charged) - charged;
    charge_for(why, cycles);
    reason = cycles != 0 ? why : reason;
  }
  void charge_for(Stall why, Cycle cycles) {
    if (observed) [[unlikely]]
      tell_wait(why, cycles);
    records[op->pc].stalls[why] += cycles;
    charged += cycles;
  }
  [[gnu::cold]] void tell_wait(Stall why, Cycle cycles) const;

  // Brings into the host's cache the rest of this record, and the start of its tokens, its state and its predicates.
  void prefetch_state() const {
    memory::prefetch(&sub_core);
    memory::prefetch(tokens);
    memory::prefetch(tokens + 8);
    memory::prefetch(state);
    memory::prefetch(&state->registers.masks[8]);
  }

  // An SM's registers are far more than the host's caches hold, so operands are fetched while other warps issue.
  void prefetch_operands() const {
#pragma GCC unroll 4
    for (const uint16_t row : op->rows) {
      memory::prefetch(rows[row].lane.data());
      memory::prefetch(&rows[row].lane[isa::warp_size / 2]);
    }
  }
};

}  // namespace warpsim::sm
