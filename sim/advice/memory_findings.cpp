// Findings about the addresses that a warp's lanes use.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/advice/findings.h"
#include "sim/advice/utilization.h"
#include "sim/config/sm_parameters.h"
#include "sim/memory/request.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"

namespace warpsim::advice {
namespace {

using isa::Instruction;
using report::counted;
using report::with_commas;
using stats::Cause;
using stats::InstructionRecord;
using stats::Stall;

bool is_atomic(const Instruction& instruction) { return instruction.opcode == isa::Opcode::atom; }
bool is_global_atomic(const InstructionRecord& record) { return atomic_bytes(record) != 0; }
bool is_constant(const Instruction& instruction) { return isa::pipe_of(instruction) == isa::Pipe::constant; }
double extra_passes(const InstructionRecord& record) {
  return static_cast<double>(record.passes - record.ideal_passes);
}

std::string_view verb_of(const Instruction& instruction) {
  using enum isa::Opcode;
  if (is_atomic(instruction)) return "atomic";
  return instruction.opcode == st || instruction.opcode == stmatrix ? "store" : "load";
}

// Of all that goes through L1.
double share_of_sectors(const Subject& subject, double sectors) {
  uint64_t all = 0;
  for (const InstructionRecord& record : subject.instructions) all += record.sectors;
  return ratio(sectors, all);
}

// How busy the busiest part of the memory system is, of those that loads use, or writes too.
double memory_load(const Subject& subject, bool writes) {
  using enum stats::Unit;
  return std::max({subject.load(l1), subject.load(l2), writes ? subject.load(l2_writes) : 0, subject.load(dram)});
}

// Whether warps wait for memory, and a good part of what moved between L1 and L2 can have been of no use.
bool wastes_traffic(const Subject& subject) {
  constexpr double least_excess = 4.0 / 3;  // A quarter of it is waste.
  constexpr double least_waiting = 0.2;
  uint64_t needed = 0;
  for (const InstructionRecord& record : subject.instructions) needed += record.ideal_sectors;
  return ratio(stats::l2_sectors.of(subject.timing.counts), needed) >= least_excess &&
         subject.share_of({Stall::long_scoreboard, Stall::lg_throttle, Stall::drain}) >= least_waiting;
}

// Extra passes fill a unit that the SM's warps share, and also hold up their own warp.
double share_of_passes(const Subject& subject, double passes, double unit_cycles, double warp_cycles) {
  return std::max(ratio(passes * unit_cycles, subject.active_cycles),
                  ratio(passes * warp_cycles, subject.timing.warp_cycles));
}

// Whether lanes of a warp meet on one word, or many atomics fall on each.
bool is_contended(const InstructionRecord& record) {
  constexpr uint64_t atomics_per_word = 4;
  return is_global_atomic(record) && (record.passes >= 2 * record.ideal_passes ||
                                      record.enabled_lanes >= atomics_per_word * atomic_bytes(record) / 4);
}

stats::Finding global_atomics(const Subject& subject) {
  const Culprit culprit = subject.culprit([&](const Instruction& instruction, const InstructionRecord& record) {
    return is_contended(record) ? atomic_cycles(subject.config, instruction, record) : 0;
  });
  // A slice that is seldom busy keeps up, and warps need not wait for it.
  constexpr double least_busy = 0.25;
  const double busy = ratio(culprit.cost, subject.cycles);
  if (busy < least_busy) return {};

  const InstructionRecord& sum = culprit.sum;
  stats::Finding finding = subject.finding(Cause::contended_atomics, busy, culprit);
  const double turns = ratio(sum.passes, sum.ideal_passes);
  finding.evidence = turns >= 2 ? fmt::format("{} go to global memory, with {:.1f} of a warp's lanes on the same word",
                                              counted(sum.enabled_lanes, "atomic"), turns)
                                : fmt::format("{} fall within {} of global memory",
                                              counted(sum.enabled_lanes, "atomic"), counted(atomic_bytes(sum), "byte"));
  finding.evidence += ", and L2 does them in turn." + culprit.elsewhere();
  const bool once_a_block =
      sum.enabled_lanes <= subject.request.grid.count() * (turns >= 2 ? 1 : atomic_bytes(sum) / 4);
  finding.cure =
      once_a_block ? "Use fewer blocks, each with more work, or spread the atomics over several copies of the counters."
                   : "Add up in registers or shared memory first, so that each block makes one atomic for each word.";
  return finding;
}

stats::Finding shared_atomics(const Subject& subject) {
  const Culprit culprit = subject.culprit([](const Instruction& instruction, const InstructionRecord& record) {
    return is_atomic(instruction) && !is_global_atomic(record) ? extra_passes(record) : 0;
  });
  if (culprit.cost == 0) return {};

  const double interval = subject.config[config::shared::atomic_interval];
  const auto delay = static_cast<double>(subject.config[config::lsu::warp_pass_interval]);
  stats::Finding finding =
      subject.finding(Cause::contended_atomics, share_of_passes(subject, culprit.cost, interval, delay), culprit);
  finding.evidence = fmt::format(
      "Each atomic in shared memory takes {:.1f} passes, since lanes on the same word or bank take turns.{}",
      ratio(culprit.sum.passes, culprit.sum.requests), culprit.elsewhere());
  finding.cure = "Add up in registers or with warp shuffles first, or give lanes separate copies of the counters.";
  return finding;
}

}  // namespace

stats::Finding uncoalesced_access(const Subject& subject) {
  // An access that is merely out of line with the sectors touches up to half as many again.
  constexpr double least_excess = 1.6;
  const Culprit culprit = subject.culprit([](const Instruction& instruction, const InstructionRecord& record) {
    const bool counts = record.local_sectors == 0 && isa::pipe_of(instruction) != isa::Pipe::tex &&
                        !is_contended(record) && ratio(record.sectors, record.ideal_sectors) >= least_excess;
    return counts ? static_cast<double>(record.sectors - record.ideal_sectors) : 0;
  });
  if (culprit.cost == 0) return {};

  // Extra sectors cost bandwidth, and add little to the latency. They matter less still if another unit is busier.
  const std::string_view verb = verb_of(subject.kernel.code[culprit.pc]);
  const double load = memory_load(subject, verb != "load");
  const double share =
      share_of_sectors(subject, culprit.cost) * load * std::pow(ratio(load, subject.highest_load()), 3);
  stats::Finding finding = subject.finding(Cause::uncoalesced_access,
                                           wastes_traffic(subject) ? std::max(share, least_share) : share, culprit);
  finding.cure =
      "Give neighbouring threads neighbouring addresses: swap the indices, use an array for each field, or reorder "
      "through shared memory.";
  const InstructionRecord& sum = culprit.sum;
  finding.evidence =
      fmt::format("A warp's {} touches {:.1f} sectors, where {:.1f} could hold its data.{}", verb,
                  ratio(sum.sectors, sum.requests), ratio(sum.ideal_sectors, sum.requests), culprit.elsewhere());
  return finding;
}

stats::Finding bank_conflicts(const Subject& subject) {
  const Culprit culprit = subject.culprit([](const Instruction& instruction, const InstructionRecord& record) {
    return is_atomic(instruction) || is_constant(instruction) ? 0 : extra_passes(record);
  });
  if (culprit.cost == 0) return {};

  const auto delay = static_cast<double>(subject.config[config::lsu::warp_pass_interval]);
  stats::Finding finding =
      subject.finding(Cause::bank_conflicts, share_of_passes(subject, culprit.cost, 1, delay), culprit);
  const InstructionRecord& sum = culprit.sum;
  finding.evidence = fmt::format("A warp's {} takes {:.1f} passes over shared memory's banks, where {:.1f} would do.{}",
                                 verb_of(subject.kernel.code[culprit.pc]), ratio(sum.passes, sum.requests),
                                 ratio(sum.ideal_passes, sum.requests), culprit.elsewhere());
  finding.cure = fmt::format(
      "Words that are {} apart share a bank. Pad each row by one element, or give neighbouring lanes neighbouring "
      "words.",
      subject.config[config::shared::banks]);
  return finding;
}

stats::Finding contended_atomics(const Subject& subject) {
  return std::ranges::max(global_atomics(subject), shared_atomics(subject), {}, &stats::Finding::share);
}

stats::Finding scattered_constants(const Subject& subject) {
  const Culprit culprit = subject.culprit([](const Instruction& instruction, const InstructionRecord& record) {
    return is_constant(instruction) ? extra_passes(record) : 0;
  });
  if (culprit.cost == 0) return {};

  const double share = share_of_passes(subject, culprit.cost, subject.config[config::constant::interval],
                                       static_cast<double>(subject.config[config::constant::replay]));
  stats::Finding finding = subject.finding(Cause::scattered_constants, share, culprit);
  finding.evidence = fmt::format("A warp's lanes read {:.1f} different constants, and the cache gives one at a time.{}",
                                 ratio(culprit.sum.passes, culprit.sum.requests), culprit.elsewhere());
  finding.cure = "Keep a table that each lane indexes differently in shared or global memory.";
  return finding;
}

stats::Finding local_memory(const Subject& subject) {
  const Culprit culprit = subject.culprit(
      [](const Instruction&, const InstructionRecord& record) { return static_cast<double>(record.local_sectors); });
  if (culprit.cost == 0) return {};

  const stats::LaunchRecord& record = subject.record;
  const bool spilt = record.spill_bytes * 2 > record.stack_bytes;
  const double traffic = share_of_sectors(subject, culprit.cost);
  const double pressure =
      std::max(memory_load(subject, true), subject.share_of({Stall::long_scoreboard, Stall::lg_throttle}));
  stats::Finding finding = subject.finding(spilt ? Cause::spills : Cause::local_memory, traffic * pressure, culprit);
  const std::string cost = fmt::format("That makes {}, {} of all that went through L1.",
                                       counted(static_cast<uint64_t>(culprit.cost), "sector"), percent(traffic));
  if (spilt) {
    finding.evidence =
        fmt::format("Each thread spills {} to local memory, beyond its {}. {}", counted(record.spill_bytes, "byte"),
                    counted(record.registers_per_thread, "register"), cost);
    finding.cure = "Allow more registers (launch bounds, --max-registers), or keep fewer values live: unroll less.";
  } else {
    finding.evidence =
        fmt::format("Each thread keeps {} bytes in local memory. {}", with_commas(record.stack_bytes), cost);
    finding.cure =
        "An array stays in registers only if every index is a constant. Unroll its loops, or move it to shared memory.";
  }
  return finding;
}

}  // namespace warpsim::advice
