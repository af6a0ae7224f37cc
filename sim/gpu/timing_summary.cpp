#include "sim/gpu/timing_summary.h"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/config/sm_parameters.h"
#include "sim/memory/dram_channel.h"
#include "sim/stats/counters.h"

namespace warpsim::gpu {
namespace {

void add_stalls(const sm::RunningLaunch& launch, stats::Timing& timing) {
  constexpr size_t lines_kept = 8;
  const isa::Kernel& kernel = launch.launch->kernel();
  std::map<std::pair<uint32_t, uint32_t>, stats::Stalls> by_line;
  for (const sm::Tally& tally : launch.tallies) {
    for (size_t pc = 0; pc < tally.stalls.size(); ++pc) {
      timing.stalls += tally.stalls[pc];
      if (pc == kernel.code.size() || kernel.code[pc].source.line == 0) continue;
      by_line[{kernel.code[pc].source.file, kernel.code[pc].source.line}] += tally.stalls[pc];
    }
  }
  std::vector<std::pair<std::pair<uint32_t, uint32_t>, stats::Stalls>> lines(by_line.begin(), by_line.end());
  std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second.total(); });
  for (const auto& [place, stalls] : std::span(lines).first(std::min(lines.size(), lines_kept))) {
    if (stalls.total() == 0) break;
    timing.lines.push_back({kernel.files.at(place.first), place.second, stalls[stats::Stall::selected], stalls});
  }
}

}  // namespace

void summarize(const config::Config& config, const sm::RunningLaunch& launch, const stats::Counts& memory_counts,
               memory::Cycle start, memory::Cycle end, memory::Cycle fixed_cycles, stats::LaunchRecord& record) {
  const auto real = [&](const config::Integer& parameter) { return static_cast<double>(config[parameter]); };
  stats::Timing& timing = record.timing.emplace();
  timing.start_cycle = start;
  timing.cycles = end - start;
  timing.launch_cycles = std::min(timing.cycles, fixed_cycles);
  timing.nanoseconds = static_cast<double>(timing.cycles) * 1000 / real(config::sm::clock);
  timing.peak_ipc = real(config::sm::count) * real(config::sm::sub_cores);
  timing.peak_l2_bytes_per_cycle = real(config::l2::slices) * config[config::l2::slice_bandwidth];
  timing.peak_dram_bytes_per_cycle = memory::peak_dram_bytes_per_cycle(config);

  timing.counts = memory_counts;
  for (const sm::Tally& tally : launch.tallies) {
    timing.counts += tally.counts;
    timing.warp_cycles += tally.warp_cycles;
    record.warp_instructions += tally.warp_instructions;
    record.thread_instructions += tally.thread_instructions;
  }
  add_stalls(launch, timing);
  if (!record.finished) timing.warp_cycles = timing.stalls.total();
  const uint64_t warp_slots = config[config::sm::sub_cores] * config[config::sm::warps_per_sub_core];
  timing.achieved_occupancy_pct =
      record.finished ? stats::percent(timing.warp_cycles, timing.counts[stats::sm_active_cycles] * warp_slots) : 0;
}

}  // namespace warpsim::gpu
