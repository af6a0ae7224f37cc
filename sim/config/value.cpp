#include "sim/config/value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/config/input.h"

namespace warpsim::config {
namespace {

using Kind = Parameter::Kind;

std::string_view unit_suffix(Unit unit) {
  switch (unit) {
    case Unit::cycles:
      return " cycles";
    case Unit::bytes_per_cycle:
      return " bytes a cycle";
    case Unit::megahertz:
      return " MHz";
    case Unit::nanoseconds:
      return " ns";
    case Unit::gigabytes_per_second:
      return " GB/s";
    default:
      return "";
  }
}

// The number may have its unit after it, as in "1980 MHz".
std::optional<double> number_in_range(const Parameter& parameter, std::string_view text) {
  const std::string unit = lower_case(trim(unit_suffix(parameter.unit)));
  if (lower_case(text).ends_with(unit)) text = trim(text.substr(0, text.size() - unit.size()));
  const std::optional<double> number = parameter.unit == Unit::bytes ? parse_size(text) : parse_number(text);
  if (!number || *number < parameter.range.least || *number > parameter.range.most) return std::nullopt;
  return number;
}

std::optional<Value> list_in_range(const Parameter& parameter, std::string_view text) {
  std::vector<uint64_t> items;
  for (const std::string& part : split(text, ',')) {
    const std::optional<uint64_t> item = whole(number_in_range(parameter, part));
    if (!item) return std::nullopt;
    items.push_back(*item);
  }
  return items;
}

std::string integer_to_toml(const Parameter& parameter, uint64_t value) {
  const bool with_suffix = parameter.unit == Unit::bytes && value != 0 && value % 1024 == 0;
  return with_suffix ? fmt::format("\"{}\"", format_size(value)) : std::to_string(value);
}

std::string range_text(const Parameter& parameter) {
  const auto bound = [&](double value) {
    return parameter.unit == Unit::bytes ? format_size(static_cast<uint64_t>(value)) : fmt::to_string(value);
  };
  return fmt::format("from {} to {}{}", bound(parameter.range.least), bound(parameter.range.most),
                     unit_suffix(parameter.unit));
}

}  // namespace

std::optional<Value> parse_value(const Parameter& parameter, std::string_view text) {
  switch (parameter.kind) {
    case Kind::integer:
      return whole(number_in_range(parameter, text));
    case Kind::real:
      return number_in_range(parameter, text);
    case Kind::list:
      return list_in_range(parameter, text);
    case Kind::flag:
      if (const std::string word = lower_case(text); word == "true" || word == "false") return word == "true";
      break;
    case Kind::choice:
      for (const std::string& choice : parameter.choices()) {
        if (lower_case(choice) == lower_case(text)) return choice;
      }
      break;
  }
  return std::nullopt;
}

std::string to_toml(const Parameter& parameter, const Value& value) {
  switch (parameter.kind) {
    case Kind::integer:
      return integer_to_toml(parameter, std::get<uint64_t>(value));
    case Kind::real:
      return fmt::to_string(std::get<double>(value));
    case Kind::flag:
      return fmt::to_string(std::get<bool>(value));
    case Kind::choice:
      return fmt::format("\"{}\"", std::get<std::string>(value));
    case Kind::list:
      break;
  }
  std::vector<std::string> items;
  for (const uint64_t item : std::get<std::vector<uint64_t>>(value)) items.push_back(integer_to_toml(parameter, item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string allowed_values(const Parameter& parameter) {
  switch (parameter.kind) {
    case Kind::integer:
      return (parameter.unit == Unit::bytes ? "a size " : "an integer ") + range_text(parameter);
    case Kind::real:
      return "a number " + range_text(parameter);
    case Kind::list:
      return "a list, each " + range_text(parameter);
    case Kind::flag:
      return "true or false";
    case Kind::choice:
      break;
  }
  std::vector<std::string> choices = parameter.choices();
  std::ranges::sort(choices);
  return fmt::format("one of {}", fmt::join(choices, ", "));
}

}  // namespace warpsim::config
