#include "sim/advice/limit.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/report/wording.h"

namespace warpsim::advice {
namespace {

using stats::Stall;
using stats::Unit;

const stats::UnitName& name_of(Unit unit) { return stats::unit_names.at(static_cast<size_t>(unit)); }

// The reason for which warps most often could not issue.
Stall top_wait(stats::Stalls stalls) {
  stalls[Stall::selected] = stalls[Stall::not_selected] = 0;
  return static_cast<Stall>(std::ranges::max_element(stalls.cycles) - stalls.cycles.begin());
}

std::string_view way_forward(Unit unit) {
  switch (unit) {
    case Unit::dram:
      return "Only moving fewer bytes will make it much faster.";
    case Unit::l2:
      return "Touch fewer sectors, or reuse data in shared memory.";
    case Unit::l2_writes:
      return "Write whole sectors, and make fewer atomics.";
    case Unit::l1:
    case Unit::texture:
      return "Make fewer accesses, or reuse data in registers.";
    case Unit::constant:
      return "They give a warp one address at a time, so its lanes should read the same.";
    case Unit::dispatch:
      return "Use fewer blocks, each with more work.";
    default:
      return "Only fewer or cheaper instructions will make it much faster.";
  }
}

std::string use_of(const Subject& subject, Unit unit) {
  const std::string overall = percent(subject.utilization[unit]);
  constexpr double least_worth_telling = 0.05;
  if (subject.load(unit) - subject.utilization[unit] < least_worth_telling) return overall + " of the peak";
  return fmt::format("{} of the peak, but {} on the SMs that had work", overall, percent(subject.load(unit)));
}

stats::Limit throughput(const Subject& subject, Unit unit) {
  return {std::string(name_of(unit).name), fmt::format("Limited by {}", name_of(unit).meaning),
          fmt::format("Once launched, it used {}. {}", use_of(subject, unit), way_forward(unit))};
}

// Warps queue for the memory system, though no unit is near its peak in bytes.
stats::Limit requests(double queueing) {
  return {"requests", "Limited by the rate of memory requests",
          fmt::format("Warps spent {} of their time queueing to send them. Make fewer accesses, to fewer cache lines.",
                      percent(queueing))};
}

stats::Limit latency(const Subject& subject, Unit busiest) {
  const Stall wait = top_wait(subject.timing.stalls);
  const stats::StallName& reason = stats::stall_names.at(static_cast<size_t>(wait));
  return {"latency", "Limited by latency",
          fmt::format("Warps spent {} of their time on {}: {}. The busiest unit, {}, used {}.",
                      percent(subject.share_of({wait})), reason.name, reason.meaning, name_of(busiest).name,
                      use_of(subject, busiest))};
}

stats::Limit limit_within(const Subject& subject) {
  const Unit busiest = subject.busiest();
  if (subject.load(busiest) >= saturated) return throughput(subject, busiest);
  const double queueing = subject.share_of({Stall::lg_throttle, Stall::tex_throttle, Stall::drain});
  return queueing >= 1.0 / 3 ? requests(queueing) : latency(subject, busiest);
}

}  // namespace

stats::Limit limit_of(const Subject& subject) {
  const double fixed = ratio(subject.timing.launch_cycles, subject.timing.cycles);
  stats::Limit within = limit_within(subject);
  if (fixed < 0.5) return within;
  within.title.front() = 'l';
  return {"launch", "Limited by the fixed cost of a launch",
          fmt::format("That is {} of its time, so give each launch more work. The other {} are {}.", percent(fixed),
                      report::counted(static_cast<uint64_t>(subject.cycles), "cycle"), within.title)};
}

}  // namespace warpsim::advice
