#include "sim/gpu/timing_summary.h"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/config/sm_parameters.h"
#include "sim/memory/dram_channel.h"
#include "sim/stats/counters.h"

namespace warpsim::gpu {
namespace {

void add_lines(const isa::Kernel& kernel, std::span<const stats::InstructionRecord> instructions,
               stats::Timing& timing) {
  constexpr size_t lines_kept = 8;
  std::map<std::pair<uint32_t, uint32_t>, stats::Stalls> by_line;
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const isa::Instruction& instruction = kernel.code[pc];
    if (instruction.source.line != 0)
      by_line[{instruction.source.file, instruction.source.line}] += instructions[pc].stalls;
  }
  std::vector<std::pair<std::pair<uint32_t, uint32_t>, stats::Stalls>> lines(by_line.begin(), by_line.end());
  std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second.total(); });
  for (const auto& [place, stalls] : std::span(lines).first(std::min(lines.size(), lines_kept))) {
    if (stalls.total() == 0) break;
    timing.lines.push_back({kernel.files.at(place.first), place.second, stalls[stats::Stall::selected], stalls});
  }
}

}  // namespace

std::vector<stats::InstructionRecord> sum_instructions(const sm::RunningLaunch& launch) {
  std::vector<stats::InstructionRecord> sums(launch.tallies.front().instructions.size());
  for (const sm::Tally& tally : launch.tallies) {
    for (size_t pc = 0; pc < sums.size(); ++pc) sums[pc] += tally.instructions[pc];
  }
  return sums;
}

void summarize(const config::Config& config, const sm::RunningLaunch& launch,
               std::span<const stats::InstructionRecord> instructions, const stats::Counts& counts, LaunchSpan span,
               stats::LaunchRecord& record) {
  const auto real = [&](const config::Integer& parameter) { return static_cast<double>(config[parameter]); };
  stats::Timing& timing = record.timing.emplace();
  timing.start_cycle = span.start;
  timing.cycles = span.end - span.start;
  timing.launch_cycles = std::min(timing.cycles, span.fixed_cycles);
  timing.nanoseconds = static_cast<double>(timing.cycles) * 1000 / real(config::sm::clock);
  timing.peak_ipc = real(config::sm::count) * real(config::sm::sub_cores);
  timing.peak_l2_bytes_per_cycle = real(config::l2::slices) * config[config::l2::slice_bandwidth];
  timing.peak_dram_bytes_per_cycle = memory::peak_dram_bytes_per_cycle(config);

  timing.counts = counts;
  for (const sm::Tally& tally : launch.tallies) timing.warp_cycles += tally.warp_cycles;
  for (const stats::InstructionRecord& instruction : instructions) {
    timing.stalls += instruction.stalls;
    record.thread_instructions += instruction.thread_instructions;
  }
  record.warp_instructions = timing.stalls[stats::Stall::selected];
  add_lines(launch.launch->kernel(), instructions, timing);
  if (!record.finished) timing.warp_cycles = timing.stalls.total();
  const uint64_t warp_slots = config::warps_per_sm(config);
  timing.achieved_occupancy_pct =
      record.finished ? stats::percent(timing.warp_cycles, timing.counts[stats::sm_active_cycles] * warp_slots) : 0;
}

}  // namespace warpsim::gpu
