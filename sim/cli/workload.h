// What a command simulates: a kernel, a launch file, a capture, a CUDA source file with a main, or the program after
// "--".
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "sim/cli/launch/plan.h"
#include "sim/cli/simulation.h"
#include "sim/cli/source/source.h"

namespace warpsim::cli {

// All the options of `run`.
std::vector<OptionGroup> workload_options();

// Whether the file is a .cu whose main is to be run.
bool is_whole_program(const Arguments& arguments);

class Workload {
 public:
  // Reads and compiles it. Throws std::invalid_argument.
  explicit Workload(const Simulation& simulation);

  // Once in each process. Failures go into the report. Returns the program's own exit status, or 0 if there is none.
  int run(const Simulation& simulation, report::Report& report);

 private:
  void compile_main(const Simulation& simulation);
  void read_kernels(const Simulation& simulation);

  std::vector<std::string> argv_;  // Of a program,
  std::optional<Plan> plan_;       // or else these.
  std::optional<SourceProgram> source_;
};

// Reads the options, runs the workload and shows the report on `out`. Returns the command's exit status.
int simulate(const Arguments& arguments, std::FILE* out);

}  // namespace warpsim::cli
