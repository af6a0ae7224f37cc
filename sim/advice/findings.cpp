#include "sim/advice/findings.h"

#include <algorithm>

namespace warpsim::advice {

bool needs_another_grid(const Subject& subject, stats::Cause cause) {
  using enum stats::Cause;
  return cause == partial_warps || cause == too_few_blocks || cause == tail ||
         (cause == low_occupancy && subject.record.occupancy.limiter == "blocks");
}

void rank(const Subject& subject, std::vector<stats::Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater{}, [&](const stats::Finding& finding) {
    return needs_another_grid(subject, finding.cause) ? finding.share / 2 : finding.share;
  });
}

std::vector<stats::Finding> findings_of(const Subject& subject) {
  constexpr size_t most_findings = 3;
  constexpr double least_share_with_fixed_cost = 0.02;

  std::vector<stats::Finding> findings;
  for (const auto look : {uncoalesced_access, bank_conflicts, contended_atomics, scattered_constants, local_memory,
                          divergence, partial_warps, low_occupancy, too_few_blocks, tail}) {
    stats::Finding finding = look(subject);
    if (finding.share >= least_share &&
        finding.share * ratio(subject.cycles, subject.timing.cycles) >= least_share_with_fixed_cost) {
      findings.push_back(std::move(finding));
    }
  }
  rank(subject, findings);
  findings.resize(std::min(findings.size(), most_findings));
  return findings;
}

}  // namespace warpsim::advice
