// What a program was seen to depend on, besides what is in its point's key.
#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>

#include "sim/sweep/task.h"
#include "sim/sweep/watch.h"

namespace warpsim::sweep {

struct Footprint {
  // Whether the program would find all as it did. The sweep's `outputs` may come and go.
  [[nodiscard]] bool is_unchanged(const Paths& outputs) const;

  Stamps found;           // What was at each path: nothing, a file's stamp, or a digest of a folder's entries.
  Paths code;             // The programs and scripts among them,
  std::string variables;  // and a digest of the inherited variables that those name.
};

// By the clock that files are stamped with.
timespec file_time_now();

// Of a run that began at `start`, and has ended. Nothing if a file that it used has changed meanwhile.
std::optional<Footprint> footprint_of(const Job& job, const std::map<std::string, Use>& uses, const timespec& start);

}  // namespace warpsim::sweep
