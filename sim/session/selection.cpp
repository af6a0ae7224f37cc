#include "sim/session/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/kernel_name.h"

namespace warpsim::session {
namespace {

std::pair<uint64_t, uint64_t> parse_range(const std::string& text) {
  const std::vector<std::string> ends = config::split(text, '-');
  if (ends.size() > 2) throw std::invalid_argument(fmt::format("'{}' is not a number or a range like 10-19", text));
  const uint64_t first = config::parse_integer(ends.front(), 0, UINT32_MAX);
  return {first, ends.back().empty() ? UINT64_MAX : config::parse_integer(ends.back(), first, UINT32_MAX)};
}

}  // namespace

Selection::Selection(const Arguments& arguments, const std::string& option) {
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
  return std::ranges::any_of(ranges_, [&](auto range) { return range.first <= index && index <= range.second; }) ||
         std::ranges::any_of(names_, [&](const std::string& name) { return report::names_kernel(name, kernel); });
}

}  // namespace warpsim::session
