// What the commands that simulate share: their options, and how a run ends.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "isa/binary/fat_binary.h"
#include "sim/cli/arguments.h"
#include "sim/config/config.h"
#include "sim/gpu/device.h"
#include "sim/report/report.h"
#include "sim/report/requirement.h"

namespace warpsim::cli {

// --gpu and --set.
OptionGroup gpu_options();
config::Config read_gpu_options(const Arguments& arguments);

Option code_option();
isa::CodeChoice read_code_option(const Arguments& arguments);

// --functional, --cold-caches, --threads, --code and the limits.
OptionGroup simulation_options();
// --json, --require and --quiet.
OptionGroup report_options();

// The three groups above, read and checked. The JSON's path is known to be writable, and gets the error if another
// option is bad.
struct Simulation {
  explicit Simulation(const Arguments& arguments);

  // Tests the requirements, writes the JSON, prints the text report to `out` and any failure to stderr.
  // Returns the report's exit status.
  int conclude(report::Report& report, std::FILE* out) const;

  // `usual`, unless the JSON is going there.
  [[nodiscard]] std::FILE* text_stream(std::FILE* usual) const;

  config::Config config;
  gpu::Options device;  // With no on_progress.
  isa::CodeChoice code = isa::CodeChoice::automatic;
  std::optional<std::string> json;
  std::vector<report::Requirement> requirements;
  bool quiet = false;  // No text report and no progress line.
};

}  // namespace warpsim::cli
