// A finished sweep's figures, from which its tables and plots are made.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/sweep/runner.h"

namespace warpsim::sweep {

inline constexpr std::string_view speedup_column = "speedup";
inline constexpr std::string_view mean_name = "geometric mean";

class Summary {
 public:
  Summary(const Design& planned, Outcome reached);

  // A column of the totals, or the speed-up: the baseline's time over the point's. Time is summed over the launches, in
  // nanoseconds, so that it holds when the clock is varied.
  [[nodiscard]] std::optional<double> figure(size_t point, std::string_view column) const;
  // Of the speed-ups of the workloads in averaged().
  [[nodiscard]] std::optional<double> geometric_mean(size_t variant) const;
  // The workloads that have a speed-up in every variant in which any has one. So all means are over the same ones.
  [[nodiscard]] const std::vector<size_t>& averaged() const { return averaged_; }
  [[nodiscard]] std::vector<size_t> failed_points() const;
  // A few sentences: the number of points, the code route, the baseline, and what the means leave out.
  [[nodiscard]] Words notes() const;
  // 0; or 2 if every point had bad input; or 1 if any failed.
  [[nodiscard]] int exit_status() const;

  const Design& design;
  const Outcome outcome;

 private:
  std::vector<size_t> averaged_;
};

}  // namespace warpsim::sweep
