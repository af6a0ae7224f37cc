#include "sim/report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "sim/report/advice_text.h"
#include "sim/report/document.h"
#include "sim/report/kernel_name.h"
#include "sim/report/launch_text.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"

namespace warpsim::report {
namespace {

constexpr size_t most_table_rows = 6;
constexpr size_t name_width = 28;

// One launch, or the sum of several.
struct Row {
  void add(const Launch& launch) {
    if (heaviest == nullptr || launch.weight() > heaviest->weight()) heaviest = &launch;
    ++launches;
    cycles += launch.cycles;
    warp_instructions += launch.warp_instructions;
    occupancy_cycles += launch.achieved_occupancy_pct * static_cast<double>(launch.cycles);
    stalls += launch.stalls;
    host_seconds += launch.host_seconds;
  }
  [[nodiscard]] std::pair<uint64_t, uint64_t> weight() const { return {cycles, warp_instructions}; }

  std::string kernel;
  const Launch* heaviest = nullptr;
  uint64_t launches = 0;
  uint64_t cycles = 0;
  uint64_t warp_instructions = 0;
  double occupancy_cycles = 0;
  stats::Stalls stalls;
  double host_seconds = 0;
};

// A row for each launch if they fit, or else for each kernel, heaviest first.
std::vector<Row> rows_of(const std::vector<Launch>& launches) {
  const bool by_kernel = launches.size() > most_table_rows;
  std::vector<Row> rows;
  std::map<std::string_view, size_t> row_of_kernel;
  for (const Launch& launch : launches) {
    const size_t row = by_kernel ? row_of_kernel.try_emplace(launch.kernel, rows.size()).first->second : rows.size();
    if (row == rows.size()) rows.push_back({.kernel = launch.kernel});
    rows[row].add(launch);
  }
  if (by_kernel) std::ranges::stable_sort(rows, std::greater{}, &Row::weight);
  return rows;
}

std::string table(const std::vector<Row>& rows, const Row& total) {
  const bool timed = total.cycles != 0;
  std::string text =
      fmt::format("{:<{}} {:>8} {:>6} {:>13}", "Kernel", name_width, "Launches", "Share", "Instructions");
  text += timed ? fmt::format(" {:>12} {:>9}  Top stall\n", "Cycles", "Occupancy") : "\n";
  const auto add = [&](const Row& row) {
    const double share = timed ? stats::percent(row.cycles, total.cycles)
                               : stats::percent(row.warp_instructions, total.warp_instructions);
    text += fmt::format("{:<{}} {:>8} {:>6} {:>13}", fitted_name(row.kernel, name_width), name_width,
                        with_commas(row.launches), timed && row.cycles == 0 ? "-" : fmt::format("{:.1f}%", share),
                        with_commas(row.warp_instructions));
    if (row.cycles != 0) {
      text += fmt::format(" {:>12} {:>8.1f}%  {}", with_commas(row.cycles),
                          row.occupancy_cycles / static_cast<double>(row.cycles), top_stall(row.stalls));
    } else if (timed) {
      text += fmt::format(" {:>12}", "not timed");
    }
    text += "\n";
  };

  for (size_t i = 0; i < std::min(rows.size(), most_table_rows); ++i) add(rows[i]);
  if (rows.size() > most_table_rows)
    text += fmt::format("and {}\n", counted(rows.size() - most_table_rows, "lighter kernel"));
  add(total);
  return text;
}

// The findings of the table's other rows, a line each.
std::string other_advice(const std::vector<Launch>& launches, const std::vector<Row>& rows, const Launch* shown,
                         Style style) {
  std::string text;
  for (const Row& row : std::span(rows).first(std::min(rows.size(), most_table_rows))) {
    if (row.heaviest == shown) continue;
    for (const Json& finding : row.heaviest->fields().value("advice", Json::array())) {
      const Json::json_pointer speedup("/explained/speedup");
      const std::string worth =
          !finding.contains(speedup)
              ? ""
              : fmt::format(": worth {}{:.2f}x", finding.at("explained").at("simulated") ? "" : "up to ",
                            finding.at(speedup).get<double>());
      text += fmt::format("{:>4} {:<{}} {}{}\n", row.heaviest - launches.data(), fitted_name(row.kernel, name_width),
                          name_width, style.warning(headline(finding)), worth);
    }
  }
  return text.empty() ? ""
                      : fmt::format("\n{} (--json and --html have the detail)\n{}",
                                    style.strong("Advice on other launches"), text);
}

std::string launches_text(const Document& document, Style style) {
  const std::vector<Launch>& launches = document.launches;
  if (launches.empty()) return "No kernel was launched.\n";
  Row total{.kernel = "all"};
  for (const Launch& launch : launches) total.add(launch);

  std::string text = launch_text(total.heaviest->fields(), document.head, style);
  if (launches.size() > 1) {
    const std::vector<Row> rows = rows_of(launches);
    text = fmt::format("{}\nThe heaviest is launch {}:\n{}{}", table(rows, total), total.heaviest - launches.data(),
                       text, other_advice(launches, rows, total.heaviest, style));
  }
  return text + fmt::format("\n{} in {}.\n", total.cycles != 0 ? "Simulated" : "Run with no timing",
                            duration(total.host_seconds * 1e9));
}

}  // namespace

std::string to_text(const Report& report, Style style) {
  return launches_text(report.document(), style) + notes_text(report);
}

std::string notes_text(const Report& report) {
  std::string text;
  for (const Json& note : report.document().head.at("notes"))
    text += fmt::format("Note: {}\n", note.get<std::string>());
  return text;
}

}  // namespace warpsim::report
