// How `warpsim exec` and the processes under it talk: through a folder that an environment variable names.
// The command leaves its settings there, and each process that uses the GPU appends to a log of its own.
#pragma once

#include <cstddef>
#include <exception>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "isa/binary/fat_binary.h"
#include "sim/config/config.h"
#include "sim/gpu/device.h"
#include "sim/report/report.h"

namespace warpsim::cuda {

struct Settings {
  config::Config config;
  gpu::Options device;
  isa::CodeChoice code = isa::CodeChoice::automatic;
  bool quiet = false;
};

// Prepares `folder`. Returns the environment variables that put a program on the simulated GPU.
std::map<std::string, std::string> open_session(const std::string& folder, const Settings& settings);
// Merges every log into `report`, in the order in which their processes first used the GPU.
void collect_session(const std::string& folder, report::Report& report);

// Throws std::invalid_argument outside `warpsim exec`.
std::string session_folder();
Settings read_settings(const std::string& folder);

// Everything is written at once, since the program may crash at any time.
class Log {
 public:
  explicit Log(const std::string& folder);

  // Writes those of the device's launches that are new, up to the first that has not finished.
  void add(const std::vector<stats::LaunchRecord>& launches);
  // Likewise, finished or not.
  void add_all(const std::vector<stats::LaunchRecord>& launches) { add_up_to(launches, launches.size()); }
  void note(const std::string& text);
  void fail(const std::exception& error);

 private:
  void add_up_to(const std::vector<stats::LaunchRecord>& launches, size_t end);
  void append(const report::Report& part) const;

  std::string folder_;
  std::string path_;
  size_t launches_written_ = 0;
  std::set<std::string> notes_;
};

}  // namespace warpsim::cuda
