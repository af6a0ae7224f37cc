// The faults that advice looks for. Each gives a finding with a rough share of the time, which is 0 if it is absent.
#pragma once

#include <vector>

#include "sim/advice/subject.h"

namespace warpsim::advice {

// The few that matter most, worst first.
std::vector<stats::Finding> findings_of(const Subject& subject);

// memory_findings.cpp
stats::Finding uncoalesced_access(const Subject& subject);
stats::Finding bank_conflicts(const Subject& subject);
stats::Finding contended_atomics(const Subject& subject);
stats::Finding scattered_constants(const Subject& subject);
stats::Finding local_memory(const Subject& subject);

// lane_findings.cpp
stats::Finding divergence(const Subject& subject);
stats::Finding partial_warps(const Subject& subject);

// grid_findings.cpp
stats::Finding low_occupancy(const Subject& subject);
stats::Finding too_few_blocks(const Subject& subject);
stats::Finding tail(const Subject& subject);

}  // namespace warpsim::advice
