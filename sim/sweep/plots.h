// The plots that suit a sweep's shape, and the page that shows them.
#pragma once

#include <string>
#include <vector>

#include "sim/sweep/summary.h"

namespace warpsim::sweep {

struct Plot {
  std::string name;  // Fit for a file's.
  std::string caption;
  std::string svg;
};

// Of the speed-up, and then of each column that the study asks for.
std::vector<Plot> plots_of(const Summary& summary);

std::string page_of(const Summary& summary, const std::vector<Plot>& plots);

}  // namespace warpsim::sweep
