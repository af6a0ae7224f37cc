// What a point came to, as it is saved in the point's folder.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/sweep/footprint.h"

namespace warpsim::sweep {

// The figures of each launch, and those of a point's launches together. They are the same for every point.
const Words& launch_columns();
const Words& total_columns();

struct Result {
  // Of a point that has no figures.
  static Result failure(std::string status, std::string_view error);
  // From the JSON report of a run. `rows` gets a line of CSV for each launch. Throws std::invalid_argument.
  static Result of_report(std::string_view json, std::string& rows);

  [[nodiscard]] bool ok() const { return status == "ok"; }
  // Running it again would give the same.
  [[nodiscard]] bool stands(const Paths& sweep_outputs) const;
  // Nothing if the point failed, or none of its launches has that figure.
  [[nodiscard]] std::optional<double> total(std::string_view column) const;

  std::string status = "ok";
  std::string error;    // One line.
  bool settled = true;  // Running it again could give nothing else, unlike after a crash or a full disk.
  std::set<std::string> routes;
  std::vector<std::optional<double>> totals;
  Footprint footprint;
};

// The result is there whole or not at all.
void save_result(const std::string& folder, const Result& result, const std::string& rows);
void forget_result(const std::string& folder);
// Nothing if there is none, or it is damaged or of another format.
std::optional<Result> load_result(const std::string& folder);
std::string load_rows(const std::string& folder);

}  // namespace warpsim::sweep
