// What a timed launch counts for each instruction of its kernel.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/stats/stall.h"

namespace warpsim::stats {

struct InstructionRecord {
  uint64_t thread_instructions = 0;  // The active lanes of each issue.
  uint64_t enabled_lanes = 0;        // Those that passed its guard.
  Stalls stalls;                     // While it was next. `selected` counts its issues.
  uint64_t divergent_branches = 0;
  uint64_t requests = 0;       // Warp-wide accesses, in any space.
  uint64_t sectors = 0;        // Of global, local and texture memory,
  uint64_t ideal_sectors = 0;  // and how many could have held the same bytes.
  uint64_t local_sectors = 0;  // Those of `sectors` that were local.
  uint64_t passes = 0;         // Over the shared-memory banks, through the constant cache, or through an atomic unit,
  uint64_t ideal_passes = 0;   // and how many there would be with no conflict.
  uint64_t pipe_ticks = 0;     // How long it held the SM's memory pipeline.
  uint64_t lowest_atomic = UINT64_MAX;  // The addresses of the first and last lines that its global atomics touched.
  uint64_t highest_atomic = 0;

  InstructionRecord& operator+=(const InstructionRecord& other) {
    thread_instructions += other.thread_instructions;
    stalls += other.stalls;
    divergent_branches += other.divergent_branches;
    requests += other.requests;
    sectors += other.sectors;
    ideal_sectors += other.ideal_sectors;
    passes += other.passes;
    ideal_passes += other.ideal_passes;
    enabled_lanes += other.enabled_lanes;
    local_sectors += other.local_sectors;
    pipe_ticks += other.pipe_ticks;
    lowest_atomic = std::min(lowest_atomic, other.lowest_atomic);
    highest_atomic = std::max(highest_atomic, other.highest_atomic);
    return *this;
  }
};

}  // namespace warpsim::stats
