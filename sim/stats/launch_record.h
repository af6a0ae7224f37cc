// All that is reported about one kernel launch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/stats/counter.h"
#include "sim/stats/diagnosis.h"
#include "sim/stats/stall.h"

namespace warpsim::stats {

struct Occupancy {
  // How many blocks of a launch each resource of an SM has room for.
  struct Limit {
    std::string resource;  // "warps", "registers", "shared_memory" or "blocks".
    uint32_t blocks = 0;
  };

  std::vector<Limit> limits;
  std::string limiter;  // The first of the least.
  uint32_t blocks_per_sm = 0;
  uint32_t warps_per_sm = 0;
  double theoretical_pct = 0;
  uint32_t shared_bytes_per_block = 0;  // As allocated: with the reserved part, rounded up.
  uint32_t shared_carveout_bytes = 0;   // The share of the SM's storage that is not L1.
};

// A stall is charged to the instruction that was waiting to issue.
struct LineRecord {
  std::string file;
  uint32_t line = 0;
  uint64_t warp_instructions = 0;
  Stalls stalls;
};

struct Timing {
  uint64_t start_cycle = 0;  // On the device's clock.
  uint64_t cycles = 0;       // With `launch_cycles`.
  uint64_t launch_cycles = 0;
  double nanoseconds = 0;
  uint64_t warp_cycles = 0;  // From each warp's start to its end. The stalls add up to this.
  double achieved_occupancy_pct = 0;
  double peak_ipc = 0;  // Of the whole GPU, as are the next two.
  double peak_l2_bytes_per_cycle = 0;
  double peak_dram_bytes_per_cycle = 0;
  Stalls stalls;
  Counts counts;
  std::vector<LineRecord> lines;  // Those with the most warp-cycles, most first.
  Diagnosis diagnosis;
};

struct LaunchRecord {
  std::string kernel;  // Mangled.
  std::string code;    // "isa", "ptx" or "machine".
  std::string code_reason;
  std::string compiler;
  uint32_t stream = 0;
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};
  uint32_t registers_per_thread = 0;
  uint32_t stack_bytes = 0;
  uint32_t spill_bytes = 0;
  Occupancy occupancy;

  bool finished = false;  // False if the run ended first; the figures are then those so far.
  uint64_t warp_instructions = 0;
  uint64_t thread_instructions = 0;
  std::optional<Timing> timing;  // None in a functional run.
  double host_seconds = 0;
};

}  // namespace warpsim::stats
