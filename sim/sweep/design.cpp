#include "sim/sweep/design.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/config/value.h"
#include "sim/report/wording.h"

namespace warpsim::sweep {
namespace {

[[noreturn]] void refuse(const Setting& setting, const std::string& message) {
  throw std::invalid_argument(fmt::format("{}: {}", setting.place, message));
}

[[noreturn]] void refuse_key(const Setting& setting) {
  Words keys(option_keys.begin(), option_keys.end());
  keys.emplace_back("gpu");
  for (const config::Parameter* parameter : config::Parameter::all()) keys.emplace_back(parameter->key);
  const std::string hint = config::did_you_mean(setting.key, keys);
  refuse(setting, fmt::format("unknown key '{}'{}", setting.key,
                              !hint.empty() ? hint
                                            : fmt::format("; `warpsim config` lists the parameters, define.{0} is a "
                                                          "macro, and no workload says {{{0}}}",
                                                          setting.key)));
}

void check(const Setting& setting, const Study& study) {
  if (setting.key == "code") refuse(setting, "a sweep holds one code route throughout; --code chooses it");
  const KeyKind kind = kind_of(setting.key);
  if (kind == KeyKind::placeholder) {
    const auto uses_it = [&](const Workload& workload) { return workload.mentions(setting.placeholder()); };
    if (std::ranges::none_of(study.workloads, uses_it)) refuse_key(setting);
  } else if (kind == KeyKind::parameter) {
    const auto parameter = std::ranges::find(config::Parameter::all(), setting.key, &config::Parameter::key);
    if (parameter == config::Parameter::all().end()) refuse_key(setting);
    std::string text = setting.value;
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '[' || letter == ']'; });
    if (config::parse_value(**parameter, text)) return;
    const bool like_a_range = text.find_first_of(":-") != std::string::npos || text.find("..") != std::string::npos;
    refuse(setting, fmt::format("{} must be {}, not '{}'{}", setting.key, config::allowed_values(**parameter), text,
                                like_a_range ? "; a range is written 1..4, 8..64:8 or 8..64:x2" : ""));
  }
}

void check(const Study& study) {
  for (const Setting& setting : study.settings) check(setting, study);
  for (const Configuration& configuration : study.configurations) {
    for (const Setting& setting : configuration.settings) check(setting, study);
  }
  auto points = static_cast<double>(study.workloads.size() * std::max<size_t>(study.configurations.size(), 1));
  for (const Axis& axis : study.axes) {
    points *= static_cast<double>(axis.values.size());
    if (points > most_points) break;
    for (const std::string& value : axis.values) check({axis.place, axis.key, value}, study);
  }
  if (points > most_points) {
    throw std::invalid_argument(fmt::format("a sweep may have at most {}, and this one has {:.0f} or more",
                                            report::counted(most_points, "point"), points));
  }
}

void lay_over(const std::vector<Setting>& settings, Variant& variant) {
  for (const Setting& setting : settings) {
    std::erase_if(variant.settings, [&](const Setting& earlier) { return earlier.key == setting.key; });
    variant.settings.push_back(setting);
  }
}

Variant variant_at(size_t number, const Design& design) {
  const std::vector<Axis>& dimensions = design.dimensions;
  Variant variant{std::vector<size_t>(dimensions.size())};
  for (size_t i = dimensions.size(); i-- > 0; number /= dimensions[i].values.size())
    variant.coordinates[i] = number % dimensions[i].values.size();

  lay_over(design.study.settings, variant);
  for (size_t i = 0; i < dimensions.size(); ++i) {
    const Axis& axis = dimensions[i];
    const size_t at = variant.coordinates[i];
    if (i == 0 && !design.study.configurations.empty()) {
      lay_over(design.study.configurations[at].settings, variant);
    } else {
      lay_over({{axis.place, axis.key, axis.values[at]}}, variant);
    }
  }
  return variant;
}

size_t find_baseline(const Design& design) {
  size_t variant = 0;
  for (const Setting& setting : design.study.baseline) {
    const auto axis = std::ranges::find(design.dimensions, setting.key, &Axis::key);
    if (axis == design.dimensions.end()) refuse(setting, fmt::format("the sweep varies no {}", setting.key));
    // 25MiB is 25 MiB.
    const auto value = std::ranges::find_if(axis->values, [&](const std::string& each) {
      return each == setting.value ||
             (config::parse_size(each) && config::parse_size(each) == config::parse_size(setting.value));
    });
    if (value == axis->values.end()) {
      refuse(setting, fmt::format("the baseline's {} must be one of {}, not '{}'", setting.key,
                                  fmt::join(axis->values, ", "), setting.value));
    }
    variant = design.moved(variant, axis - design.dimensions.begin(), value - axis->values.begin());
  }
  return variant;
}

}  // namespace

const Setting* Variant::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

std::string Variant::filled(std::string word) const {
  for (const Setting& setting : settings) {
    const std::string placeholder = setting.placeholder();
    for (size_t at = word.find(placeholder); at != std::string::npos;
         at = word.find(placeholder, at + setting.value.size())) {
      word.replace(at, placeholder.size(), setting.value);
    }
  }
  return word;
}

Design::Design(Study given) : study(std::move(given)), dimensions(study.axes) {
  check(study);
  if (!study.configurations.empty()) {
    Axis& names = *dimensions.insert(dimensions.begin(), {.key = std::string(configuration_key)});
    for (const Configuration& configuration : study.configurations) names.values.push_back(configuration.name);
  }
  size_t count = 1;
  for (const Axis& axis : dimensions) count *= axis.values.size();
  for (size_t number = 0; number < count; ++number) variants.push_back(variant_at(number, *this));
  baseline = find_baseline(*this);
}

size_t Design::moved(size_t variant, size_t dimension, size_t value) const {
  size_t number = 0;
  for (size_t i = 0; i < dimensions.size(); ++i)
    number = number * dimensions[i].values.size() + (i == dimension ? value : variants[variant].coordinates[i]);
  return number;
}

std::string Design::label(const Variant& variant, size_t without) const {
  Words parts;
  for (size_t i = 0; i < dimensions.size(); ++i) {
    const Axis& axis = dimensions[i];
    const std::string& value = axis.values[variant.coordinates[i]];
    if (i != without) parts.push_back(axis.key == configuration_key ? value : axis.key + "=" + value);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string Design::label(size_t point) const {
  return workload_of(point).name + (dimensions.empty() ? "" : ", " + label(variant_of(point)));
}

}  // namespace warpsim::sweep
