// Chooses the command, or prints help.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/help.h"
#include "sim/config/input.h"
#include "sim/report/report.h"

namespace warpsim::cli {
namespace {

const Command& find_command(const std::vector<Command>& commands, const std::string& word) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == word) return command;
    names.emplace_back(command.name);
  }
  std::string hint = config::did_you_mean(word, names);
  if (word.starts_with('-')) hint = "; options go after the command, and `warpsim --help` lists the commands";
  if (hint.empty() && word.find('.') != std::string::npos) hint = fmt::format("; did you mean `warpsim run {}`?", word);
  if (hint.empty()) hint = "; see `warpsim --help`";
  throw std::invalid_argument(fmt::format("unknown command '{}'{}", word, hint));
}

}  // namespace

int dispatch(std::vector<std::string> words) {
  const std::vector commands{run_command(),    exec_command(),   debug_command(),     sweep_command(),   diff_command(),
                             config_command(), disasm_command(), occupancy_command(), examples_command()};
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words.empty()) {
    fmt::print(stderr, "{}", overview(commands));
    return 2;
  }
  const std::string first = words.front();
  words.erase(words.begin());

  if (first == "--version") {
    fmt::print("warpsim {}\n", report::version());
  } else if (first == "--man") {
    fmt::print("{}", man_page(commands));
  } else if (first == "--complete") {
    for (const std::string& word : completions(commands, words)) fmt::print("{}\n", word);
  } else if (first == "help" || asks_for_help(first)) {
    fmt::print("{}", words.empty() ? overview(commands) : help(find_command(commands, words.front())));
  } else if (const Command& command = find_command(commands, first);
             std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    fmt::print("{}", help(command));
  } else {
    const Arguments arguments = parse_command_line(words, command.options);
    if (!command.passes_words_on && !arguments.passed_on.empty()) {
      throw std::invalid_argument(fmt::format("{} takes nothing after --", command.name));
    }
    return command.run(arguments);
  }
  return 0;
}

}  // namespace warpsim::cli
