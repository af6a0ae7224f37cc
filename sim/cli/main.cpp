// Chooses the command, prints help, and turns errors into exit statuses.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/config/input.h"
#include "sim/report/report.h"

namespace warpsim::cli {
namespace {

constexpr int failure_status = 1;
constexpr int bad_input_status = 2;

void print_overview(std::FILE* out, const std::vector<Command>& commands) {
  fmt::print(
      out,
      "warpsim runs GPU kernels on a simulated GPU, and says what they computed, how many cycles they took, and why.\n"
      "\nUsage: warpsim COMMAND [options]\n\nCommands:\n");
  for (const Command& command : commands) fmt::print(out, "  {:<10} {}\n", command.name, command.summary);
  fmt::print(out, "\nExamples:\n");
  for (const Command& command : commands) fmt::print(out, "  warpsim {} {}\n", command.name, command.examples.front());
  fmt::print(out,
             "\n`warpsim COMMAND --help` lists its options, and `warpsim --version` gives the version.\n"
             "Exit status: 0 for success, 1 if a kernel faults or a check fails, 2 for bad input.\n");
}

void print_help(const Command& command) {
  fmt::print("{}.\n\nUsage:\n", command.summary);
  for (const std::string_view usage : command.usage) fmt::print("  warpsim {} {}\n", command.name, usage);
  fmt::print("{}\nExamples:\n", describe(command.options));
  for (const std::string_view example : command.examples) fmt::print("  warpsim {} {}\n", command.name, example);
}

const Command& find_command(const std::vector<Command>& commands, const std::string& word) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == word) return command;
    names.emplace_back(command.name);
  }
  std::string hint = config::did_you_mean(word, names);
  if (hint.empty())
    hint = word.find('.') == std::string::npos ? "; see `warpsim --help`"
                                               : fmt::format("; did you mean `warpsim run {}`?", word);
  throw std::invalid_argument(fmt::format("unknown command '{}'{}", word, hint));
}

int dispatch(std::vector<std::string> words) {
  const std::vector commands{run_command(),  exec_command(),   debug_command(),  sweep_command(),
                             diff_command(), config_command(), disasm_command(), occupancy_command()};
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words.empty()) {
    print_overview(stderr, commands);
    return bad_input_status;
  }
  const std::string first = words.front();
  words.erase(words.begin());

  if (first == "--version") {
    fmt::print("warpsim {}\n", report::version());
  } else if (first == "help" || asks_for_help(first)) {
    words.empty() ? print_overview(stdout, commands) : print_help(find_command(commands, words.front()));
  } else if (const Command& command = find_command(commands, first);
             std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    print_help(command);
  } else {
    const Arguments arguments = parse_command_line(words, command.options);
    if (!command.passes_words_on && !arguments.passed_on.empty()) {
      throw std::invalid_argument(fmt::format("{} takes nothing after --", command.name));
    }
    return command.run(arguments);
  }
  return 0;
}

}  // namespace
}  // namespace warpsim::cli

int main(int argc, char** argv) {
  try {
    const int status = warpsim::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
    const bool bad_input = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    return bad_input ? warpsim::cli::bad_input_status : warpsim::cli::failure_status;
  }
}
