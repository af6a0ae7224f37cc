// The tool that gives every timed launch its diagnosis, and measures the findings under --explain.
#include <fmt/core.h>

#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sim/advice/explain.h"
#include "sim/advice/findings.h"
#include "sim/advice/limit.h"
#include "sim/report/kernel_name.h"
#include "sim/session/tool.h"

namespace warpsim::advice {
namespace {

class Adviser final : public session::Tool, public gpu::Observer {
 public:
  Adviser(const session::Settings& settings, gpu::Device& device)
      : options_(settings.device), device_(device), explains_(settings.arguments.has("--explain")) {
    device.observe(*this);
  }

  void launch_starting(const gpu::ObservedLaunch& launch, uint64_t /*cycle*/) override {
    if (!explains_ || !options_.times(launch.index, launch.record.kernel)) return;
    disturb_all();
    running_.try_emplace(launch.index, device_);
  }

  void task_started(const gpu::Task& /*task*/, gpu::StreamId /*stream*/, uint64_t /*start*/,
                    uint64_t /*end*/) override {
    disturb_all();
  }

  void launch_ended(const gpu::ObservedLaunch& launch,
                    std::span<const stats::InstructionRecord> instructions) override {
    const auto running = running_.extract(launch.index);
    std::optional<stats::Timing>& timing = launch.record.timing;
    if (!timing || !launch.record.finished) return;
    const Subject subject(device_.config(), launch, instructions);
    timing->diagnosis = {subject.utilization, limit_of(subject), findings_of(subject)};
    if (running && !explain(subject, running.mapped().start, running.mapped().alone, timing->diagnosis.advice))
      unmeasured_.push_back(launch.record.kernel);
  }

  void flush(report::Report& part) override {
    for (const std::string& kernel : std::exchange(unmeasured_, {})) {
      part.note(fmt::format(
          "--explain could not run {} again. It may wait for the host or another launch, or use memory that is shared "
          "with another process.",
          report::short_name(kernel)));
    }
  }

 private:
  struct Running {
    explicit Running(gpu::Device& device)
        : start([&](const gpu::Rehearsal& rehearsal) { return device.rehearse(rehearsal); }) {}

    Checkpoint start;
    bool alone = true;
  };

  void disturb_all() {
    for (auto& [index, running] : running_) running.alone = false;
  }

  const gpu::Options& options_;
  gpu::Device& device_;
  bool explains_;
  std::map<size_t, Running> running_;  // By launch, under --explain.
  std::vector<std::string> unmeasured_;
};

void check(const session::Settings& settings) {
  if (settings.arguments.has("--explain") && settings.device.functional)
    throw std::invalid_argument("--explain: a --functional run counts no cycles");
}

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  return settings.device.functional ? nullptr : std::make_unique<Adviser>(settings, device);
}

const session::Feature feature(
    20, {.options = {"The report",
                     {{"--explain", "", "Measure each piece of advice, by simulating again without that cost"}}},
         .check = check,
         .attach = attach});

}  // namespace
}  // namespace warpsim::advice
