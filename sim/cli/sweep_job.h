// Makes a sweep's workloads ready to run: reads their words as `warpsim run` would, and finds what they depend on.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/cli/command_line.h"
#include "sim/sweep/design.h"
#include "sim/sweep/task.h"

namespace warpsim::cli {

// The options alone, as words that parse_command_line reads back.
sweep::Words words_of_options(const Arguments& arguments);

class JobMaker {
 public:
  // Builds go in the sweep's `folder`. Nothing among its `outputs` is taken for an input.
  JobMaker(std::string folder, sweep::Paths outputs);

  // The same one for variants that differ only in their GPU. Throws std::invalid_argument.
  std::shared_ptr<const sweep::Job> job_for(const sweep::Workload& workload, const sweep::Variant& variant);

  // Of all the jobs so far.
  [[nodiscard]] const sweep::Paths& inputs() const { return inputs_; }

 private:
  class Draft;

  std::string folder_;
  sweep::Paths outputs_;
  sweep::Paths inputs_;
  sweep::Fingerprints fingerprints_;
  std::string tools_;
  std::map<std::string, sweep::Paths> programs_;
  std::map<std::string, std::shared_ptr<const sweep::Job>> jobs_;
};

}  // namespace warpsim::cli
