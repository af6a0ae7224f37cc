// Findings about the addresses that a warp's lanes use.
#include <fmt/core.h>

#include <algorithm>

#include "isa/types.h"
#include "sim/advice/findings.h"
#include "sim/config/memory_parameters.h"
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
bool is_global_atomic(const InstructionRecord& record) { return record.highest_atomic != 0; }
bool is_constant(const Instruction& instruction) { return isa::pipe_of(instruction) == isa::Pipe::constant; }
double extra_passes(const InstructionRecord& record) {
  return static_cast<double>(record.passes - record.ideal_passes);
}

std::string_view verb_of(const Instruction& instruction) {
  using enum isa::Opcode;
  if (is_atomic(instruction)) return "atomic";
  return instruction.opcode == st || instruction.opcode == stmatrix ? "store" : "load";
}

// The sentence that ends the evidence, if any.
std::string elsewhere(const Culprit& culprit) {
  return culprit.other_lines == 0 ? ""
                                  : fmt::format(" The same goes for {}.", counted(culprit.other_lines, "other place"));
}

// Of all that goes through L1.
double share_of_sectors(const Subject& subject, double sectors) {
  uint64_t all = 0;
  for (const InstructionRecord& record : subject.instructions) all += record.sectors;
  return ratio(sectors, all);
}

// Roughly how much of the time would go if global and local memory cost nothing.
double memory_pressure(const Subject& subject) {
  return std::max({subject.share_of({Stall::long_scoreboard, Stall::lg_throttle, Stall::drain}),
                   subject.load(stats::Unit::l2), subject.load(stats::Unit::dram)});
}

// Extra passes fill a unit that the SM's warps share, and also hold up their own warp.
double share_of_passes(const Subject& subject, double passes, double unit_cycles, double warp_cycles) {
  return std::max(ratio(passes * unit_cycles, subject.active_cycles),
                  ratio(passes * warp_cycles, subject.timing.warp_cycles));
}

uint64_t atomic_bytes(const InstructionRecord& record) {
  return record.highest_atomic - record.lowest_atomic + memory::line_bytes;
}

bool is_contended(const InstructionRecord& record) {
  constexpr uint64_t atomics_per_word = 4;
  return is_global_atomic(record) && (record.passes >= 2 * record.ideal_passes ||
                                      record.enabled_lanes >= atomics_per_word * atomic_bytes(record) / 4);
}

stats::Finding global_atomics(const Subject& subject) {
  const config::Config& config = subject.config;
  const Culprit culprit = subject.culprit([&](const Instruction& instruction, const InstructionRecord& record) {
    if (!is_contended(record)) return 0.0;
    // Each slice of L2 that holds some of the words takes its atomics one after another.
    const uint64_t slices =
        std::clamp<uint64_t>(atomic_bytes(record) / config[config::l2::interleave], 1, config[config::l2::slices]);
    const bool floating = isa::is_float(instruction.type());
    return ratio(record.passes, slices) *
           config[floating ? config::l2::float_atomic_interval : config::l2::atomic_interval];
  });
  if (culprit.cost == 0) return {};

  const InstructionRecord& sum = culprit.sum;
  stats::Finding finding = subject.finding(Cause::contended_atomics, ratio(culprit.cost, subject.cycles), culprit);
  const double turns = ratio(sum.passes, sum.ideal_passes);
  finding.evidence = turns >= 2 ? fmt::format("{} go to global memory, with {:.1f} of a warp's lanes on the same word",
                                              counted(sum.enabled_lanes, "atomic"), turns)
                                : fmt::format("{} fall within {} of global memory",
                                              counted(sum.enabled_lanes, "atomic"), counted(atomic_bytes(sum), "byte"));
  finding.evidence += ", and L2 does them in turn." + elsewhere(culprit);
  finding.cure = "Add up in registers or shared memory first, so that each block makes one atomic for each word.";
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
      ratio(culprit.sum.passes, culprit.sum.requests), elsewhere(culprit));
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

  const double pressure = std::max(memory_pressure(subject), subject.load(stats::Unit::l1));
  stats::Finding finding =
      subject.finding(Cause::uncoalesced_access, share_of_sectors(subject, culprit.cost) * pressure, culprit);
  const InstructionRecord& sum = culprit.sum;
  finding.evidence = fmt::format("A warp's {} touches {:.1f} sectors, where {:.1f} could hold its data.{}",
                                 verb_of(subject.kernel.code[culprit.pc]), ratio(sum.sectors, sum.requests),
                                 ratio(sum.ideal_sectors, sum.requests), elsewhere(culprit));
  finding.cure =
      "Give neighbouring threads neighbouring addresses: swap the indices, use an array for each field, or reorder "
      "through shared memory.";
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
                                 ratio(sum.ideal_passes, sum.requests), elsewhere(culprit));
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
                                 ratio(culprit.sum.passes, culprit.sum.requests), elsewhere(culprit));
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
  const double pressure = std::max(memory_pressure(subject), subject.load(stats::Unit::l1));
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
