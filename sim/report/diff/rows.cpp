#include "sim/report/diff/rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/config/input.h"
#include "sim/report/wording.h"

namespace warpsim::diff {
namespace {

using report::Json;

constexpr double least_change = 0.02;  // A smaller one is minor.

std::string printed(Figure figure, Style style) {
  if (!figure) return "-";
  const auto whole = static_cast<uint64_t>(std::llround(*figure));
  switch (style) {
    case Style::real:
      return fmt::format("{:.2f}", *figure);
    case Style::percent:
      return fmt::format("{:.1f}%", *figure);
    case Style::bytes:
      return config::format_size(whole);
    case Style::nanoseconds:
      return report::duration(*figure);
    case Style::count:
      break;
  }
  return report::with_commas(whole);
}

std::string change_text(double before, double after, Style style) {
  if (style == Style::percent) return fmt::format("{:+.1f} pt", after - before);
  if (before == 0) return "new";
  if (after >= 3 * before) return fmt::format("x{:.1f}", after / before);
  return fmt::format("{:+.1f}%", 100 * (after - before) / before);
}

// Builds a table whose rows each apply one function to both sides.
class Rows {
 public:
  Rows(std::string title, const Totals& before, const Totals& after)
      : table{std::move(title), {}}, before_(before), after_(after) {}

  template <class Of>
  void figure(const Measure& measure, const Of& of) {
    const auto [before, after] = std::pair<Figure, Figure>(of(before_), of(after_));
    if (before.value_or(0) != 0 || after.value_or(0) != 0) table.rows.push_back(row_of(measure, before, after));
  }

  template <class Of>
  void timed(const Measure& measure, const Of& of) {
    figure(measure, [&](const Totals& totals) { return totals.timed() ? Figure(of(totals)) : std::nullopt; });
  }

  // A number of the heaviest launch, by its JSON pointer. Its name is its term.
  void field(Measure measure, const std::string& pointer) {
    const Json::json_pointer place(pointer);
    measure.term = place.back();
    figure(measure, [&](const Totals& totals) { return totals.heaviest.at(place).get<double>(); });
  }

  // Left out if either report lacks it.
  template <class Of>
  void words(std::string label, std::string term, const Of& of) {
    const std::array<std::string, 2> text{of(before_.heaviest), of(after_.heaviest)};
    if (text[0].empty() || text[1].empty()) return;
    table.rows.push_back(
        {.label = std::move(label), .term = std::move(term), .text = text, .minor = text[0] == text[1]});
  }

  Table table;

 private:
  const Totals& before_;
  const Totals& after_;
};

double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

Table outcome(const Totals& before, const Totals& after) {
  Rows rows("Outcome", before, after);
  if (before.launches > 1 || after.launches > 1) rows.figure({"launches"}, [](const Totals& n) { return n.launches; });
  rows.timed({"time", "nanoseconds", Style::nanoseconds, Better::lower}, [](const Totals& n) { return n.nanoseconds; });
  rows.timed({"cycles", "cycles", Style::count, Better::lower}, [](const Totals& n) { return n.cycles; });
  rows.timed({"cycles, less the fixed cost", "launch_cycles", Style::count, Better::lower},
             [](const Totals& n) { return n.cycles - n.launch_cycles; });
  rows.figure({"warp instructions", "warp_instructions", Style::count, Better::lower},
              [](const Totals& n) { return n.warp_instructions; });
  rows.figure({"active lanes", "active_lanes", Style::real, Better::higher},
              [](const Totals& n) { return ratio(n.thread_instructions, n.warp_instructions); });
  rows.timed({"IPC", "ipc", Style::real}, [](const Totals& n) { return ratio(n.timed_instructions, n.cycles); });
  rows.timed({"achieved occupancy", "achieved_pct", Style::percent},
             [](const Totals& n) { return n.occupancy_cycles / static_cast<double>(n.cycles); });
  for (Row& row : rows.table.rows) row.minor = false;
  return rows.table;
}

std::string shape(const Json& sides) {
  std::vector<uint64_t> lengths = sides;
  while (lengths.size() > 1 && lengths.back() == 1) lengths.pop_back();
  return fmt::to_string(fmt::join(lengths, " x "));
}

Table launch(const Totals& before, const Totals& after) {
  Rows rows(before.launches > 1 || after.launches > 1 ? "The heaviest launch" : "The launch", before, after);
  rows.words("limited by", "", [](const Json& n) { return n.value(Json::json_pointer("/limit/kind"), ""); });
  rows.words("grid", "grid", [](const Json& n) { return shape(n.at("grid")); });
  rows.words("block", "block", [](const Json& n) { return shape(n.at("block")); });
  rows.words("code", "", [](const Json& n) { return n.at("code").get<std::string>(); });
  rows.field({"registers a thread"}, "/registers_per_thread");
  rows.field({"local memory a thread", "", Style::bytes, Better::lower}, "/stack_bytes");
  rows.field({"spills a thread", "", Style::bytes, Better::lower}, "/spill_bytes");
  rows.field({"shared memory a block", "", Style::bytes}, "/shared_bytes_per_block");
  rows.field({"possible occupancy", "", Style::percent, Better::higher}, "/occupancy/theoretical_pct");
  rows.words("occupancy limited by", "limiter",
             [](const Json& n) { return report::in_words(n.at("occupancy").at("limiter")); });
  return rows.table;
}

// Empty unless both launches were given advice, which those of older and untimed reports were not.
Table advice(const Totals& before, const Totals& after) {
  Table table{"Advice", {}};
  if (!before.heaviest.contains("advice") || !after.heaviest.contains("advice")) return table;
  std::map<std::string, std::array<bool, 2>> found;
  for (const Json& finding : before.heaviest.at("advice")) found[finding.at("title")][0] = true;
  for (const Json& finding : after.heaviest.at("advice")) found[finding.at("title")][1] = true;
  for (const auto& [title, in] : found) {
    Row row{.label = title, .term = "", .text = {in[0] ? "found" : "-", in[1] ? "found" : "-"}};
    if (in[0] != in[1])
      std::tie(row.change, row.tone) = in[0] ? std::pair("gone", Tone::good) : std::pair("new", Tone::bad);
    table.rows.push_back(row);
  }
  return table;
}

// On one scale, with the greatest first. A change is minor if it is a small share of all the warp-cycles.
Table stalls(const Totals& before, const Totals& after) {
  Table table{"Stalls, in warp-cycles", {}};
  if (!before.timed() || !after.timed()) return table;
  const auto greatest = std::max(std::ranges::max(before.stalls.cycles), std::ranges::max(after.stalls.cycles));
  const auto total = std::max(before.stalls.total(), after.stalls.total());
  for (size_t i = 0; i < stats::stall_names.size(); ++i) {
    const auto [was, is] = std::pair(before.stalls.cycles[i], after.stalls.cycles[i]);
    if (was == 0 && is == 0) continue;
    const std::string name(stats::stall_names[i].name);
    Row& row = table.rows.emplace_back(row_of({name, name}, was, is));
    row.bars = {ratio(was, greatest), ratio(is, greatest)};
    row.minor = ratio(std::max(was, is) - std::min(was, is), total) < least_change;
    if (!row.minor) row.tone = is < was ? Tone::good : Tone::bad;
  }
  std::ranges::stable_sort(table.rows, std::greater{}, [](const Row& row) { return std::ranges::max(row.bars); });
  return table;
}

// Only those that both reports have: each version of warpsim may add some.
Table counters(const Totals& before, const Totals& after) {
  Rows rows("Counters", before, after);
  if (!before.timed() || !after.timed()) return rows.table;
  const auto add = [&](std::string_view name, const auto& of) {
    if (!before.heaviest.at("counters").contains(name) || !after.heaviest.at("counters").contains(name)) return;
    rows.figure({std::string(name), std::string(name), name.ends_with("_pct") ? Style::percent : Style::count}, of);
  };
  for (const stats::Counter* counter : stats::Counter::all())
    add(counter->name, [&](const Totals& n) { return n.counts[*counter]; });
  for (const stats::Metric* metric : stats::Metric::all())
    add(metric->name, [&](const Totals& n) { return metric->of(n.counts); });
  return rows.table;
}

}  // namespace

Row row_of(const Measure& measure, Figure before, Figure after) {
  Row row{measure.label, measure.term, {printed(before, measure.style), printed(after, measure.style)}};
  const double scale = measure.style == Style::percent ? 100 : std::max(before.value_or(0), after.value_or(0));
  if (scale > 0) row.bars = {before.value_or(0) / scale, after.value_or(0) / scale};
  if (!before || !after) return row;

  row.minor = std::abs(row.bars[1] - row.bars[0]) < least_change;
  if (row.text[0] != row.text[1]) row.change = change_text(*before, *after, measure.style);
  if (!row.minor && measure.better != Better::neither)
    row.tone = (*after < *before) == (measure.better == Better::lower) ? Tone::good : Tone::bad;
  return row;
}

std::vector<Table> kernel_tables(const Totals& before, const Totals& after) {
  std::vector<Table> tables;
  for (const auto make : {outcome, launch, advice, stalls, counters}) {
    if (Table table = make(before, after); !table.rows.empty()) tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace warpsim::diff
