#include "sim/sweep/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "sim/report/wording.h"

namespace warpsim::sweep {

Summary::Summary(const Design& planned, Outcome reached) : design(planned), outcome(std::move(reached)) {
  std::vector<std::set<size_t>> timed(design.study.workloads.size());
  std::set<size_t> timed_in_any;
  for (size_t workload = 0; workload < timed.size(); ++workload) {
    for (size_t variant = 0; variant < design.variants.size(); ++variant) {
      if (figure(design.point(workload, variant), speedup_column)) timed[workload].insert(variant);
    }
    timed_in_any.insert(timed[workload].begin(), timed[workload].end());
  }
  for (size_t workload = 0; workload < timed.size(); ++workload) {
    if (!timed_in_any.empty() && timed[workload] == timed_in_any) averaged_.push_back(workload);
  }
}

std::optional<double> Summary::figure(size_t point, std::string_view column) const {
  if (column != speedup_column) return outcome.points[point].result.total(column);
  const size_t baseline = design.point(point / design.variants.size(), design.baseline);
  const double before = outcome.points[baseline].result.total("nanoseconds").value_or(0);
  const double after = outcome.points[point].result.total("nanoseconds").value_or(0);
  return before > 0 && after > 0 ? std::optional(before / after) : std::nullopt;
}

std::optional<double> Summary::geometric_mean(size_t variant) const {
  double sum = 0;
  for (const size_t workload : averaged_) {
    const std::optional<double> speedup = figure(design.point(workload, variant), speedup_column);
    if (!speedup) return std::nullopt;
    sum += std::log(*speedup);
  }
  return averaged_.empty() ? std::nullopt : std::optional(std::exp(sum / static_cast<double>(averaged_.size())));
}

std::vector<size_t> Summary::failed_points() const {
  std::vector<size_t> failed;
  for (size_t point = 0; point < design.points(); ++point) {
    if (!outcome.points[point].result.ok()) failed.push_back(point);
  }
  return failed;
}

Words Summary::notes() const {
  std::set<std::string> routes;
  for (const Point& point : outcome.points) routes.insert(point.result.routes.begin(), point.result.routes.end());
  const size_t failed = failed_points().size();
  Words notes{fmt::format("{}{}.", report::counted(design.points(), "point"),
                          failed == 0 ? "" : fmt::format(", of which {} failed", report::with_commas(failed)))};
  if (!routes.empty()) {
    notes.push_back(fmt::format("Code: {}{}.", fmt::join(routes, " and "),
                                outcome.fell_back ? ", since not every kernel has machine code that can be run" : ""));
  }
  if (design.variants.size() > 1 && !averaged_.empty())
    notes.push_back(fmt::format("Speed-ups are over {}.", design.label(design.variants[design.baseline])));
  if (averaged_.empty() && failed != design.points() && !outcome.points[design.baseline].result.ok())
    notes.emplace_back("There are no speed-ups, since the baseline failed; --baseline chooses another.");
  if (const size_t all = design.study.workloads.size(); !averaged_.empty() && averaged_.size() != all) {
    notes.push_back(fmt::format("Geometric means leave out {}, for want of some points.",
                                report::counted(all - averaged_.size(), "workload")));
  }
  return notes;
}

int Summary::exit_status() const {
  const auto is_bad_input = [](const Point& point) {
    return point.result.status == "bad_input" || point.result.status == "build_failed";
  };
  if (std::ranges::all_of(outcome.points, is_bad_input)) return 2;
  return failed_points().empty() ? 0 : 1;
}

}  // namespace warpsim::sweep
