// --timeline: streams, kernels, copies, blocks, warps and counters, for Perfetto.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "isa/text.h"
#include "sim/report/kernel_name.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"
#include "traces/recorder.h"
#include "traces/trace_events.h"

namespace warpsim::traces {
namespace {

constexpr report::OutputFormat timeline_output{"a warpsim timeline", R"(\{"displayTimeUnit":"ns","traceEvents":)"};
constexpr uint64_t most_recording_bytes = 1'500'000;  // About 30,000 issues of a launch.
constexpr uint64_t most_detailed_events = 200'000;    // From then on, only the streams are kept.
constexpr uint64_t most_events = 400'000;

constexpr uint32_t streams_group = 0;
constexpr uint32_t warps_group(uint32_t sm) { return 1 + 2 * sm; }
constexpr uint32_t blocks_group(uint32_t sm) { return 2 + 2 * sm; }
constexpr uint32_t lanes_per_slot = 100;

// Tracks for things that may overlap: launches that share an SM, or a warp that drains while the next has its slot.
class Lanes {
 public:
  // The first that is free in time.
  uint32_t take(uint64_t from, uint64_t until) {
    const size_t lane = std::ranges::find_if(ends_, [&](uint64_t end) { return end <= from; }) - ends_.begin();
    ends_.resize(std::max(ends_.size(), lane + 1));
    ends_[lane] = until;
    return lane;
  }

 private:
  std::vector<uint64_t> ends_;
};

// Rates since a launch's last sample. Samples thin out as it goes on, so that a long one has only a few thousand.
class Sampler {
 public:
  Sampler(uint32_t stream, uint64_t start) : prefix_(fmt::format("Stream {}: ", stream)), start_(start), last_(start) {}

  [[nodiscard]] bool due(uint64_t cycle) const { return cycle > last_ && (cycle - last_) * 200 >= cycle - start_; }

  void sample(TraceEvents& events, uint64_t cycle, uint64_t instructions, const stats::Counts& counts, double clock) {
    if (cycle <= last_) return;
    const std::array totals{instructions, (counts[stats::l1_hits] + counts[stats::l1_misses]) * memory::sector_bytes,
                            (counts[stats::l2_hits] + counts[stats::l2_misses]) * memory::sector_bytes,
                            counts[stats::dram_read_bytes] + counts[stats::dram_write_bytes]};
    for (size_t i = 0; i < names.size(); ++i) {
      const double per_cycle = static_cast<double>(totals[i] - totals_[i]) / static_cast<double>(cycle - last_);
      events.counter(streams_group, prefix_ + names[i], last_, i == 0 ? per_cycle : per_cycle * clock);
    }
    totals_ = totals;
    last_ = cycle;
  }

  void end(TraceEvents& events) const {
    for (const char* name : names) events.counter(streams_group, prefix_ + name, last_, 0);
  }

 private:
  static constexpr std::array names{"IPC", "L1 GB/s", "L2 GB/s", "DRAM GB/s"};

  std::string prefix_;
  uint64_t start_;
  uint64_t last_;
  std::array<uint64_t, names.size()> totals_{};
};

class Timeline final : public Recorder {
 public:
  Timeline(const session::Settings& settings, gpu::Device& device)
      : Recorder(settings, device, most_recording_bytes),
        clock_(device.environment().cycles_per_nanosecond),
        events_(settings.folder, clock_) {}

  void launch_starting(const gpu::ObservedLaunch& launch, uint64_t cycle) override {
    if (wants(launch)) samplers_.try_emplace(launch.index, launch.record.stream, cycle);
    Recorder::launch_starting(launch, cycle);
  }

  void launch_advanced(const gpu::ObservedLaunch& launch, const gpu::Progress& progress, uint64_t cycle,
                       const std::function<stats::Counts()>& counts) override {
    const auto found = samplers_.find(launch.index);
    if (found != samplers_.end() && found->second.due(cycle))
      found->second.sample(events_, cycle, progress.warp_instructions, counts(), clock_);
  }

  void launch_ended(const gpu::ObservedLaunch& launch,
                    std::span<const stats::InstructionRecord> instructions) override {
    const stats::LaunchRecord& record = launch.record;
    auto sampler = samplers_.extract(launch.index);
    if (const auto& timing = record.timing) {
      const uint64_t end = timing->start_cycle + timing->cycles;
      on_stream(record.stream, "kernel", report::short_name(record.kernel), timing->start_cycle, end,
                fmt::format(R"("launch":{},"grid":"{}","block":"{}","cycles":{},"warp_instructions":{})", launch.index,
                            fmt::join(record.grid, ","), fmt::join(record.block, ","), timing->cycles,
                            record.warp_instructions));
      if (sampler) {
        sampler.mapped().sample(events_, end, record.warp_instructions, timing->counts, clock_);
        sampler.mapped().end(events_);
      }
    }
    Recorder::launch_ended(launch, instructions);
  }

  void task_started(const gpu::Task& task, gpu::StreamId stream, uint64_t start, uint64_t end) override {
    constexpr std::array names{"", "copy to device", "copy to host", "copy or fill on device"};
    on_stream(stream, "copy", names.at(static_cast<size_t>(task.path)), start, end,
              fmt::format(R"("bytes":{})", task.bytes));
  }

  void flush(report::Report& /*part*/) override { events_.flush(); }

  void finish(report::Report& part) override {
    Recorder::finish(part);
    events_.flush();
    if (events_.size() < most_detailed_events) return;
    part.note(fmt::format("The timeline is full, so later launches {}. Choose some with --record-launch.",
                          events_.size() < most_events ? "have no blocks, warps or counters" : "are left out"));
  }

 private:
  [[nodiscard]] bool wants(const gpu::ObservedLaunch& launch) const override {
    return events_.size() < most_detailed_events && Recorder::wants(launch);
  }

  void recorded(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> /*instructions*/,
                std::unique_ptr<Recording> recording) override {
    if (!launch.record.timing || events_.size() >= most_events) return;
    add_blocks(launch, recording->blocks);
    for (const auto& [age, warp] : recording->warps.warps()) add_warp(launch, recording->warps, warp);
  }

  void on_stream(gpu::StreamId stream, std::string_view category, std::string_view name, uint64_t from, uint64_t until,
                 std::string_view arguments) {
    if (events_.size() >= most_events) return;
    events_.name({streams_group, stream}, "Streams", fmt::format("Stream {}", stream));
    events_.slice({streams_group, stream}, category, name, from, until, arguments);
  }

  void add_blocks(const gpu::ObservedLaunch& launch, const BlockMap& blocks) {
    const std::string kernel = report::short_name(launch.record.kernel);
    for (uint32_t sm = 0; sm < blocks.rows_by_sm().size(); ++sm) {
      for (const BlockMap::Row& row : blocks.rows_by_sm()[sm]) {
        const uint32_t place = lanes_by_sm_[sm].take(row.front().start, row.back().end);
        const Track track{blocks_group(sm), place};
        events_.name(track, fmt::format("SM {} blocks", sm), fmt::format("Row {}", place));
        for (const BlockMap::Span& span : row) {
          events_.slice(
              track, "block", kernel, span.start, span.end,
              fmt::format(R"("launch":{},"block":{},"blocks":{})", launch.index, span.first_block, span.blocks));
        }
      }
    }
  }

  // Under the warp's own slice, one for each instruction: its wait and its issue, named by the longest reason.
  void add_warp(const gpu::ObservedLaunch& launch, const WarpRecording& recording, const WarpRecording::Warp& warp) {
    uint64_t from = warp.stretches.front().from;
    const uint32_t lane = lanes_by_slot_[{recording.sm(), warp.slot}].take(from, warp.stretches.back().until);
    const Track track{warps_group(recording.sm()), warp.slot * lanes_per_slot + lane};
    events_.name(track, fmt::format("SM {} warps", recording.sm()), fmt::format("Slot {}", warp.slot));
    events_.slice(track, "warp", fmt::format("block {} warp {}", warp.block, warp.index), from,
                  warp.stretches.back().until, fmt::format(R"("launch":{})", launch.index));
    const WarpRecording::Stretch* longest = nullptr;
    for (const WarpRecording::Stretch& stretch : warp.stretches) {
      if (longest == nullptr || stretch.until - stretch.from > longest->until - longest->from) longest = &stretch;
      const bool issued = stretch.reason == stats::Stall::selected;
      if (!issued && &stretch != &warp.stretches.back()) continue;
      events_.slice(track, "instruction", stats::stall_names.at(static_cast<size_t>(longest->reason)).name, from,
                    stretch.until, issued ? describe(launch, stretch, recording.issue_of(stretch)) : "");
      from = stretch.until;
      longest = nullptr;
    }
  }

  static std::string describe(const gpu::ObservedLaunch& launch, const WarpRecording::Stretch& stretch,
                              const WarpRecording::Issue& issue) {
    const std::vector<isa::Instruction>& code = launch.request.kernel->kernel.code;
    if (stretch.pc >= code.size()) return "";
    return fmt::format(R"("instruction":{},"line":{},"cycle":{},"active":"{:08x}")",
                       json_string(isa::to_text(code[stretch.pc])), code[stretch.pc].source.line,
                       issue.cycle - launch.record.timing.value().start_cycle, issue.active);
  }

  double clock_;  // In cycles a nanosecond.
  TraceEvents events_;
  std::map<size_t, Sampler> samplers_;  // By launch.
  std::map<uint32_t, Lanes> lanes_by_sm_;
  std::map<std::pair<uint32_t, uint32_t>, Lanes> lanes_by_slot_;
};

void check(const session::Settings& settings) {
  if (settings.arguments.has("--timeline") && settings.device.functional)
    throw std::invalid_argument("--timeline: a --functional run has no times; --trace lists its instructions");
}

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  return settings.arguments.has("--timeline") ? std::make_unique<Timeline>(settings, device) : nullptr;
}

void conclude(const session::Settings& settings, report::Report& /*report*/) {
  if (const std::optional<std::string> path = settings.arguments.text("--timeline"))
    report::write_output(*path, [&](std::ostream& out) { write_trace_events(settings.folder, out); });
}

const session::Feature feature(
    40, {.options = {options_title,
                     {{.name = "--timeline",
                       .value = "FILE",
                       .meaning = "Write streams, kernels, blocks, warps and counters for ui.perfetto.dev",
                       .output = &timeline_output}}},
         .check = check,
         .attach = attach,
         .conclude = conclude});

}  // namespace
}  // namespace warpsim::traces
