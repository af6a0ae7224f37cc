// What the commands that simulate share: their options, and how a run ends.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "sim/cli/command_line.h"
#include "sim/report/report.h"
#include "sim/report/requirement.h"
#include "sim/session/settings.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::cli {

// --gpu and --set.
OptionGroup gpu_options();
config::Config read_gpu_options(const Arguments& arguments);

// Those, and all that say how to simulate, what to watch and what to report.
std::vector<OptionGroup> simulation_options();

// These options, read and checked. The outputs are known to be writable, and the JSON gets the error if another option
// is bad.
struct Simulation {
  struct Output {
    std::string path;
    report::OutputFormat format;
  };

  explicit Simulation(const Arguments& arguments);

  // Throws if an output, or one of `more_outputs`, would overwrite another, one of `inputs` or a file that the command
  // line names.
  void check_outputs(std::vector<std::string> inputs, std::vector<Output> more_outputs = {}) const;

  // Tests the requirements, writes the outputs, prints the text report to `out` and any failure to stderr.
  // Returns the report's exit status.
  int conclude(report::Report& report, std::FILE* out) const;

  // `usual`, unless an output is going to standard output.
  [[nodiscard]] std::FILE* text_stream(std::FILE* usual) const;

  session::TemporaryFolder folder;
  std::vector<Output> outputs;
  session::Settings settings;
  std::vector<report::Requirement> requirements;
};

}  // namespace warpsim::cli
