// What a sweep is to do, whether the command line or a study file said it. docs/sweeps.md describes both.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/sweep/axis.h"

namespace warpsim::sweep {

using Words = std::vector<std::string>;

struct Workload {
  // Whether any of its words, paths or variables holds the text.
  [[nodiscard]] bool mentions(const std::string& text) const;

  std::string place;
  std::string name;
  Words words;         // What follows `warpsim run`; or, with no file among them, `warpsim exec`.
  Words overrides;     // More options, from the command line.
  std::string folder;  // Absolute. The words' paths, and those below, start here.
  std::string input;   // The file that is its standard input, if any.
  Words reads;         // Other files and folders that it reads.
  std::map<std::string, std::string> environment;
};

struct Configuration {
  std::string name;
  std::vector<Setting> settings;
};

struct Study {
  // Drops the other workloads. Throws std::invalid_argument, with no place, for an unknown name.
  void keep_only(const Words& names);
  // Each takes the place of any axis that has the same key.
  void fix(const Setting& setting);
  void add_axis(Axis axis);

  std::string title;
  std::string description;
  std::vector<Workload> workloads;
  std::vector<Setting> settings;              // For every point. A later one overrides an earlier one,
  std::vector<Configuration> configurations;  // these override those,
  std::vector<Axis> axes;                     // and these override all.
  std::vector<Setting> baseline;              // Its "configuration" and its value on each axis, where not the first.
  std::vector<Setting> plots;                 // Each value is a column of the totals.
  Words files;                                // Those that it was read from.
};

// The key, and the column, under which configurations are named.
inline constexpr std::string_view configuration_key = "configuration";

// Whether it is a TOML file, and not a launch file. Both throw std::invalid_argument with the file and line.
bool is_study_file(const std::string& path);
Study read_study_file(const std::string& path);

}  // namespace warpsim::sweep
