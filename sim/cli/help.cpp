#include "sim/cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/config/config.h"
#include "sim/config/input.h"
#include "sim/config/presets.h"
#include "sim/report/report.h"

namespace warpsim::cli {
namespace {

constexpr std::string_view purpose =
    "runs GPU kernels on a simulated GPU, and says what they computed, how many cycles they took, and why";
constexpr std::string_view exit_statuses = "0 for success, 1 if a kernel faults or a check fails, 2 for bad input.";

std::string command_lines(const Command& command, const std::vector<std::string_view>& endings) {
  std::string text;
  for (const std::string_view ending : endings) text += fmt::format("  warpsim {} {}\n", command.name, ending);
  return text;
}

std::string form_of(const Option& option) {
  return fmt::format("{}{}{}{}", option.name, option.value.empty() ? "" : " ", option.value,
                     option.repeatable ? " ..." : "");
}

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : c == '`' ? "\\(ga" : std::string(1, c);
  }
  return "\\&" + escaped;
}

std::vector<std::string> values_of(const Option& option) {
  std::vector<std::string> values;
  if (option.name == "--gpu") {
    for (const auto& preset : config::presets()) values.emplace_back(preset.first);
  } else if (option.value.starts_with("KEY=")) {
    for (const config::Parameter* parameter : config::parameters_by_section())
      values.push_back(fmt::format("{}=", parameter->key));
  } else if (config::lower_case(option.value) == option.value) {
    values = config::split(option.value, '|');
  }
  return values;
}

std::vector<std::string> candidates(const Command& command, const std::string& previous, const std::string& word) {
  std::vector<std::string> names;
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (option.name == previous && !option.value.empty()) return values_of(option);
      if (word.starts_with('-')) names.emplace_back(option.name);
    }
  }
  return names;
}

}  // namespace

std::string overview(const std::vector<Command>& commands) {
  std::string text = fmt::format("warpsim {}.\n\nExamples:\n", purpose);
  for (const Command& command : commands) text += command_lines(command, {command.examples.front()});
  text += "\nUsage: warpsim COMMAND [options]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10} {}\n", command.name, command.summary);
  return text + fmt::format(
                    "\n`warpsim COMMAND --help` lists its options, and `warpsim --version` gives the version.\n"
                    "Exit status: {}\n",
                    exit_statuses);
}

std::string help(const Command& command) {
  std::string text = fmt::format("Examples:\n{}\n{}.\n\nUsage:\n{}", command_lines(command, command.examples),
                                 command.summary, command_lines(command, command.usage));
  for (const OptionGroup& group : command.options) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += fmt::format("  {:<26} {}\n", form_of(option), option.meaning);
  }
  return text;
}

std::string man_page(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      ".TH WARPSIM 1 \"\" \"warpsim {}\"\n.SH NAME\nwarpsim \\- cycle-level GPU simulator\n.SH SYNOPSIS\n"
      ".B warpsim\n.I COMMAND\n[options]\n.SH DESCRIPTION\nwarpsim {}.\n",
      report::version(), purpose);
  std::vector<std::string_view> described;
  for (const Command& command : commands) {
    text += fmt::format(".SH warpsim {}\n{}.\n.PP\n.nf\n{}.fi\n.PP\nFor example:\n.PP\n.nf\n{}.fi\n", command.name,
                        roff(command.summary), roff(command_lines(command, command.usage)),
                        roff(command_lines(command, command.examples)));
    for (const OptionGroup& group : command.options) {
      text += fmt::format(".SS {}\n", roff(group.title));
      std::string_view comma = "As above: ";
      for (const Option& option : group.options) {
        if (std::ranges::count(described, option.meaning) == 0) continue;
        text += roff(fmt::format("{}{}", std::exchange(comma, ", "), option.name));
      }
      if (comma == ", ") text += ".\n";
      for (const Option& option : group.options) {
        if (std::ranges::count(described, option.meaning) != 0) continue;
        text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(form_of(option)), roff(option.meaning));
        described.push_back(option.meaning);
      }
    }
  }
  return text + fmt::format(
                    ".SH EXIT STATUS\n{}\n.SH SEE ALSO\nThe manual and the examples, in share/warpsim under the folder "
                    "that warpsim is installed in, such as /usr.\n",
                    exit_statuses);
}

std::vector<std::string> completions(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  std::vector<std::string> found;
  if (words.empty() || std::find(words.begin(), words.end() - 1, "--") != words.end() - 1) return found;
  for (const Command& command : commands) {
    if (words.size() == 1) {
      found.emplace_back(command.name);
    } else if (command.name == words.front()) {
      found = candidates(command, words[words.size() - 2], words.back());
    }
  }
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

}  // namespace warpsim::cli
