// --capture: each process saves its launches in the run's folder, and the command copies them to where they are wanted.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <stdexcept>

#include "sim/gpu/observer.h"
#include "sim/report/file_name.h"
#include "sim/report/kernel_name.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/session/process_name.h"
#include "sim/session/selection.h"
#include "sim/session/tool.h"
#include "traces/capture/file.h"

namespace warpsim::capture {
namespace {

namespace fs = std::filesystem;
using session::Settings;

constexpr size_t most_captures = 1000;  // Of one process: each holds all of memory.

std::string destination_of(const Settings& settings) { return settings.arguments.text("--capture-to").value_or("."); }
fs::path staging_folder(const Settings& settings) { return fs::path(settings.folder) / "captures"; }

class Recorder final : public session::Tool, gpu::Observer {
 public:
  Recorder(const Settings& settings, gpu::Device& device)
      : device_(device),
        chosen_(settings.arguments, "--capture"),
        cold_(settings.device.cold_caches),
        most_(is_capture_file(destination_of(settings)) ? 1 : most_captures),
        folder_(staging_folder(settings) / session::new_process_name()) {
    device.observe(*this);
  }

  void flush(report::Report& part) override {
    if (chosen_count_ > most_)
      part.note(fmt::format("--capture saved only the first {} that it chose.",
                            most_ == 1 ? "launch" : report::with_commas(most_) + " launches"));
  }

 private:
  struct Started {
    Capture capture;
    std::vector<Digest> before;
    bool alone = true;
  };

  void launch_starting(const gpu::ObservedLaunch& launch, uint64_t cycle) override {
    note_overlap();
    const bool alone = running_++ == 0 && cycle >= tasks_end_;
    if (!chosen_.contains(launch.index, launch.record.kernel) || ++chosen_count_ > most_) return;
    const exec::Environment& environment = device_.environment();
    Started& started =
        started_[launch.index] = {take(environment, launch.request), digests_of(environment.memory), alone};
    started.capture.preferred_carveout_pct = launch.preferred_carveout_pct;
    const exec::LoadedKernel* const kernel = launch.request.kernel;
    if (!other_routes_.contains(kernel)) other_routes_[kernel] = by_other_route(*kernel);
    if (const std::optional<isa::Kernel>& other = other_routes_[kernel]) started.capture.kernels.push_back(*other);
  }

  void task_started(const gpu::Task& /*task*/, gpu::StreamId /*stream*/, uint64_t /*start*/, uint64_t end) override {
    note_overlap();
    tasks_end_ = std::max(tasks_end_, end);
  }

  void launch_ended(const gpu::ObservedLaunch& launch,
                    std::span<const stats::InstructionRecord> /*instructions*/) override {
    --running_;
    auto entry = started_.extract(launch.index);
    if (entry.empty()) return;
    Started& started = entry.mapped();
    const stats::LaunchRecord& record = launch.record;
    Original& original =
        started.capture.original = {std::string(report::version()), device_.config().name(), launch.index};
    if (record.finished && record.timing && cold_) original.cold_cycles = record.timing->cycles;
    if (record.finished && started.alone) original.results = changes_since(started.before);

    fs::create_directories(folder_);
    const std::string name =
        fmt::format("{}-{}{}", launch.index, report::file_name_from(report::short_name(record.kernel)), file_extension);
    report::write_output(folder_ / name, [&](std::ostream& out) { out << to_bytes(started.capture); });
  }

  void note_overlap() {
    for (auto& [index, started] : started_) started.alone = false;
  }

  // A new allocation is the launch's doing only if it is on the heap.
  [[nodiscard]] std::vector<Digest> changes_since(const std::vector<Digest>& before) const {
    const exec::Memory& memory = device_.environment().memory;
    const auto address_of = [](const Digest& digest) { return digest.extent.address; };
    std::vector<Digest> after = digests_of(memory);
    std::erase_if(after, [&](const Digest& digest) {
      const auto earlier = std::ranges::lower_bound(before, address_of(digest), {}, address_of);
      const bool is_new = earlier == before.end() || address_of(*earlier) != address_of(digest);
      return is_new ? !memory.on_heap(address_of(digest)) : earlier->hash == digest.hash;
    });
    return after;
  }

  gpu::Device& device_;
  session::Selection chosen_;
  bool cold_;
  size_t most_;
  fs::path folder_;
  size_t chosen_count_ = 0;
  size_t running_ = 0;
  uint64_t tasks_end_ = 0;
  std::map<size_t, Started> started_;
  std::map<const exec::LoadedKernel*, std::optional<isa::Kernel>> other_routes_;
};

constexpr report::OutputFormat capture_output{"a capture", "\\(\xb5/\xfd"};  // zstd's magic.

void check(const Settings& settings) {
  const session::Arguments& arguments = settings.arguments;
  if (session::Selection(arguments, "--capture").empty()) {
    if (arguments.has("--capture-to"))
      throw std::invalid_argument("--capture-to needs --capture, to say which launches");
    return;
  }
  // A folder that is not there yet is made.
  const fs::path destination = (fs::path(destination_of(settings)) / "").parent_path();
  const bool is_folder = !is_capture_file(destination.string()) && fs::exists(destination);
  const fs::path first = is_folder ? destination / fmt::format("0-KERNEL{}", file_extension) : destination;
  report::check_output_path(first, capture_output, arguments.operands);
}

std::unique_ptr<session::Tool> attach(const Settings& settings, gpu::Device& device) {
  return settings.arguments.has("--capture") ? std::make_unique<Recorder>(settings, device) : nullptr;
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  const fs::directory_iterator entries(folder, absent);
  return {begin(entries), end(entries)};
}

// Each staged file, with its destination. Processes are in the order in which they first used the GPU.
std::map<fs::path, fs::path> moves_for(const Settings& settings) {
  const fs::path destination = destination_of(settings);
  const std::set<fs::path> processes = entries_of(staging_folder(settings));
  std::map<fs::path, fs::path> moves;
  for (size_t number = 0; const fs::path& process : processes) {
    const std::string prefix = processes.size() == 1 ? "" : fmt::format("process{}-", number++);
    for (const fs::path& file : entries_of(process)) {
      if (file.extension() != file_extension) continue;
      if (is_capture_file(destination.string())) return {{file, destination}};
      moves[file] = (destination / (prefix + file.filename().string())).lexically_normal();
    }
  }
  return moves;
}

void conclude(const Settings& settings, report::Report& report) {
  if (!settings.arguments.has("--capture")) return;
  const std::map<fs::path, fs::path> moves = moves_for(settings);
  session::Selection(settings.arguments, "--capture").tell_of_misses(report, /*needs_one=*/moves.empty());
  if (moves.empty()) return;
  for (const auto& [from, to] : moves) {
    std::error_code found_when_written;
    fs::create_directory(to.parent_path(), found_when_written);
    report::check_output_path(to, capture_output, settings.arguments.operands);
    report::write_output(to, [&staged = from](std::ostream& out) { out << std::ifstream(staged).rdbuf(); });
  }
  report.note(moves.size() == 1 ? fmt::format("Captured a launch as {}.", moves.begin()->second.string())
                                : fmt::format("Captured {} in {}.", report::counted(moves.size(), "launch"),
                                              destination_of(settings)));
}

const session::Feature feature{
    30,
    {.options =
         {"Captures",
          {{"--capture", "NAME|N[-M]", "Save these kernels or launches, counted from 0, for `run` and `sweep`", true},
           {"--capture-to", "FOLDER|FILE", "Where: a folder (default: this one), or FILE.capture for the first"}}},
     .check = check,
     .attach = attach,
     .conclude = conclude}};

}  // namespace
}  // namespace warpsim::capture
