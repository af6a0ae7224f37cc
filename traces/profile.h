// A launch in the detail that the page shows. docs/traces.md has the fields.
#pragma once

#include <memory>
#include <vector>

#include "sim/config/config.h"
#include "sim/report/document.h"
#include "traces/recorder.h"

namespace warpsim::traces {

struct Profile {
  size_t index;  // In the device's launches.
  stats::LaunchRecord record;
  const isa::Kernel* kernel;
  uint32_t shared_bytes;  // Static and dynamic.
  std::vector<stats::InstructionRecord> instructions;
  std::unique_ptr<Recording> recording;

  // The record of the instruction, or of the one that it issues with if it costs nothing itself.
  [[nodiscard]] const stats::InstructionRecord& issued_as(size_t pc) const;
  [[nodiscard]] uint64_t executions(size_t pc) const;
  // How many issues each of its executions counts as in `issued_as`.
  [[nodiscard]] uint64_t issues_each(size_t pc) const;
};

// listing.cpp: the fields "sources" and "code".
void add_listing(report::Json& fields, const Profile& profile);

// charts.cpp
report::Json occupancy_curves(const config::Config& config, const Profile& profile);
report::Json roofline(const config::Config& config, const Profile& profile);

// recording_json.cpp. Cycles count from `start`.
report::Json to_json(const BlockMap& blocks, Cycle start);
report::Json to_json(const config::Config& config, const WarpRecording& recording, Cycle start);

}  // namespace warpsim::traces
