#include "sim/session/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/document.h"
#include "sim/report/kernel_name.h"

namespace warpsim::session {
namespace {

// A process's launches stand together in the report.
bool some_process_has_launch(const std::vector<report::Launch>& launches, uint64_t index) {
  const auto process_of = [&](size_t at) { return launches[at].fields().value("process", 0); };
  for (size_t first = 0; first + index < launches.size(); ++first) {
    if (process_of(first) == process_of(first + index)) return true;
  }
  return false;
}

}  // namespace

Selection::Range Selection::parse_range(const std::string& text) {
  const std::vector<std::string> ends = config::split(text, '-');
  if (ends.size() > 2) throw std::invalid_argument(fmt::format("'{}' is not a number or a range like 10-19", text));
  const uint64_t first = config::parse_integer(ends.front(), 0, UINT32_MAX);
  return {text, first, ends.back().empty() ? UINT64_MAX : config::parse_integer(ends.back(), first, UINT32_MAX)};
}

Selection::Selection(const Arguments& arguments, const std::string& option) : option_(option) {
  for (const std::string& value : arguments.all(option)) {
    if (value.find_first_not_of("0123456789,- ") != std::string::npos) {
      names_.push_back(value);
      continue;
    }
    for (const std::string& part : config::split(value, ',')) {
      ranges_.push_back(config::at_place(option, [&] { return parse_range(part); }));
    }
  }
}

bool Selection::contains(uint64_t index, const std::string& kernel) const {
  return std::ranges::any_of(ranges_,
                             [&](const Range& range) { return range.first <= index && index <= range.last; }) ||
         std::ranges::any_of(names_, [&](const std::string& name) { return report::names_kernel(name, kernel); });
}

void Selection::tell_of_misses(report::Report& report, bool needs_one) const {
  if (empty() || !report.failure().empty()) return;
  const std::vector<report::Launch>& launches = report.document().launches;
  std::set<std::string> kernels;
  std::vector<std::string> short_names;
  for (const report::Launch& launch : launches) {
    if (kernels.insert(launch.kernel).second) short_names.push_back(report::short_name(launch.kernel));
  }

  std::vector<std::string> misses;
  for (const std::string& name : names_) {
    if (std::ranges::any_of(kernels, [&](const std::string& kernel) { return report::names_kernel(name, kernel); }))
      continue;
    misses.push_back(
        fmt::format("{} {}: no launch had that kernel{}", option_, name, config::did_you_mean(name, short_names)));
  }
  for (const Range& range : ranges_) {
    if (!some_process_has_launch(launches, range.first))
      misses.push_back(fmt::format("{} {}: no launch had that number, counted from 0", option_, range.text));
  }

  // A program that failed may not have got to the launch, and keeps its own exit status.
  if (needs_one && !report.document().program_failed && misses.size() == names_.size() + ranges_.size())
    return report.fail(std::invalid_argument(fmt::format("{}", fmt::join(misses, "\n"))));
  for (const std::string& miss : misses) report.note(miss.ends_with('?') ? miss : miss + ".");
}

}  // namespace warpsim::session
