// A hardware parameter, declared once at namespace scope. Parsing, range errors and `warpsim config` derive from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::config {

// `bytes` may be written with a suffix, as in "50 MiB".
enum class Unit : uint8_t {
  count,
  cycles,
  bytes,
  bytes_per_cycle,
  megahertz,
  nanoseconds,
  gigabytes_per_second,
  ratio
};

struct Range {
  double least = 0;
  double most = 0;
};

class Parameter {
 public:
  enum class Kind : uint8_t { integer, real, flag, choice, list };

  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;

  // Every parameter in the program, in the order of their `id`s.
  static const std::vector<const Parameter*>& all();

  size_t id;
  Kind kind;
  std::string_view key;  // Such as "l1.size".
  std::string_view meaning;
  Unit unit = Unit::count;
  Range range;
  std::function<std::vector<std::string>()> choices;
  // Only a policy's own keys have one. The rest take their values from the presets.
  std::optional<double> fallback;

 protected:
  Parameter(Kind parameter_kind, std::string_view parameter_key, std::string_view parameter_meaning,
            Unit in = Unit::count, Range within = {}, std::optional<double> otherwise = {});
  ~Parameter() = default;
};

struct Integer : Parameter {
  Integer(std::string_view name, Unit in, Range within, std::string_view text, std::optional<double> otherwise = {});
};

struct Real : Parameter {
  Real(std::string_view name, Unit in, Range within, std::string_view text, std::optional<double> otherwise = {});
};

struct Flag : Parameter {
  Flag(std::string_view name, std::string_view text, std::optional<bool> otherwise = {});
};

// One of several names, such as a policy's.
struct Choice : Parameter {
  Choice(std::string_view name, std::function<std::vector<std::string>()> among, std::string_view text);
};

// One or more integers, each within the range.
struct List : Parameter {
  List(std::string_view name, Unit in, Range within, std::string_view text);
};

}  // namespace warpsim::config
