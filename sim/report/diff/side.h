// One of the two reports of a comparison, summed by kernel. Only this folder's sources include it.
#pragma once

#include <string>
#include <vector>

#include "sim/report/diff/diff.h"
#include "sim/report/document.h"

namespace warpsim::diff {

// The sum of a kernel's launches.
struct Totals {
  void add(const report::Json& launch);
  [[nodiscard]] bool timed() const { return cycles != 0; }

  std::string kernel;
  report::Json heaviest;  // That launch's fields stand for what cannot be summed.
  uint64_t launches = 0;
  uint64_t warp_instructions = 0;
  uint64_t thread_instructions = 0;
  uint64_t timed_launches = 0;  // All from here on is of these alone.
  uint64_t timed_instructions = 0;
  uint64_t cycles = 0;
  uint64_t launch_cycles = 0;
  double nanoseconds = 0;
  double occupancy_cycles = 0;  // Achieved occupancy in percent, times cycles.
  stats::Stalls stalls;
  stats::Counts counts;
};

struct Side {
  // Throws std::invalid_argument, with the file's name.
  explicit Side(const Choice& choice);

  std::string path;
  report::Json head;
  std::vector<Totals> kernels;  // In the order of their first launches.
  Totals all;
  uint64_t busy_cycles = 0;  // With any launch running: those that overlap count once.
  bool finished = true;
};

}  // namespace warpsim::diff
