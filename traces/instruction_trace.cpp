// --trace: a line of text for each instruction that a warp executes.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <tuple>

#include "isa/text.h"
#include "sim/exec/block.h"
#include "sim/exec/observer.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/session/tool.h"
#include "traces/choice.h"
#include "traces/spool.h"

namespace warpsim::traces {
namespace {

constexpr std::string_view spool_kind = "trace";
constexpr std::string_view heading = "#launch     cycle  sm   block warp    pc   active  enabled  instruction\n";
constexpr report::OutputFormat trace_output{"a warpsim trace", heading};

uint64_t line_limit(const session::Settings& settings) {
  return settings.arguments.integer("--trace-limit", 1, UINT64_MAX).value_or(1'000'000);
}

// With its source line.
std::vector<std::string> texts_of(const isa::Kernel& kernel) {
  std::vector<std::string> texts;
  for (const isa::Instruction& instruction : kernel.code) {
    const auto [file, line] = instruction.source;
    texts.push_back(
        line == 0 ? isa::to_text(instruction)
                  : fmt::format("{:<44} // {}", isa::to_text(instruction), report::place(kernel.files.at(file), line)));
  }
  return texts;
}

class Tracer final : public session::Tool, public gpu::Observer {
 public:
  Tracer(const session::Settings& settings, gpu::Device& device)
      : choice_(settings), left_(line_limit(settings)), spool_(settings.folder, spool_kind), options_(settings.device) {
    device.observe(*this);
    device.environment().observers.push_back(&executions_);
  }

  void launch_starting(const gpu::ObservedLaunch& launch, uint64_t cycle) override {
    if (!choice_.includes(launch) || full_) return;
    const isa::Kernel& kernel = launch.request.kernel->kernel;
    auto [texts, is_new] = texts_.try_emplace(&kernel);
    if (is_new) texts->second = texts_of(kernel);
    running_[launch.index] = {&texts->second, cycle, options_.times(launch.index, launch.record.kernel)};
    spool_.add(fmt::format("# launch {}: {}, {} of {}\n", launch.index,
                           report::fitted(exec::demangled(launch.record.kernel), 400),
                           report::counted(launch.request.grid.count(), "block"),
                           report::counted(launch.request.block.count(), "thread")));
  }

  void launch_advanced(const gpu::ObservedLaunch& /*launch*/, const gpu::Progress& /*progress*/, uint64_t /*cycle*/,
                       const std::function<stats::Counts()>& /*counts*/) override {
    write_window();
  }

  void launch_ended(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> /*records*/) override {
    write_window();
    running_.erase(launch.index);
  }

  void flush(report::Report& part) override {
    spool_.flush();
    if (full_)
      part.note("The trace stops at its limit. Raise --trace-limit, or choose a part with the --record options.");
  }

 private:
  struct Launch {
    const std::vector<std::string>* texts;
    uint64_t start;
    bool timed;
  };

  struct Line {
    size_t launch;
    uint64_t cycle;  // On the device's clock.
    uint64_t sm;
    uint64_t block;
    uint32_t warp;
    uint32_t pc;
    isa::LaneMask active;
    isa::LaneMask enabled;
  };

  struct Executions final : exec::Observer {
    explicit Executions(Tracer& owner) : tracer(owner) {}
    void before(const exec::Execution& execution) override { tracer.add(execution); }

    Tracer& tracer;
  };

  void add(const exec::Execution& execution) {
    const exec::Warp& warp = execution.warp;
    const auto found = running_.find(warp.block().launch().grid_id() - 1);
    if (full_ || found == running_.end() || execution.pc >= found->second.texts->size()) return;
    const Line line{found->first,
                    warp.special(isa::Special::clock),
                    warp.special(isa::Special::smid),
                    warp.block().index(),
                    warp.index(),
                    execution.pc,
                    warp.active,
                    execution.lanes};
    if (!found->second.timed) return write(line);
    const uint64_t cycle = line.cycle - found->second.start;
    if (cycle >= choice_.from && cycle < choice_.until && choice_.sm.value_or(line.sm) == line.sm)
      window_.push_back(line);
  }

  // Within a window, the SMs have run one after another.
  void write_window() {
    std::ranges::stable_sort(window_, {}, [](const Line& line) { return std::tie(line.cycle, line.sm); });
    for (const Line& line : window_) write(line);
    window_.clear();
  }

  void write(const Line& line) {
    if (full_) return;
    full_ = left_-- == 0;
    if (full_) return spool_.add("# --trace-limit was reached\n");
    const Launch& launch = running_.at(line.launch);
    const std::string when =
        launch.timed ? fmt::format("{:>9} {:>3}", line.cycle - launch.start, line.sm) : "        -   -";
    spool_.add(fmt::format("{:>7} {} {:>7} {:>4} {:>5} {:08x} {:08x}  {}\n", line.launch, when, line.block, line.warp,
                           line.pc, line.active, line.enabled, (*launch.texts)[line.pc]));
  }

  Choice choice_;
  uint64_t left_;
  bool full_ = false;
  Spool spool_;
  const gpu::Options& options_;
  Executions executions_{*this};
  std::map<const isa::Kernel*, std::vector<std::string>> texts_;
  std::map<size_t, Launch> running_;
  std::vector<Line> window_;
};

void check(const session::Settings& settings) {
  if (settings.arguments.has("--trace-limit") && !settings.arguments.has("--trace"))
    throw std::invalid_argument("--trace-limit needs --trace");
  line_limit(settings);
}

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  return settings.arguments.has("--trace") ? std::make_unique<Tracer>(settings, device) : nullptr;
}

void conclude(const session::Settings& settings, report::Report& /*report*/) {
  const std::optional<std::string> path = settings.arguments.text("--trace");
  if (!path) return;
  const std::vector<std::string> spools = spools_in(settings.folder, spool_kind);
  report::write_output(*path, [&](std::ostream& out) {
    out << heading;
    for (size_t process = 0; process < spools.size(); ++process) {
      if (spools.size() > 1) out << fmt::format("# process {}\n", process);
      out << std::ifstream(spools[process]).rdbuf();
    }
  });
}

const session::Feature feature(
    41, {.options = {options_title,
                     {{.name = "--trace",
                       .value = "FILE",
                       .meaning = "Write a line of text for each instruction of each warp, with its lanes",
                       .output = &trace_output},
                      {"--trace-limit", "N", "End the trace after this many lines (default: 1000000)"}}},
         .check = check,
         .attach = attach,
         .conclude = conclude});

}  // namespace
}  // namespace warpsim::traces
