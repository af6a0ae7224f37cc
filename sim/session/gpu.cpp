#include "sim/session/gpu.h"

#include <algorithm>
#include <utility>

namespace warpsim::session {
namespace {

gpu::Options with_progress(const Settings& settings, report::ProgressLine& progress) {
  gpu::Options options = settings.device;
  if (!settings.quiet) options.on_progress = [&progress](const gpu::Progress& so_far) { progress.show(so_far); };
  return options;
}

}  // namespace

Gpu::Gpu(Settings chosen, Sink sink, std::FILE* out)
    : settings(std::move(chosen)), device(settings.config, with_progress(settings, progress)), sink_(std::move(sink)) {
  device.environment().print = [this, out](std::string_view text) {
    progress.clear();
    std::fwrite(text.data(), 1, text.size(), out);
  };
  for (const Feature::Parts* feature : Feature::all()) {
    if (feature->attach == nullptr) continue;
    if (std::unique_ptr<Tool> tool = feature->attach(settings, device)) tools_.push_back(std::move(tool));
  }
}

void Gpu::flush() {
  progress.clear();
  const std::vector<stats::LaunchRecord>& launches = device.launches();
  size_t end = launches_sent_;
  while (end < launches.size() && launches[end].finished) ++end;
  if (end != launches_sent_) send_launches(end);
}

void Gpu::fail(const std::exception& error) {
  progress.clear();
  send_launches(device.launches().size());
  report::Report part;
  part.fail(error);
  sink_(part);
}

void Gpu::finish() {
  if (std::exchange(finished_, true)) return;
  flush();
  ask_tools(&Tool::finish);
}

void Gpu::note(const std::string& text) {
  constexpr size_t max_notes = 20;  // A call that fails in a loop may give a new reason each time.
  if (notes_.size() == max_notes || !notes_.insert(text).second) return;
  report::Report part;
  part.note(text);
  sink_(part);
}

void Gpu::send_launches(size_t end) {
  constexpr size_t most_in_a_part = 64;  // Each part is one more copy of its launches.
  while (launches_sent_ != end) {
    const auto first = device.launches().begin() + static_cast<ptrdiff_t>(launches_sent_);
    const size_t count = std::min(end - launches_sent_, most_in_a_part);
    launches_sent_ += count;
    report::Report part;
    part.add({first, first + static_cast<ptrdiff_t>(count)});
    sink_(part);
  }
  ask_tools(&Tool::flush);
}

void Gpu::ask_tools(void (Tool::*method)(report::Report&)) {
  if (tools_.empty()) return;
  report::Report part;
  for (const std::unique_ptr<Tool>& tool : tools_) ((*tool).*method)(part);
  if (!part.empty()) sink_(part);
}

}  // namespace warpsim::session
