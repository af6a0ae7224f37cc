// A command's options and operands. Bad ones are a std::invalid_argument that names the option.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/output_file.h"

namespace warpsim::session {

struct Option {
  std::string_view name;   // As typed: "--gpu" or "-I".
  std::string_view value;  // What --help calls its value. Empty for a switch.
  std::string_view meaning;
  bool repeatable = false;
  const report::OutputFormat* output = nullptr;  // If its value is a file to write, which is checked before the run.
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct Arguments {
  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<uint64_t> integer(std::string_view name, uint64_t least, uint64_t most) const;

  // The name of the first of the group's options that was given, or empty.
  [[nodiscard]] std::string first_given(const OptionGroup& group) const;
  // The only operand. Throws if there are none, or several.
  [[nodiscard]] const std::string& file() const;

  std::map<std::string, std::vector<std::string>, std::less<>> values;  // By option. A switch has an empty one.
  std::vector<std::string> operands;                                    // The other words before any "--".
  std::vector<std::string> passed_on;                                   // Every word after the first "--", untouched.
};

}  // namespace warpsim::session
