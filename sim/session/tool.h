// Tools watch a run: the checker, the debugger and the recorders. Each declares a `Feature` at namespace scope, and so
// gets its options in every command that simulates, and a place in every process that holds a simulated GPU.
#pragma once

#include <memory>
#include <vector>

#include "sim/gpu/device.h"
#include "sim/report/report.h"
#include "sim/session/settings.h"

namespace warpsim::session {

// Lives beside the device, which is in the command's own process or in a program under `exec`. What it adds to `part`
// is merged into the run's report. Anything else can go in a file in Settings::folder.
class Tool {
 public:
  virtual ~Tool() = default;

  // After each wait in which a launch ended, and after a failure. A program may crash at any time, so add what is new.
  virtual void flush(report::Report& /*part*/) {}
  // When the process has done with the device, unless it crashed.
  virtual void finish(report::Report& /*part*/) {}
};

struct Feature {
  struct Parts {
    OptionGroup options;  // Groups with the same title are joined.
    // In the command, before anything runs. Throws std::invalid_argument.
    void (*check)(const Settings&) = nullptr;
    // Beside a new device, which it may observe. Null if it is not wanted.
    std::unique_ptr<Tool> (*attach)(const Settings&, gpu::Device&) = nullptr;
    // In the command, once the report is whole, whether or not the run failed, and before the report is shown.
    void (*conclude)(const Settings&, report::Report&) = nullptr;
  };

  // Features are called in the order of their ranks.
  Feature(int rank, Parts parts);

  static std::vector<const Parts*> all();
};

}  // namespace warpsim::session
