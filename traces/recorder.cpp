#include "traces/recorder.h"

#include "sim/config/device_parameters.h"

namespace warpsim::traces {

Recorder::Recorder(const session::Settings& settings, gpu::Device& device, uint64_t size)
    : choice_(settings), sms_(settings.config[config::sm::count]), size_(size) {
  device.observe(*this);
}

void Recorder::finish(report::Report& part) {
  if (has_timed_ && !has_warps_) part.note("No warp ran on the SM and in the cycles that the --record options chose.");
}

void Recorder::launch_starting(const gpu::ObservedLaunch& launch, uint64_t cycle) {
  if (!wants(launch)) return;
  running_[launch.index] =
      std::make_unique<Recording>(BlockMap(sms_, launch.request.grid.count()), choice_, cycle, size_);
}

void Recorder::launch_ended(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> instructions) {
  auto ended = running_.extract(launch.index);
  if (ended.empty()) return;
  ended.mapped()->warps.trim(size_);
  has_timed_ |= launch.record.timing.has_value();
  has_warps_ |= !ended.mapped()->warps.warps().empty();
  recorded(launch, instructions, std::move(ended.mapped()));
}

void Recorder::block_ended(const gpu::BlockSpan& block) {
  if (const auto found = running_.find(block.launch); found != running_.end()) found->second->blocks.add(block);
}

sm::Observer* Recorder::observer_of(uint32_t sm, size_t launch, uint64_t block) {
  const auto found = running_.find(launch);
  return found != running_.end() && found->second->warps.wants(sm, block) ? &found->second->warps : nullptr;
}

}  // namespace warpsim::traces
