// --html: keeps the profiles of the launches that matter most.
#include <algorithm>
#include <bit>

#include "sim/exec/block.h"
#include "sim/exec/observer.h"
#include "traces/profile.h"

namespace warpsim::traces {
namespace {

constexpr size_t most_profiles = 16;
constexpr uint64_t most_recording_bytes = 4'000'000;  // Of one launch.
constexpr uint64_t most_bytes = 8'000'000;            // Of them all.

uint64_t weight_of(const stats::LaunchRecord& record) {
  return record.timing ? record.timing->cycles : record.warp_instructions;
}

// Counts a functional launch's instructions, which the executor alone does not.
class InstructionCounter final : public exec::Observer {
 public:
  // Empty unless the launch was counted.
  std::vector<stats::InstructionRecord> take(size_t launch) {
    auto found = counts_.extract(launch + 1);
    return found.empty() ? std::vector<stats::InstructionRecord>() : std::move(found.mapped());
  }

  void launch_ended(const exec::Launch& launch) override { counts_.erase(launch.grid_id()); }

  void before(const exec::Execution& execution) override {
    const exec::Launch& launch = execution.warp.block().launch();
    if (execution.pc >= launch.kernel().code.size()) return;
    std::vector<stats::InstructionRecord>& records = counts_[launch.grid_id()];
    records.resize(launch.kernel().code.size());
    const uint64_t issues = launch.kernel().code[execution.pc].cost.issues;
    records[execution.pc].stalls[stats::Stall::selected] += issues;
    records[execution.pc].thread_instructions += issues * std::popcount(execution.warp.active);
  }

 private:
  std::map<uint64_t, std::vector<stats::InstructionRecord>> counts_;  // By grid id.
};

class Profiler final : public Recorder {
 public:
  Profiler(const session::Settings& settings, gpu::Device& device)
      : Recorder(settings, device, most_recording_bytes), config_(settings.config) {
    if (settings.device.functional) device.environment().observers.push_back(&counter_);
  }

  // The heaviest go first, and get the most room.
  void finish(report::Report& part) override {
    Recorder::finish(part);
    std::ranges::stable_sort(kept_, std::greater{}, [](const Profile& each) { return weight_of(each.record); });
    uint64_t room = most_bytes;
    for (size_t i = 0; i < kept_.size(); ++i) {
      std::string text = to_text(kept_[i], room * 2 / (kept_.size() - i + 1));
      if (text.size() > room && i != 0) continue;
      room -= std::min(room, text.size());
      part.add_profile(kept_[i].index, std::move(text));
    }
  }

 private:
  void recorded(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> instructions,
                std::unique_ptr<Recording> recording) override {
    const isa::Kernel& kernel = launch.request.kernel->kernel;
    std::vector<stats::InstructionRecord> counts =
        launch.record.timing ? std::vector(instructions.begin(), instructions.end()) : counter_.take(launch.index);
    if (counts.empty()) return;
    kept_.push_back({launch.index, launch.record, &kernel, kernel.shared_bytes + launch.request.dynamic_shared_bytes,
                     std::move(counts), std::move(recording)});
    if (kept_.size() > most_profiles) kept_.erase(least_wanted());
  }

  // The latest that is not its kernel's heaviest, or else the lightest.
  std::vector<Profile>::iterator least_wanted() {
    const auto rank = [](const Profile& each) { return std::pair(weight_of(each.record), ~each.index); };
    for (auto each = kept_.end(); each-- != kept_.begin();) {
      const auto outranks = [&](const Profile& other) {
        return other.kernel == each->kernel && rank(other) > rank(*each);
      };
      if (std::ranges::any_of(kept_, outranks)) return each;
    }
    return std::ranges::min_element(kept_, {}, rank);
  }

  // The recording of the warps takes whatever room the rest leaves.
  [[nodiscard]] std::string to_text(const Profile& profile, uint64_t room) const {
    report::Json fields;
    add_listing(fields, profile);
    fields["occupancy"] = occupancy_curves(config_, profile);
    if (const auto& timing = profile.record.timing) {
      fields["roofline"] = roofline(config_, profile);
      fields["blocks"] = to_json(profile.recording->blocks, timing->start_cycle);
      WarpRecording& warps = profile.recording->warps;
      warps.trim(room - std::min(room, report::dump(fields).size()));
      if (!warps.warps().empty()) fields["recording"] = to_json(config_, warps, timing->start_cycle);
    }
    return report::dump(fields);
  }

  const config::Config& config_;
  InstructionCounter counter_;
  std::vector<Profile> kept_;
};

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  return settings.arguments.has("--html") ? std::make_unique<Profiler>(settings, device) : nullptr;
}

// Several processes may each have filled the room.
void conclude(const session::Settings& /*settings*/, report::Report& report) { report.limit_profiles(most_bytes); }

const session::Feature feature(43, {.attach = attach, .conclude = conclude});

}  // namespace
}  // namespace warpsim::traces
