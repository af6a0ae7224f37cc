#include "sim/advice/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/advice/findings.h"
#include "sim/report/wording.h"

namespace warpsim::advice {
namespace {

using stats::Cause;

bool fills_gpu(Cause cause) { return cause == Cause::too_few_blocks || cause == Cause::tail; }

class Rehearsals {
 public:
  // A rehearsal lacks any work that started later, so it is then scaled by one that removes nothing.
  Rehearsals(const Subject& subject, const Checkpoint& start, bool alone)
      : subject_(subject), start_(start), usual_(alone ? subject.timing.cycles : run(Cause::none).value_or(0)) {}

  [[nodiscard]] std::optional<double> cycles_without(Cause cause) const {
    const std::optional<uint64_t> cycles = usual_ != 0 ? run(cause) : std::nullopt;
    if (!cycles) return std::nullopt;
    const double scaled = static_cast<double>(*cycles) * ratio(subject_.timing.cycles, usual_);
    if (!fills_gpu(cause)) return scaled;
    // Repeated blocks find their data in the caches, but the real work still has to pass through every unit.
    const double least = subject_.cycles * std::ranges::max(subject_.utilization.shares);
    return std::max(scaled, static_cast<double>(subject_.timing.launch_cycles) + least);
  }

 private:
  [[nodiscard]] std::optional<uint64_t> run(Cause cause) const {
    if (!fills_gpu(cause) && needs_another_grid(subject_, cause)) return std::nullopt;
    // A launch that waits for the host, or for a later launch, would never end.
    const uint64_t max_cycles = 4 * subject_.timing.cycles;
    return start_.run({cause, max_cycles, fills_gpu(cause) ? subject_.record.warp_instructions : 0});
  }

  const Subject& subject_;
  const Checkpoint& start_;
  uint64_t usual_;
};

void set_explanation(const Subject& subject, stats::Finding& finding, double cycles, bool simulated) {
  const auto rounded = static_cast<uint64_t>(std::llround(cycles));
  const double speedup = ratio(subject.timing.cycles, rounded);
  const std::string gain = speedup < 1.005 ? "no faster" : fmt::format("{:.2f} times as fast", speedup);
  finding.share = (static_cast<double>(subject.timing.cycles) - cycles) / subject.cycles;
  finding.explained = {
      rounded, simulated,
      fmt::format("{} it {} {}: {}.", name_of(finding.cause).removed, simulated ? "takes" : "would at best take",
                  report::counted(rounded, "cycle"), gain)};
}

}  // namespace

bool explain(const Subject& subject, const Checkpoint& start, bool alone, std::vector<stats::Finding>& findings) {
  if (findings.empty()) return true;
  const Rehearsals rehearsals(subject, start, alone);
  for (stats::Finding& finding : findings) {
    if (const std::optional<double> cycles = rehearsals.cycles_without(finding.cause)) {
      set_explanation(subject, finding, *cycles, true);
    } else if (needs_another_grid(subject, finding.cause)) {
      set_explanation(subject, finding, static_cast<double>(subject.timing.cycles) - subject.cycles * finding.share,
                      false);
    }
  }
  rank(subject, findings);
  return std::ranges::all_of(findings, [](const stats::Finding& each) { return each.explained.has_value(); });
}

}  // namespace warpsim::advice
