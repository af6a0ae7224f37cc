#include "sim/cli/command_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::cli {
namespace {

namespace po = boost::program_options;

std::vector<Option> flatten(const std::vector<OptionGroup>& groups) {
  std::vector<Option> options;
  for (const OptionGroup& group : groups) options.insert(options.end(), group.options.begin(), group.options.end());
  return options;
}

// Boost knows no long option with one dash, so gdb's -ex gets a second.
std::vector<po::option> tokenize(std::vector<std::string> words, const std::vector<Option>& options) {
  if (std::ranges::count(options, "--ex", &Option::name) != 0) std::ranges::replace(words, "-ex", "--ex");
  po::options_description known;
  std::vector<std::string> names;
  for (const Option& option : options) {
    names.emplace_back(option.name);
    const std::string name = option.name.starts_with("--") ? names.back().substr(2) : "," + names.back().substr(1);
    known.add_options()(name.c_str(), new po::untyped_value(option.value.empty()));
  }
  try {
    // No abbreviations: a script that used one would break when an option is added.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name();
    throw std::invalid_argument(
        fmt::format("unknown option {}{}", word, config::did_you_mean(word.substr(0, word.find('=')), names)));
  } catch (const po::error& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

Arguments parse_command_line(const std::vector<std::string>& words, const std::vector<OptionGroup>& groups) {
  Arguments arguments;
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) arguments.passed_on.assign(dashes + 1, words.end());

  const std::vector<Option> options = flatten(groups);
  for (const po::option& word : tokenize({words.begin(), dashes}, options)) {
    const std::string value = word.value.empty() ? "" : word.value.front();
    if (word.string_key.empty()) {
      arguments.operands.push_back(value);
      continue;
    }
    const std::string name = word.string_key.starts_with('-') ? word.string_key : "--" + word.string_key;
    const Option& option = *std::ranges::find(options, name, &Option::name);
    const bool took_an_option =
        word.original_tokens.size() > 1 && std::ranges::count(options, value, &Option::name) != 0;
    if (!option.value.empty() && (value.empty() || took_an_option)) {
      throw std::invalid_argument(fmt::format("{0} needs a value: {0} {1}", name, option.value));
    }
    if (arguments.has(name) && !option.repeatable && !option.value.empty())
      throw std::invalid_argument(name + " is given twice");
    arguments.values[name].push_back(value);
  }
  return arguments;
}

}  // namespace warpsim::cli
