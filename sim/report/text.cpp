#include "sim/report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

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
    ++launches;
    cycles += launch.cycles;
    warp_instructions += launch.warp_instructions;
    occupancy_cycles += launch.achieved_occupancy_pct * static_cast<double>(launch.cycles);
    stalls += launch.stalls;
    host_seconds += launch.host_seconds;
  }
  [[nodiscard]] uint64_t weight() const { return cycles != 0 ? cycles : warp_instructions; }

  std::string kernel;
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

std::string table(const std::vector<Launch>& launches, const Row& total) {
  const bool timed = total.cycles != 0;
  std::string text =
      fmt::format("{:<{}} {:>8} {:>6} {:>13}", "Kernel", name_width, "Launches", "Share", "Instructions");
  text += timed ? fmt::format(" {:>12} {:>9}  Top stall\n", "Cycles", "Occupancy") : "\n";
  const auto add = [&](const Row& row) {
    text += fmt::format("{:<{}} {:>8} {:>5.1f}% {:>13}", fitted(short_name(row.kernel), name_width), name_width,
                        with_commas(row.launches), stats::percent(row.weight(), total.weight()),
                        with_commas(row.warp_instructions));
    if (timed && row.cycles != 0) {
      text += fmt::format(" {:>12} {:>8.1f}%  {}", with_commas(row.cycles),
                          row.occupancy_cycles / static_cast<double>(row.cycles), top_stall(row.stalls));
    }
    text += "\n";
  };

  const std::vector<Row> rows = rows_of(launches);
  for (size_t i = 0; i < std::min(rows.size(), most_table_rows); ++i) add(rows[i]);
  if (rows.size() > most_table_rows)
    text += fmt::format("and {}\n", counted(rows.size() - most_table_rows, "lighter kernel"));
  add(total);
  return text;
}

std::string launches_text(const Document& document) {
  const std::vector<Launch>& launches = document.launches;
  if (launches.empty()) return "No kernel was launched.\n";
  Row total{.kernel = "all"};
  for (const Launch& launch : launches) total.add(launch);

  const auto heaviest = std::ranges::max_element(
      launches, {}, [](const Launch& launch) { return std::pair(launch.cycles, launch.warp_instructions); });
  std::string text;
  if (launches.size() > 1)
    text = fmt::format("{}\nThe heaviest is launch {}:\n", table(launches, total), heaviest - launches.begin());
  text += launch_text(heaviest->fields(), document.head);
  return text + fmt::format("\n{} in {}.\n", total.cycles != 0 ? "Simulated" : "Run with no timing",
                            duration(total.host_seconds * 1e9));
}

}  // namespace

std::string to_text(const Report& report) {
  std::string text = launches_text(report.document());
  for (const Json& note : report.document().head.at("notes"))
    text += fmt::format("Note: {}\n", note.get<std::string>());
  return text;
}

}  // namespace warpsim::report
