// How `warpsim exec` and the processes under it talk: through the run's folder, which an environment variable names.
// The command leaves its settings there, and each process that uses the GPU appends to a log of its own.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/session/gpu.h"

namespace warpsim::session {

// Prepares the folder. Returns the environment variables that put a program on the simulated GPU.
std::map<std::string, std::string> open_session(const Settings& settings);
// Merges every log into `report`, in the order in which their processes first used the GPU.
void collect_session(const std::string& folder, report::Report& report);

// In a program: its GPU, whose reports are written at once, since the program may crash at any time.
// Throws std::invalid_argument outside `warpsim exec`.
std::unique_ptr<Gpu> join_session();

}  // namespace warpsim::session
