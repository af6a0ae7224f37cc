#include "sim/sweep/axis.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/wording.h"

namespace warpsim::sweep {
namespace {

struct Range {
  double from = 0;
  double to = 0;
  std::string step;
  bool in_bytes = false;  // An end has a suffix, so the values get one.
};

// Nothing for other text with two dots in it, such as a path.
std::optional<Range> range_of(const std::string& item) {
  const size_t dots = item.find("..");
  if (dots == std::string::npos) return std::nullopt;
  const size_t colon = std::min(item.find(':', dots), item.size());
  const std::string first(config::trim(item.substr(0, dots)));
  const std::string last(config::trim(item.substr(dots + 2, colon - dots - 2)));
  const std::optional<double> from = config::parse_size(first);
  const std::optional<double> to = config::parse_size(last);
  if (!from || !to) return std::nullopt;
  return Range{*from, *to, colon == item.size() ? "" : std::string(config::trim(item.substr(colon + 1))),
               !config::parse_number(first) || !config::parse_number(last)};
}

std::string text_of(double value, bool in_bytes) {
  const std::optional<uint64_t> bytes = config::whole(value);
  if (!in_bytes || !bytes) return fmt::format("{:.14g}", value);
  std::string text = config::format_size(*bytes);
  std::erase(text, ' ');
  return text;
}

void add_values(const Range& range, std::vector<std::string>& values) {
  if (range.step.empty() && range.in_bytes)
    throw std::invalid_argument("a range of sizes needs a step, as in 16KiB..64KiB:16KiB or 16KiB..64KiB:x2");
  const bool multiplies = range.step.starts_with('x') || range.step.starts_with('*');
  const double step = range.step.empty() ? 1 : config::parse_size(range.step.substr(multiplies ? 1 : 0)).value_or(0);
  if (range.to < range.from || (multiplies ? step <= 1 || range.from <= 0 : step <= 0)) {
    throw std::invalid_argument("a range goes upwards, by a step or a factor, as in 1..4, 8..64:8 or 8..64:x2");
  }
  const double end = range.to + 1e-9 * std::min(step, range.to - range.from);  // 0.1 + 2 * 0.1 is a little over 0.3.
  double value = range.from;
  for (double steps = 1; value <= end && values.size() <= most_points; ++steps) {
    values.push_back(text_of(value, range.in_bytes));
    value = multiplies ? value * step : range.from + steps * step;
  }
}

}  // namespace

KeyKind kind_of(std::string_view key) {
  if (key == "gpu") return KeyKind::gpu;
  if (std::ranges::count(option_keys, key) != 0) return KeyKind::option;
  if (key.starts_with(definition_prefix)) return KeyKind::definition;
  return key.find('.') == std::string_view::npos ? KeyKind::placeholder : KeyKind::parameter;
}

Setting Setting::parse(const std::string& text, const std::string& place) {
  const size_t equals = text.find('=');
  std::string key(config::trim(std::string_view(text).substr(0, equals)));
  if (equals == std::string::npos || key.empty())
    throw std::invalid_argument(place + ": expected a key, = and what it is to be, as in l2.size=25MiB");
  if (key.starts_with("-D")) key.replace(0, 2, definition_prefix);
  return {place, key, std::string(config::trim(std::string_view(text).substr(equals + 1)))};
}

std::string Setting::placeholder() const {
  return "{" + key.substr(kind_of(key) == KeyKind::definition ? definition_prefix.size() : 0) + "}";
}

Axis Axis::of(const std::string& key, const std::vector<std::string>& items, const std::string& place) {
  Axis axis{place, key};
  config::at_place(place, [&] {
    if (items.empty() || std::ranges::count(items, "") != 0) throw std::invalid_argument("a value is missing");
    for (const std::string& item : items) {
      const std::optional<Range> range = range_of(item);
      range ? add_values(*range, axis.values) : axis.values.push_back(item);
    }
    if (axis.values.size() > most_points)
      throw std::invalid_argument("a sweep may have at most " + report::counted(most_points, "point"));
    std::set<std::string> seen;
    for (const std::string& value : axis.values) {
      if (!seen.insert(value).second) throw std::invalid_argument(fmt::format("the value {} comes twice", value));
    }
  });
  return axis;
}

Axis Axis::of(const Setting& list) {
  std::vector<std::string> items(1);
  bool in_brackets = false;
  for (const char letter : list.value) {
    in_brackets = letter == '[' || (in_brackets && letter != ']');
    if (letter == ',' && !in_brackets) {
      items.emplace_back();
    } else if (letter != '[' && letter != ']') {
      items.back() += letter;
    }
  }
  for (std::string& item : items) item = config::trim(std::string(item));
  return of(list.key, items, list.place);
}

}  // namespace warpsim::sweep
