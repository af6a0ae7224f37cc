// `warpsim debug`: compiles what it is given once, and hands the debugger a way to run it again and again.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/workload.h"
#include "sim/config/input.h"
#include "sim/debug/console/console.h"

namespace warpsim::cli {
namespace {

OptionGroup debugger_options() {
  return {"The debugger",
          {{"-x", "FILE", "Carry out the commands in a file", true},
           {"--ex", "COMMAND", "Carry out a command, after any files; also -ex", true},
           {"--batch", "", "Then leave, with no prompt"},
           {"--input", "FILE", "The program's standard input, which every replay reads again"}}};
}

bool is_regular(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), R_OK) == 0;
}

// Our own standard input is for commands, unless there is to be no prompt.
std::string program_input(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.text("--input");
  if (given && !is_regular(*given))
    throw std::invalid_argument(fmt::format("--input {}: it must be a file that can be read again and again", *given));
  return given.value_or(arguments.has("--batch") && is_regular("/dev/stdin") ? "/dev/stdin" : "/dev/null");
}

int run(const Arguments& arguments) {
  const debug::ConsoleOptions options{arguments.all("-x"), arguments.all("--ex"), arguments.has("--batch")};
  for (const std::string& script : options.scripts) config::read_text_file(script);
  const Simulation checked(arguments);
  const std::string input = program_input(arguments);
  std::vector<std::string> inputs = options.scripts;
  if (arguments.has("--input")) inputs.push_back(input);
  checked.check_outputs(inputs);
  Workload workload(checked);

  const auto simulate = [&](const std::string& socket) {
    Arguments with_engine = arguments;
    with_engine.values[std::string(debug::socket_option)] = {socket};
    const Simulation simulation(with_engine);
    report::Report report(simulation.settings.config);
    const int program_status = workload.run(simulation, report);
    const int status = simulation.conclude(report, stdout);
    return status != 0 ? status : program_status;
  };
  return debug::run_console({simulate, input}, options);
}

}  // namespace

Command debug_command() {
  std::vector<OptionGroup> options = workload_options();
  options.insert(options.begin(), debugger_options());
  return {.name = "debug",
          .summary = "Step through a kernel, forwards and backwards, with gdb's commands",
          .usage = {"FILE [the options of run]", "[options] -- PROGRAM [ARGUMENT...]"},
          .examples = {"examples/reduction.toml",
                       "examples/reduction.toml --batch -ex 'break 8 thread 33' -ex run -ex 'info warps'",
                       "--check -x commands.txt -- ./program input.txt"},
          .options = std::move(options),
          .run = run,
          .passes_words_on = true};
}

}  // namespace warpsim::cli
