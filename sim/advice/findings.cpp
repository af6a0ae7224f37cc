#include "sim/advice/findings.h"

#include <algorithm>

namespace warpsim::advice {

std::vector<stats::Finding> findings_of(const Subject& subject) {
  constexpr size_t most_findings = 3;
  constexpr double least_share = 0.08;
  constexpr double least_share_with_fixed_cost = 0.03;

  std::vector<stats::Finding> findings;
  for (const auto look : {uncoalesced_access, bank_conflicts, contended_atomics, scattered_constants, local_memory,
                          divergence, partial_warps, low_occupancy, too_few_blocks, tail}) {
    stats::Finding finding = look(subject);
    if (finding.share >= least_share &&
        finding.share * ratio(subject.cycles, subject.timing.cycles) >= least_share_with_fixed_cost) {
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, std::greater{}, &stats::Finding::share);
  findings.resize(std::min(findings.size(), most_findings));
  return findings;
}

}  // namespace warpsim::advice
