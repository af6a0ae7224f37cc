#include "sim/advice/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/lanes.h"
#include "sim/advice/utilization.h"
#include "sim/config/device_parameters.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"

namespace warpsim::advice {

std::string Culprit::elsewhere() const {
  return other_lines == 0 ? "" : fmt::format(" The same goes for {}.", report::counted(other_lines, "other place"));
}

Subject::Subject(const config::Config& gpu, const gpu::ObservedLaunch& launch,
                 std::span<const stats::InstructionRecord> records)
    : config(gpu),
      request(launch.request),
      kernel(request.kernel->kernel),
      record(launch.record),
      timing(record.timing.value()),
      instructions(records),
      sms(config[config::sm::count]),
      warps_per_block((request.block.count() + isa::warp_size - 1) / isa::warp_size),
      cycles(static_cast<double>(timing.cycles - timing.launch_cycles)),
      active_cycles(count(stats::sm_active_cycles)),
      active_share(std::min(ratio(active_cycles, cycles * static_cast<double>(sms)), 1.0)),
      utilization(utilization_of(*this)) {}

Culprit Subject::culprit(const Cost& cost) const {
  struct Place {
    double cost = 0;
    double most = 0;
    uint32_t pc = 0;  // That has the most.
  };
  const auto place_of = [&](uint32_t pc) {
    const isa::SourceLine& source = kernel.code[pc].source;
    return source.line != 0 ? std::pair(source.file, source.line) : std::pair(UINT32_MAX, pc);
  };

  Culprit result;
  std::map<std::pair<uint32_t, uint32_t>, Place> places;
  std::vector<uint32_t> costly;
  for (uint32_t pc = 0; pc < instructions.size(); ++pc) {
    const double own = instructions[pc].thread_instructions != 0 ? cost(kernel.code[pc], instructions[pc]) : 0;
    if (own <= 0) continue;
    Place& place = places[place_of(pc)];
    place = {place.cost + own, std::max(place.most, own), own > place.most ? pc : place.pc};
    result.cost += own;
    costly.push_back(pc);
  }
  if (places.empty()) return result;

  const Place& worst = std::ranges::max_element(places, {}, [](const auto& each) { return each.second.cost; })->second;
  result.pc = worst.pc;
  for (const uint32_t pc : costly) {
    if (place_of(pc) == place_of(worst.pc) && kernel.code[pc].opcode == kernel.code[worst.pc].opcode)
      result.sum += instructions[pc];
  }
  for (const auto& [where, place] : places) result.other_lines += place.pc != worst.pc && place.cost * 10 >= worst.cost;
  return result;
}

stats::Finding Subject::finding(stats::Cause cause, double share, const Culprit& culprit) const {
  const isa::SourceLine& source = kernel.code[culprit.pc].source;
  return {.cause = cause,
          .share = std::min(share, 1.0),
          .pc = culprit.pc,
          .file = source.line != 0 ? kernel.files.at(source.file) : "",
          .line = source.line};
}

double Subject::share_of(std::initializer_list<stats::Stall> reasons) const {
  uint64_t sum = 0;
  for (const stats::Stall reason : reasons) sum += timing.stalls[reason];
  return ratio(sum, timing.warp_cycles);
}

double Subject::load(stats::Unit unit) const {
  return is_in_sm(unit) ? ratio(utilization[unit], active_share) : utilization[unit];
}

stats::Unit Subject::busiest() const {
  auto most = stats::Unit::issue;
  for (size_t i = 0; i < stats::unit_names.size(); ++i) {
    if (load(static_cast<stats::Unit>(i)) > load(most)) most = static_cast<stats::Unit>(i);
  }
  return most;
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace warpsim::advice
