#include "sim/sweep/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/document.h"
#include "sim/report/report.h"
#include "sim/report/wording.h"
#include "sim/sweep/csv.h"

namespace warpsim::sweep {
namespace {

constexpr int json_format = 1;
constexpr size_t most_variants_across = 8;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words keys_of(const Design& design) {
  Words keys;
  for (const Axis& axis : design.dimensions) keys.push_back(axis.key);
  return keys;
}

Words values_of(const Design& design, const Variant& variant) {
  Words values;
  for (size_t i = 0; i < design.dimensions.size(); ++i)
    values.push_back(design.dimensions[i].values[variant.coordinates[i]]);
  return values;
}

// What starts every row of both CSV files.
Words leading_columns(const Design& design) { return Words{"workload"} + keys_of(design) + Words{"status", "error"}; }

Words leading_cells(const Summary& summary, size_t point) {
  const Design& design = summary.design;
  const Result& result = summary.outcome.points[point].result;
  return Words{design.workload_of(point).name} + values_of(design, design.variant_of(point)) +
         Words{result.status, result.error};
}

std::string fixed(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

std::string whole_number(std::optional<double> value) {
  return value ? report::with_commas(static_cast<uint64_t>(*value)) : "";
}

// What says how long a point took, or else why it has no figures.
std::string length_of(const Summary& summary, size_t point, std::string_view column) {
  const Result& result = summary.outcome.points[point].result;
  return result.ok() ? whole_number(result.total(column)) : result.status;
}

// A row for each point, and for each mean.
Table points_down(const Summary& summary) {
  const Design& design = summary.design;
  const bool timed = std::ranges::any_of(summary.outcome.points,
                                         [](const Point& point) { return point.result.total("cycles").has_value(); });
  const char* const measure = timed ? "cycles" : "warp_instructions";
  Table table{{Words{"workload"} + keys_of(design) + Words{report::in_words(measure), timed ? "speed-up" : ""}},
              1 + design.dimensions.size()};
  for (size_t point = 0; point < design.points(); ++point) {
    table.rows.push_back(Words{design.workload_of(point).name} + values_of(design, design.variant_of(point)) +
                         Words{length_of(summary, point, measure), fixed(summary.figure(point, speedup_column), 3)});
  }
  for (size_t variant = 0; variant < design.variants.size() && summary.averaged().size() > 1; ++variant) {
    table.rows.push_back(Words{std::string(mean_name)} + values_of(design, design.variants[variant]) +
                         Words{"", fixed(summary.geometric_mean(variant), 3)});
  }
  return table;
}

// A row for each workload, with the baseline's cycles and each other variant's speed-up.
Table variants_across(const Summary& summary) {
  const Design& design = summary.design;
  Table table{{{"workload", "baseline cycles"}}, 1};
  Words means{std::string(mean_name), ""};
  for (size_t workload = 0; workload < design.study.workloads.size(); ++workload) {
    table.rows.push_back(
        {design.study.workloads[workload].name, length_of(summary, design.point(workload, design.baseline), "cycles")});
  }
  for (size_t variant = 0; variant < design.variants.size(); ++variant) {
    if (variant == design.baseline) continue;
    table.rows.front().push_back(design.label(design.variants[variant]));
    for (size_t workload = 0; workload < design.study.workloads.size(); ++workload) {
      const size_t point = design.point(workload, variant);
      const Result& result = summary.outcome.points[point].result;
      table.rows[workload + 1].push_back(result.ok() ? fixed(summary.figure(point, speedup_column), 3) : result.status);
    }
    means.push_back(fixed(summary.geometric_mean(variant), 3));
  }
  if (design.variants.size() > 1) table.rows.push_back(means);
  return table;
}

}  // namespace

void check_columns(const Design& design) {
  const Words figures = Words{std::string(speedup_column)} + total_columns();
  const Words all = leading_columns(design) + launch_columns() + figures;
  for (const Axis& axis : design.study.axes) {
    if (std::ranges::count(all, axis.key) > 1 || axis.key == configuration_key)
      throw std::invalid_argument(
          fmt::format("{}: `{}` is the name of a column already; choose another", axis.place, axis.key));
  }
  for (const Setting& plot : design.study.plots) {
    if (std::ranges::count(figures, plot.value) != 0) continue;
    throw std::invalid_argument(fmt::format("{}: the totals have no column '{}'{}", plot.place, plot.value,
                                            config::did_you_mean(plot.value, figures)));
  }
}

void write_launches(const Summary& summary, std::ostream& out) {
  out << csv_line(leading_columns(summary.design) + launch_columns());
  for (size_t point = 0; point < summary.design.points(); ++point) {
    const auto& [folder, result] = summary.outcome.points[point];
    std::string start = csv_line(leading_cells(summary, point));
    start.back() = ',';
    std::istringstream rows(result.ok() ? load_rows(folder) : csv_line(Words(launch_columns().size())));
    for (std::string row; std::getline(rows, row);) out << start << row << '\n';
  }
}

void write_totals(const Summary& summary, std::ostream& out) {
  const Design& design = summary.design;
  out << csv_line(leading_columns(design) + Words{std::string(speedup_column)} + total_columns());
  for (size_t point = 0; point < design.points(); ++point) {
    Words totals(total_columns().size());
    for (size_t i = 0; const std::optional<double>& total : summary.outcome.points[point].result.totals)
      totals[i++] = total ? fmt::format("{}", *total) : "";
    out << csv_line(leading_cells(summary, point) + Words{fixed(summary.figure(point, speedup_column), 6)} + totals);
  }
  for (size_t variant = 0; variant < design.variants.size(); ++variant) {
    const std::optional<double> mean = summary.geometric_mean(variant);
    if (!mean) continue;
    out << csv_line(Words{std::string(mean_name)} + values_of(design, design.variants[variant]) +
                    Words{"mean", "", fixed(mean, 6)} + Words(total_columns().size()));
  }
}

void write_json(const Summary& summary, std::ostream& out) {
  using report::Json;
  const Design& design = summary.design;
  const auto settings_of = [&](const Variant& variant) {
    Json settings = Json::object();
    for (size_t i = 0; const std::string& value : values_of(design, variant))
      settings[design.dimensions[i++].key] = value;
    return settings;
  };
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json sweep{{"format", json_format},
             {"status", summary.exit_status() == 0 ? "ok" : "points_failed"},
             {"version", report::version()},
             {"baseline", settings_of(design.variants[design.baseline])}};
  for (size_t variant = 0; variant < design.variants.size(); ++variant) {
    sweep["geometric_means"].push_back(
        {{"settings", settings_of(design.variants[variant])}, {"speedup", or_null(summary.geometric_mean(variant))}});
  }
  for (size_t point = 0; point < design.points(); ++point) {
    const auto& [folder, result] = summary.outcome.points[point];
    sweep["points"].push_back(
        {{"workload", design.workload_of(point).name},
         {"settings", settings_of(design.variant_of(point))},
         {"status", result.status},
         {"error", result.error},
         {"cycles", result.total("cycles") ? Json(static_cast<uint64_t>(result.total("cycles").value_or(0))) : Json()},
         {"speedup", or_null(summary.figure(point, speedup_column))},
         {"folder", folder}});
  }
  out << report::dump(sweep, 1) << '\n';
}

Table overview_of(const Summary& summary) {
  const bool across = summary.averaged().size() > 1 && summary.design.variants.size() <= most_variants_across;
  return across ? variants_across(summary) : points_down(summary);
}

std::string to_text(const Table& table) {
  constexpr size_t widest = 48;
  std::vector<size_t> widths(table.rows.front().size());
  for (const Words& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::clamp(row[i].size(), widths[i], widest);
  }
  std::string text;
  for (const Words& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = report::fitted(row[i], widest);
      text += i < table.labels ? fmt::format("{:<{}}  ", cell, widths[i]) : fmt::format("{:>{}}  ", cell, widths[i]);
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace warpsim::sweep
