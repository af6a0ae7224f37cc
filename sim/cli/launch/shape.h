// A launch's shape as people give it: in blocks, as CUDA does, or in work-items, as OpenCL does.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/cli/launch/plan.h"
#include "sim/exec/launch.h"

namespace warpsim::cli {

struct Said {
  std::string place;
  std::string text;
};

// Reads `grid`, `block`, `global` and `local`, for each of which `find` gives what was said, if anything.
void read_shape(LaunchPlan& launch, const std::function<std::optional<Said>(const std::string& key)>& find);

// Works out what the launch leaves unsaid, for a request that has its kernel. Throws std::invalid_argument.
void set_shape(const LaunchPlan& launch, exec::LaunchRequest& request);

}  // namespace warpsim::cli
