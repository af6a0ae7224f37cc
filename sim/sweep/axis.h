// What a sweep can set, and the values that it takes one thing through.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::sweep {

// Workloads times configurations times the values of every axis.
inline constexpr size_t most_points = 100'000;

enum class KeyKind : unsigned char {
  parameter,    // "l2.size"
  gpu,          // A preset or a file.
  option,       // One of option_keys: the option of `warpsim run` with that name.
  definition,   // "define.TILE"
  placeholder,  // Any other name. It does nothing but stand for its value where a workload says {name}.
};

inline constexpr std::array<std::string_view, 6> option_keys{"block",  "grid",   "local",
                                                             "global", "shared", "max-registers"};
inline constexpr std::string_view definition_prefix = "define.";

KeyKind kind_of(std::string_view key);

// A `place` is what a message about it starts with: an option, or a file and line.
struct Setting {
  // "key=value". Throws std::invalid_argument.
  static Setting parse(const std::string& text, const std::string& place);
  // What stands for its value in a workload's words: "{TILE}" for define.TILE.
  [[nodiscard]] std::string placeholder() const;

  std::string place;
  std::string key;
  std::string value;
};

struct Axis {
  // Each item is a value, or a range: FROM..TO, FROM..TO:STEP or FROM..TO:xFACTOR. Throws std::invalid_argument.
  static Axis of(const std::string& key, const std::vector<std::string>& items, const std::string& place);
  // Commas separate the value's items, except within square brackets.
  static Axis of(const Setting& list);

  std::string place;
  std::string key;
  std::vector<std::string> values;  // At least one, and all different.
};

}  // namespace warpsim::sweep
