// A command's options and operands. Bad ones are a std::invalid_argument that names the option.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::cli {

struct Option {
  std::string_view name;   // As typed: "--gpu" or "-I".
  std::string_view value;  // What --help calls its value. Empty for a switch.
  std::string_view meaning;
  bool repeatable = false;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

class Arguments {
 public:
  Arguments(const std::vector<std::string>& words, const std::vector<OptionGroup>& groups);

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<uint64_t> integer(std::string_view name, uint64_t least, uint64_t most) const;

  // The name of the first of the group's options that was given, or empty.
  [[nodiscard]] std::string first_given(const OptionGroup& group) const;

  // The words before any "--" that are not options.
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  // The only operand. Throws if there are none, or several.
  [[nodiscard]] const std::string& file() const;
  // Every word after the first "--", untouched.
  [[nodiscard]] const std::vector<std::string>& passed_on() const { return passed_on_; }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> passed_on_;
};

// The options with their meanings, for --help.
std::string describe(const std::vector<OptionGroup>& groups);

}  // namespace warpsim::cli
