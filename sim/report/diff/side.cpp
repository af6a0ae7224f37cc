#include "sim/report/diff/side.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/kernel_name.h"
#include "sim/report/report.h"
#include "sim/report/wording.h"

namespace warpsim::diff {
namespace {

using report::Json;
using Intervals = std::vector<std::pair<uint64_t, uint64_t>>;

uint64_t count_of(const Json& fields, const char* name) {
  if (!fields.at(name).is_number_unsigned())
    throw std::invalid_argument(fmt::format("is damaged: a launch's `{}` is not a count", name));
  return fields.at(name);
}

uint64_t length_of_union(Intervals intervals) {
  std::ranges::sort(intervals);
  uint64_t length = 0;
  uint64_t reached = 0;
  for (const auto& [start, end] : intervals) {
    length += std::max(end, reached) - std::max(start, reached);
    reached = std::max(end, reached);
  }
  return length;
}

std::string kernel_names(const std::vector<report::Launch>& launches) {
  std::set<std::string> names;
  for (const report::Launch& launch : launches) names.insert(report::fitted_name(launch.kernel, 40));
  return report::fitted(fmt::to_string(fmt::join(names, ", ")), 300);
}

std::vector<const report::Launch*> chosen_launches(const report::Document& document, const Choice& choice) {
  const std::vector<report::Launch>& launches = document.launches;
  if (launches.empty()) {
    const std::string failure = document.head.value(Json::json_pointer("/error/message"), "");
    throw std::invalid_argument("has no launches" + (failure.empty() ? "" : "; its run failed: " + failure));
  }
  if (choice.launch && *choice.launch >= launches.size()) {
    throw std::invalid_argument(fmt::format("has no launch {}: it has {}, counted from 0", *choice.launch,
                                            report::counted(launches.size(), "launch")));
  }
  if (choice.launch) return {&launches[*choice.launch]};

  std::vector<const report::Launch*> chosen;
  for (const report::Launch& launch : launches) {
    if (!choice.kernel || report::names_kernel(*choice.kernel, launch.kernel)) chosen.push_back(&launch);
  }
  if (chosen.empty()) {
    throw std::invalid_argument(
        fmt::format("has no launch of '{}'; its kernels are {}", choice.kernel.value_or(""), kernel_names(launches)));
  }
  return chosen;
}

void read(Side& side, const std::string& text, const Choice& choice) {
  if (text.starts_with('<')) throw std::invalid_argument("is a page; give the report that --json wrote");
  const report::Report report = report::Report::from_line(text);
  side.head = report.document().head;
  std::map<std::string_view, size_t> places;
  std::map<std::pair<std::string, int>, Intervals> by_process;  // Each has a clock of its own.
  for (const report::Launch* launch : chosen_launches(report.document(), choice)) {
    const Json fields = launch->fields();
    const auto [place, is_new] = places.try_emplace(launch->kernel, side.kernels.size());
    if (is_new) side.kernels.push_back({.kernel = launch->kernel});
    side.kernels[place->second].add(fields);
    side.all.add(fields);
    side.finished = side.finished && fields.at("finished");
    const uint64_t start = fields.value("start_cycle", uint64_t{0});
    by_process[{fields.value("program", ""), fields.value("process", 0)}].emplace_back(start, start + launch->cycles);
  }
  for (const auto& [process, intervals] : by_process) side.busy_cycles += length_of_union(intervals);
}

}  // namespace

void Totals::add(const Json& launch) {
  const auto weight = [](const Json& fields) {
    return std::pair(fields.value("cycles", uint64_t{0}), fields.at("warp_instructions").get<uint64_t>());
  };
  if (launches++ == 0 || weight(launch) > weight(heaviest)) heaviest = launch;
  warp_instructions += count_of(launch, "warp_instructions");
  thread_instructions += count_of(launch, "thread_instructions");
  if (!launch.contains("cycles")) return;

  ++timed_launches;
  timed_instructions += count_of(launch, "warp_instructions");
  cycles += count_of(launch, "cycles");
  launch_cycles += count_of(launch, "launch_cycles");
  nanoseconds += launch.at("nanoseconds").get<double>();
  if (cycles != 0 && nanoseconds <= 0) throw std::invalid_argument("is damaged: a launch has cycles, but took no time");
  occupancy_cycles += launch.at("occupancy").at("achieved_pct").get<double>() * launch.at("cycles").get<double>();
  stalls += report::stalls_from(launch.at("stalls"));
  const Json& counters = launch.at("counters");
  for (const stats::Counter* counter : stats::Counter::all())
    counts[*counter] += counters.value(counter->name, uint64_t{0});
}

Side::Side(const Choice& choice) : path(choice.path) {
  const std::string text = config::read_text_file(path);
  config::at_place(path, [&] {
    try {
      read(*this, text, choice);
    } catch (const Json::exception& error) {
      throw std::invalid_argument(fmt::format("not a warpsim report: {}", error.what()));
    }
  });
}

}  // namespace warpsim::diff
