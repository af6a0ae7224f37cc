// What a run's options say about the simulated GPU. They are read again in each process that holds one.
#pragma once

#include <string>

#include "isa/binary/fat_binary.h"
#include "sim/config/config.h"
#include "sim/gpu/device.h"
#include "sim/session/arguments.h"

namespace warpsim::session {

Option code_option();
isa::CodeChoice read_code_option(const Arguments& arguments);
// --functional, --cold-caches, --threads, --code and the limits.
OptionGroup simulation_options();

struct Settings {
  // Throws std::invalid_argument.
  Settings(config::Config chosen, Arguments given, std::string scratch);

  config::Config config;
  Arguments arguments;  // Paths in them are relative to the command's folder, which a program under `exec` may leave.
  std::string folder;   // Private to the run, and shared by all its processes.
  gpu::Options device;
  isa::CodeChoice code;
  bool quiet;  // No text report and no progress line.
};

}  // namespace warpsim::session
