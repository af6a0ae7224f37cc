// Names for what each process leaves in the run's folder.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <string>

namespace warpsim::session {

// No other process has it, and such names sort in the order in which they were made.
inline std::string new_process_name() {
  return fmt::format("{:020}-{}", std::chrono::steady_clock::now().time_since_epoch().count(), getpid());
}

}  // namespace warpsim::session
