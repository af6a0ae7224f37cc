#include "sim/advice/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/advice/findings.h"
#include "sim/report/wording.h"

namespace warpsim::advice {
namespace {

using stats::Cause;

stats::Explanation explanation(const Subject& subject, Cause cause, double cycles, bool simulated) {
  const auto rounded = static_cast<uint64_t>(std::llround(cycles));
  const double speedup = ratio(subject.timing.cycles, rounded);
  const std::string gain = speedup < 1.005 ? "no faster" : fmt::format("{:.2f} times as fast", speedup);
  return {rounded, simulated,
          fmt::format("{} it {} {}: {}.", name_of(cause).removed, simulated ? "takes" : "would at best take",
                      report::counted(rounded, "cycle"), gain)};
}

}  // namespace

bool explain(const Subject& subject, const Checkpoint& start, bool alone, std::vector<stats::Finding>& findings) {
  const uint64_t cycles = subject.timing.cycles;
  // A launch that waits for the host, or for a later launch, would never end.
  const auto rehearse = [&](Cause removed) { return start.run({removed, 4 * cycles}); };
  // A rehearsal lacks the work that started later, so it is compared with one that removes nothing.
  const std::optional<uint64_t> usual = alone || findings.empty() ? cycles : rehearse(Cause::none);

  for (stats::Finding& finding : findings) {
    if (needs_another_grid(subject, finding.cause)) {
      finding.explained =
          explanation(subject, finding.cause, static_cast<double>(cycles) - subject.cycles * finding.share, false);
    } else if (const std::optional<uint64_t> without = usual ? rehearse(finding.cause) : std::nullopt) {
      const double scaled = static_cast<double>(*without) * ratio(cycles, usual.value_or(0));
      finding.explained = explanation(subject, finding.cause, scaled, true);
      finding.share = (static_cast<double>(cycles) - scaled) / subject.cycles;
    }
  }
  rank(subject, findings);
  return std::ranges::all_of(findings, [](const stats::Finding& each) { return each.explained.has_value(); });
}

}  // namespace warpsim::advice
