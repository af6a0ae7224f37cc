// Tasks as a Slurm job array. The nodes must see warpsim, the workloads and the sweep's folder at the same paths.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "sim/sweep/progress.h"
#include "sim/sweep/task.h"

namespace warpsim::sweep {

// The option of `warpsim sweep` that makes it one element of an array.
inline constexpr std::string_view array_option = "--array-element";

struct SlurmArray {
  std::string folder;  // For its list of tasks and its logs. Its name is the job's, and is the same for the same sweep.
  size_t at_once = 0;  // 0 leaves it to Slurm.
  size_t threads = 1;
  Words sbatch_options;
};

// Submits the tasks, unless an earlier call has, and calls `done` as each one's result is saved. Returns once all are,
// or the job has ended, or `done` returns false, which cancels it. Throws std::invalid_argument if Slurm refuses.
void run_on_slurm(const std::vector<Task>& tasks, const SlurmArray& array, Progress& progress,
                  const std::function<bool(size_t)>& done);

// On a node: runs this element's share of a list that run_on_slurm wrote.
void run_array_element(const std::string& list);

}  // namespace warpsim::sweep
