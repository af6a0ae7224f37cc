#include "sim/sweep/plots.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/config/input.h"
#include "sim/report/file_name.h"
#include "sim/report/html/frame.h"
#include "sim/report/report.h"
#include "sim/report/wording.h"
#include "sim/sweep/chart.h"
#include "sim/sweep/tables.h"

namespace warpsim::sweep {
namespace {

using html::escaped;

constexpr size_t most_bars = 40;  // Of one series. Past that, only lines can be read.

// Plots one column.
class Plotter {
 public:
  Plotter(const Summary& summary, std::string column, std::vector<Plot>& plots)
      : summary_(summary), design_(summary.design), column_(std::move(column)), plots_(plots) {}

  void plot() {
    const size_t compared = design_.variants.size() - (is_speedup() ? 1 : 0);
    if (workloads() > 1 && compared > 0 && compared <= Chart::most_series) by_workload();
    for (size_t dimension = 0; dimension < design_.dimensions.size(); ++dimension) {
      const Words& values = design_.dimensions[dimension].values;
      const bool numeric =
          std::ranges::all_of(values, [](const std::string& value) { return config::parse_size(value).has_value(); });
      const bool shown_by_workload = workloads() > 1 && compared <= Chart::most_series;
      if (numeric && values.size() > 2) {
        along(dimension, Chart::Kind::lines);
      } else if (values.size() > 1 && !shown_by_workload) {
        along(dimension, values.size() > most_bars ? Chart::Kind::lines : Chart::Kind::bars);
      }
    }
  }

 private:
  [[nodiscard]] bool is_speedup() const { return column_ == speedup_column; }
  [[nodiscard]] size_t workloads() const { return design_.study.workloads.size(); }
  [[nodiscard]] std::string subject() const { return is_speedup() ? "Speed-up" : column_; }
  [[nodiscard]] Chart blank(Chart::Kind kind) const {
    return {.kind = kind, .y_title = subject(), .origin = is_speedup() ? 1.0 : 0.0};
  }

  // With no workload, the geometric mean.
  [[nodiscard]] std::optional<double> figure(std::optional<size_t> workload, size_t variant) const {
    return workload ? summary_.figure(design_.point(*workload, variant), column_) : summary_.geometric_mean(variant);
  }

  void add(const Chart& chart, const std::string& name, const std::string& caption) {
    const auto has_values = [](const Series& series) {
      return std::ranges::any_of(series.values, [](auto value) { return value.has_value(); });
    };
    if (std::ranges::none_of(chart.series, has_values)) return;
    const std::string over = is_speedup() ? " over " + design_.label(design_.variants[design_.baseline]) : "";
    plots_.push_back({column_ + "-by-" + name, fmt::format("{}{}, {}.", subject(), over, caption), to_svg(chart)});
  }

  // A group of bars for each workload.
  void by_workload() {
    Chart chart = blank(Chart::Kind::bars);
    chart.ends_with_mean = is_speedup();
    for (const Workload& workload : design_.study.workloads) chart.categories.push_back(workload.name);
    if (chart.ends_with_mean) chart.categories.emplace_back(mean_name);
    for (size_t variant = 0; variant < design_.variants.size(); ++variant) {
      if (is_speedup() && variant == design_.baseline) continue;
      Series& series = chart.series.emplace_back(Series{design_.label(design_.variants[variant])});
      if (variant == design_.baseline) series.role = Series::Role::baseline;
      for (size_t workload = 0; workload < workloads(); ++workload) series.values.push_back(figure(workload, variant));
      if (chart.ends_with_mean) series.values.push_back(figure(std::nullopt, variant));
    }
    add(chart, "workload", "for each workload");
  }

  [[nodiscard]] Series through(size_t variant, size_t dimension, std::optional<size_t> workload,
                               std::string name) const {
    Series series{std::move(name)};
    for (size_t value = 0; value < design_.dimensions[dimension].values.size(); ++value)
      series.values.push_back(figure(workload, design_.moved(variant, dimension, value)));
    return series;
  }

  // The variants from which lines along `dimension` start: all, if they are few; else those that differ from the
  // baseline on one other dimension that is short enough; else the baseline.
  [[nodiscard]] std::vector<size_t> starts_for(size_t dimension) const {
    std::vector<size_t> starts;
    for (size_t variant = 0; variant < design_.variants.size(); ++variant) {
      if (design_.variants[variant].coordinates[dimension] == 0) starts.push_back(variant);
    }
    if (starts.size() <= Chart::most_series) return starts;
    for (size_t other = 0; other < design_.dimensions.size(); ++other) {
      starts.resize(design_.dimensions[other].values.size());
      for (size_t value = 0; value < starts.size(); ++value)
        starts[value] = design_.moved(design_.baseline, other, value);
      if (other != dimension && starts.size() > 1 && starts.size() <= Chart::most_series) return starts;
    }
    return {design_.baseline};
  }

  void along(size_t dimension, Chart::Kind kind) {
    const Axis& axis = design_.dimensions[dimension];
    Chart chart = blank(kind);
    chart.x_title = axis.key;
    chart.categories = axis.values;
    const std::vector<size_t> starts = starts_for(dimension);
    const bool few = workloads() <= Chart::most_series;
    std::string caption = "by " + axis.key;
    if (workloads() == 1 || (is_speedup() && (starts.size() > 1 || kind == Chart::Kind::bars))) {
      const std::optional<size_t> workload = workloads() == 1 ? std::optional<size_t>(0) : std::nullopt;
      for (const size_t start : starts)
        chart.series.push_back(through(start, dimension, workload, design_.label(design_.variants[start], dimension)));
      caption += workload ? ", for " + design_.study.workloads.front().name
                          : ": the geometric mean of " + report::counted(summary_.averaged().size(), "workload");
    } else {
      if (!few) chart.kind = Chart::Kind::lines;
      for (size_t workload = 0; workload < workloads(); ++workload) {
        chart.series.push_back(through(design_.baseline, dimension, workload, design_.study.workloads[workload].name));
        if (!few) chart.series.back().role = Series::Role::background;
      }
      if (is_speedup()) {
        chart.series.push_back(through(design_.baseline, dimension, std::nullopt, std::string(mean_name)));
        chart.series.back().role = Series::Role::mean;
      }
      if (design_.dimensions.size() > 1)
        caption += ", at " + design_.label(design_.variants[design_.baseline], dimension);
    }
    add(chart, report::file_name_from(axis.key), caption);
  }

  const Summary& summary_;
  const Design& design_;
  std::string column_;
  std::vector<Plot>& plots_;
};

std::string table_of(const Table& table) {
  constexpr size_t most_rows = 2000;
  std::string html = "<div class=\"scrolls\"><table>\n";
  for (size_t row = 0; row < std::min(table.rows.size(), most_rows); ++row) {
    html += "<tr>";
    for (size_t column = 0; const std::string& cell : table.rows[row]) {
      html += fmt::format("<{0}{1}>{2}</{0}>", row == 0 ? "th" : "td",
                          column++ < table.labels ? "" : " class=\"number\"", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n" +
         (table.rows.size() > most_rows ? "<p class=\"muted\">The totals' CSV has the rest.</p>\n" : "");
}

std::string card(std::string_view heading, const std::string& content) {
  return fmt::format("<section class=\"card\">\n<h2>{}</h2>\n{}</section>\n", escaped(heading), content);
}

}  // namespace

std::vector<Plot> plots_of(const Summary& summary) {
  const bool has_speedups = summary.design.variants.size() > 1 && !summary.averaged().empty();
  Words columns{has_speedups ? std::string(speedup_column) : "cycles"};
  for (const Setting& plot : summary.design.study.plots) {
    if (std::ranges::count(columns, plot.value) == 0) columns.push_back(plot.value);
  }
  std::vector<Plot> plots;
  for (const std::string& column : columns) Plotter(summary, column, plots).plot();
  return plots;
}

std::string page_of(const Summary& summary, const std::vector<Plot>& plots) {
  const Study& study = summary.design.study;
  const std::string title = study.title.empty() ? "Sweep" : study.title;
  std::string body = fmt::format(
      "<main style=\"max-width: 980px\"><div class=\"stack\">\n<header>\n<h1><span class=\"brand\">warpsim</span> "
      "{}</h1>\n<p>{}</p>\n"
      "<p class=\"muted\">{} Simulated by warpsim {}.</p>\n</header>\n",
      escaped(title), escaped(study.description), escaped(fmt::to_string(fmt::join(summary.notes(), " "))),
      report::version());
  for (const Plot& plot : plots)
    body += card(plot.caption, "<div class=\"scrolls\" style=\"text-align: center\">" + plot.svg + "</div>\n");
  body += card("Results", table_of(overview_of(summary)));
  Table failures{{{"point", "status", "error"}}, 3};
  for (const size_t point : summary.failed_points()) {
    const Result& result = summary.outcome.points[point].result;
    failures.rows.push_back({summary.design.label(point), result.status, result.error});
  }
  if (failures.rows.size() > 1) body += card("Failed points", table_of(failures));
  return html::page({.title = title, .body = body + "</div></main>\n"});
}

}  // namespace warpsim::sweep
