// Brings every point of a design to a result: from the sweep's folder if it is there, and else by running it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "sim/sweep/design.h"
#include "sim/sweep/result.h"
#include "sim/sweep/task.h"

namespace warpsim::sweep {

struct Manner {
  std::string folder;  // The sweep's own. Absolute.
  size_t at_once = 0;  // Points; 0 chooses.
  size_t threads = 0;  // For each; likewise.
  bool fresh = false;  // Saved results are not used.
  bool quiet = false;
  bool slurm = false;
  Words sbatch_options;
};

struct Point {
  std::string folder;
  Result result;
};

struct Outcome {
  std::vector<Point> points;  // As the design numbers them.
  size_t saved = 0;           // Those that did not have to be run.
  bool fell_back = false;     // To PTX throughout, because some kernel had no machine code that could be run.
};

// `jobs` has one for each point.
Outcome run_sweep(const Design& design, const std::vector<std::shared_ptr<const Job>>& jobs, const Manner& manner);

}  // namespace warpsim::sweep
