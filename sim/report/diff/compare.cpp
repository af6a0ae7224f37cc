// Pairs the kernels of two reports, and judges the whole.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/config/parameter.h"
#include "sim/report/diff/diff.h"
#include "sim/report/diff/rows.h"
#include "sim/report/kernel_name.h"
#include "sim/report/wording.h"

namespace warpsim::diff {
namespace {

using report::Json;
using report::with_commas;

constexpr size_t most_details = 50;
constexpr size_t longest_name = 60;
constexpr size_t most_main_kernels = 12;  // The rows of any more are minor.

std::string name_of(const Totals& totals) { return report::fitted_name(totals.kernel, longest_name); }

// Either is null for a kernel that only one report has.
struct Pair {
  const Totals* before = nullptr;
  const Totals* after = nullptr;

  [[nodiscard]] std::string title() const {
    const std::string first = name_of(before != nullptr ? *before : *after);
    return after == nullptr || name_of(*after) == first ? first : first + " -> " + name_of(*after);
  }
};

// By mangled name; then by name alone, since arguments change; then in order, if each report has as many left.
std::vector<Pair> pairs_of(const Side& before, const Side& after) {
  std::vector<Pair> pairs;
  for (const Totals& kernel : before.kernels) pairs.push_back({.before = &kernel});
  std::vector<const Totals*> left;
  for (const Totals& kernel : after.kernels) left.push_back(&kernel);

  const auto match_by = [&](const auto& key_of) {
    std::multimap<std::string, Pair*> open;
    for (Pair& pair : pairs) {
      if (pair.after == nullptr) open.emplace(key_of(pair.before->kernel), &pair);
    }
    std::erase_if(left, [&](const Totals* kernel) {
      const auto [first, last] = open.equal_range(key_of(kernel->kernel));
      if (first != last) open.extract(first).mapped()->after = kernel;
      return first != last;
    });
  };
  match_by([](const std::string& mangled) { return mangled; });
  match_by(report::short_name);
  if (std::cmp_equal(std::ranges::count(pairs, nullptr, &Pair::after), left.size()))
    match_by([](const std::string&) { return ""; });
  for (const Totals* kernel : left) pairs.push_back({.after = kernel});
  return pairs;
}

std::string description(const Side& side) {
  const std::string kernels =
      side.kernels.size() == 1 ? name_of(side.kernels[0]) : report::counted(side.kernels.size(), "kernel");
  return fmt::format("{}: {} of {} on {}", side.path, report::counted(side.all.launches, "launch"), kernels,
                     side.head.at("gpu").get<std::string>());
}

// "1.83 times as fast"
std::string speed_text(double before, double after) {
  const double factor = std::max(before, after) / std::min(before, after);
  if (factor < 1.005) return factor == 1 ? "exactly as fast" : "about as fast";
  return fmt::format("{:.2f} times as {}", factor, after < before ? "fast" : "slow");
}

double busy_nanoseconds(const Side& side) {
  return side.all.nanoseconds * (static_cast<double>(side.busy_cycles) / static_cast<double>(side.all.cycles));
}

void judge_time(const Side& before, const Side& after, Comparison& comparison) {
  const auto [was, is] = std::pair(busy_nanoseconds(before), busy_nanoseconds(after));
  comparison.verdict = speed_text(was, is);
  comparison.verdict[0] = static_cast<char>(std::toupper(comparison.verdict[0]));
  comparison.tone = row_of({.label = "", .better = Better::lower}, was, is).tone;
  comparison.evidence = fmt::format("From {} to {} cycles, or {} to {}.", with_commas(before.busy_cycles),
                                    with_commas(after.busy_cycles), report::duration(was), report::duration(is));

  const auto running = [](const Totals& all) {
    return all.nanoseconds * (1 - static_cast<double>(all.launch_cycles) / static_cast<double>(all.cycles));
  };
  if (before.busy_cycles != before.all.cycles || after.busy_cycles != after.all.cycles) {
    comparison.evidence += " Launches that overlap count once here, and in full below.";
  } else if (was != is && running(before.all) > 0 && running(after.all) > 0) {
    comparison.evidence +=
        fmt::format(" Without the fixed cost of launching, {}.", speed_text(running(before.all), running(after.all)));
  }
}

void judge_work(const Side& before, const Side& after, Comparison& comparison) {
  const Row row =
      row_of({.label = "", .better = Better::lower}, before.all.warp_instructions, after.all.warp_instructions);
  comparison.verdict = row.change.empty() ? "The same number of instructions" : "Instructions: " + row.change;
  comparison.tone = row.tone;
  comparison.evidence = fmt::format("From {} to {} warp instructions.", row.text[0], row.text[1]);
}

std::vector<std::string> caveats(const Side& before, const Side& after) {
  std::vector<std::string> found;
  for (const Side* side : {&before, &after}) {
    const std::string status = side->head.at("status");
    if (status != "ok") found.push_back(fmt::format("{} is of a run that failed ({}).", side->path, status));
    if (!side->finished) found.push_back(side->path + " has a launch that did not finish, so its figures are partial.");
    if (!side->all.timed()) {
      found.push_back(side->path + " has no timing.");
    } else if (side->all.timed_launches != side->all.launches) {
      found.push_back(fmt::format("{} has timing for only {} of its {}.", side->path,
                                  with_commas(side->all.timed_launches),
                                  report::counted(side->all.launches, "launch")));
    }
  }
  const auto [was, is] = std::pair<std::string, std::string>(before.head.at("version"), after.head.at("version"));
  if (was != is)
    found.push_back(fmt::format("The reports are from different versions of warpsim: {} and {}.", was, is));
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::string setting_text(const std::string& key, const Json& value) {
  const auto& parameters = config::Parameter::all();
  const auto parameter = std::ranges::find(parameters, key, &config::Parameter::key);
  if (value.is_number_unsigned() && parameter != parameters.end() && (*parameter)->unit == config::Unit::bytes)
    return config::format_size(value);
  return value.is_string() ? value.get<std::string>() : report::dump(value);
}

// Those that both reports have: each version of warpsim may add some.
Table changed_settings(const Side& before, const Side& after) {
  Table table{"Settings", {}};
  for (const char* group : {"mode", "config"}) {
    const Json& others = after.head.at(group);
    for (const auto& [key, value] : before.head.at(group).items()) {
      if (others.contains(key) && others.at(key) != value)
        table.rows.push_back({key, key, {setting_text(key, value), setting_text(key, others.at(key))}});
    }
  }
  return table;
}

Figure weight(const Totals* kernel, bool timed) {
  return kernel == nullptr ? std::nullopt : Figure(timed ? kernel->cycles : kernel->warp_instructions);
}

// With every bar on one scale.
Table kernels_table(const std::vector<Pair>& pairs, bool timed) {
  Table table{timed ? "Kernels, in cycles" : "Kernels, in warp instructions", {}};
  double greatest = 1;
  for (const Pair& pair : pairs) {
    const auto [was, is] = std::pair(weight(pair.before, timed), weight(pair.after, timed));
    Row& row = table.rows.emplace_back(row_of({.label = pair.title(), .better = Better::lower}, was, is));
    if (!was || !is) row.change = was ? "gone" : "new";
    row.bars = {was.value_or(0), is.value_or(0)};
    row.minor = table.rows.size() > most_main_kernels;
    greatest = std::max(greatest, std::ranges::max(row.bars));
  }
  for (Row& row : table.rows) row.bars = {row.bars[0] / greatest, row.bars[1] / greatest};
  return table;
}

Comparison compare(const Side& before, const Side& after) {
  const bool timed = before.all.timed() && after.all.timed();
  Comparison comparison;
  comparison.sides = {description(before), description(after)};
  (timed ? judge_time : judge_work)(before, after, comparison);
  comparison.caveats = caveats(before, after);

  std::vector<Pair> pairs = pairs_of(before, after);
  std::ranges::stable_sort(pairs, std::greater{}, [&](const Pair& pair) {
    const auto [was, is] = std::pair(weight(pair.before, timed).value_or(0), weight(pair.after, timed).value_or(0));
    return std::pair(std::abs(is - was), is);
  });
  if (Table table = changed_settings(before, after); !table.rows.empty()) comparison.overview.push_back(table);
  if (pairs.size() > 1) comparison.overview.push_back(kernels_table(pairs, timed));
  for (const Pair& pair : pairs) {
    if (pair.before != nullptr && pair.after != nullptr && comparison.details.size() < most_details)
      comparison.details.push_back({pair.title(), kernel_tables(*pair.before, *pair.after)});
  }
  return comparison;
}

}  // namespace

Comparison compare(const Choice& before, const Choice& after) {
  const std::array sides{Side(before), Side(after)};
  try {
    return compare(sides[0], sides[1]);
  } catch (const Json::exception& error) {
    throw std::invalid_argument(fmt::format("{} or {}: not a whole report: {}", before.path, after.path, error.what()));
  }
}

}  // namespace warpsim::diff
