// `warpsim exec`: runs an unmodified program with our runtime in place of NVIDIA's.
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/workload.h"

namespace warpsim::cli {
namespace {

int run(const Arguments& arguments) {
  if (arguments.passed_on.empty() || !arguments.operands.empty()) {
    throw std::invalid_argument("exec: the program and its arguments go after `--`, as in: warpsim exec -- ./program");
  }
  return simulate(arguments, stderr);
}

}  // namespace

Command exec_command() {
  return {.name = "exec",
          .summary = "Run an unmodified CUDA or OpenCL program, and its children, on the simulated GPU",
          .usage = {"[options] -- PROGRAM [ARGUMENT...]"},
          .examples = {"-- ./program input.txt", "--functional --json report.json -- ctest -j8"},
          .options = simulation_options(),
          .run = run,
          .passes_words_on = true};
}

}  // namespace warpsim::cli
