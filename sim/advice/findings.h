// The faults that advice looks for. Each gives a finding with a rough share of the time, which is 0 if it is absent.
#pragma once

#include <vector>

#include "sim/advice/subject.h"

namespace warpsim::advice {

// A finding with less than this share is not worth a reader's time.
inline constexpr double least_share = 0.08;

// Whether the cure is another shape of launch. Such a finding's share is only a bound.
bool needs_another_grid(const Subject& subject, stats::Cause cause);
// Puts the worst first. A bound counts for half.
void rank(const Subject& subject, std::vector<stats::Finding>& findings);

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
