// What each finding is worth: the launch's time with that one cost removed.
#pragma once

#include <vector>

#include "sim/advice/checkpoint.h"
#include "sim/advice/subject.h"

namespace warpsim::advice {

// `start` is from when the launch was about to start. `alone` is whether nothing else ran on the GPU from then on.
// Puts the findings in the order of what they save. False if one of them could not be measured.
bool explain(const Subject& subject, const Checkpoint& start, bool alone, std::vector<stats::Finding>& findings);

}  // namespace warpsim::advice
