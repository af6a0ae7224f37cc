// `warpsim exec`: runs an unmodified program with our runtime in place of NVIDIA's.
#include "sim/cli/exec_command.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/process.h"
#include "sim/cli/temporary_folder.h"
#include "sim/cuda/session/session.h"

namespace warpsim::cli {
namespace {

int run(const Arguments& arguments) {
  if (arguments.passed_on().empty() || !arguments.operands().empty()) {
    throw std::invalid_argument("exec: the program and its arguments go after `--`, as in: warpsim exec -- ./program");
  }
  return execute_program(Simulation(arguments), arguments.passed_on(), stderr);
}

}  // namespace

int execute_program(const Simulation& simulation, const std::vector<std::string>& argv, std::FILE* report_stream) {
  report::Report report(simulation.config);
  ProcessEnd end;
  try {
    const TemporaryFolder folder;
    const cuda::Settings settings{simulation.config, simulation.device, simulation.code, simulation.quiet};
    end = run_process({argv, cuda::open_session(folder.path(), settings)});
    cuda::collect_session(folder.path(), report);
  } catch (const std::exception& error) {
    report.fail(error);
  }
  if (end.signal != 0) report.note(fmt::format("{} was ended by a signal: {}.", argv.front(), strsignal(end.signal)));
  const int status = simulation.conclude(report, report_stream);
  return status != 0 ? status : end.status;
}

Command exec_command() {
  return {.name = "exec",
          .summary = "Run an unmodified CUDA program, and its children, on the simulated GPU",
          .usage = {"[options] -- PROGRAM [ARGUMENT...]"},
          .examples = {"-- ./program input.txt", "--functional --json report.json -- ctest -j8"},
          .options = {gpu_options(), simulation_options(), report_options()},
          .run = run,
          .passes_words_on = true};
}

}  // namespace warpsim::cli
