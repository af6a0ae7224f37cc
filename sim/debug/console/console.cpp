#include "sim/debug/console/console.h"

#include <editline/readline.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/console/commands.h"
#include "sim/debug/console/signals.h"

namespace warpsim::debug {
namespace {

constexpr int bad_input_status = 2;

char** complete(const char* part, int start, int /*end*/) {
  static std::vector<std::string> words;
  words = completions(std::string_view(rl_line_buffer, start), part);
  rl_attempted_completion_over = words.empty() && std::string_view(rl_line_buffer).starts_with("so") ? 0 : 1;
  return rl_completion_matches(part, [](const char* /*part*/, int index) {
    return static_cast<size_t>(index) < words.size() ? strdup(words[index].c_str()) : nullptr;
  });
}

// Nothing at the end of the input. Ctrl-C drops what has been typed.
std::optional<std::string> typed_line() {
  rl_attempted_completion_function = complete;
  for (;;) {
    std::fflush(stdout);
    const std::unique_ptr<char, void (*)(void*)> line(readline(std::string(prompt).c_str()), std::free);
    if (line == nullptr) fmt::print("\n");
    if (take_interrupt()) continue;
    if (line == nullptr) return std::nullopt;
    if (*line != '\0') add_history(line.get());
    return line.get();
  }
}

std::optional<std::string> piped_line() {
  std::fflush(stdout);
  std::string line;
  const bool read = static_cast<bool>(std::getline(std::cin, line));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  return !take_interrupt() && read ? std::optional(line) : std::nullopt;
}

// Says whether it went well.
template <class Action>
bool attempt(const Action& action) try {
  action();
  return true;
} catch (const std::invalid_argument& error) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", error.what());
  return false;
}

// Says whether every command that was not typed went well.
bool converse(Interpreter& interpreter, const ConsoleOptions& options) {
  Navigator& navigator = interpreter.navigator;
  const bool scripts_ran = attempt([&] {
    for (const std::string& path : options.scripts) interpreter.source(path);
    for (const std::string& command : options.commands) {
      if (!interpreter.quitting) interpreter.echo_and_execute(command);
    }
  });
  const bool terminal = isatty(STDIN_FILENO) != 0;
  bool well = scripts_ran;
  while (!options.batch && !interpreter.quitting) {
    const std::optional<std::string> line = terminal ? typed_line() : piped_line();
    if (!line) break;
    navigator.interrupted = false;
    const std::string command = config::trim(*line).empty() ? interpreter.repeated : *line;
    well &= attempt([&] { terminal ? interpreter.execute(command) : interpreter.echo_and_execute(command); });
  }
  return well || (terminal && !options.batch);
}

}  // namespace

int run_console(const Target& target, const ConsoleOptions& options) try {
  catch_signals();
  Navigator navigator(target);
  if (!navigator.start()) {
    if (navigator.status() != bad_input_status) fmt::print(stderr, "warpsim: the run ended before any kernel began\n");
    return navigator.status();
  }
  if (!options.batch && isatty(STDIN_FILENO) != 0)
    fmt::print("Stopped at the first instruction. `help` lists the commands.\n");
  Interpreter interpreter(navigator);
  return converse(interpreter, options) ? navigator.status() : bad_input_status;
} catch (const Terminated& terminated) {
  return 128 + terminated.signal;
}

}  // namespace warpsim::debug
