// Findings about lanes that sit idle while their warp issues.
#include <fmt/core.h>

#include <algorithm>

#include "isa/lanes.h"
#include "sim/advice/findings.h"
#include "sim/report/wording.h"

namespace warpsim::advice {
namespace {

using stats::Cause;
using stats::InstructionRecord;
using stats::Stall;

// In the average warp of a block.
double lanes_with_threads(const Subject& subject) {
  return ratio(subject.request.block.count(), subject.warps_per_block);
}

// Roughly how much of the time follows from the number of instructions issued.
double issue_pressure(const Subject& subject) {
  const double computing =
      subject.share_of({Stall::selected, Stall::not_selected, Stall::wait, Stall::short_scoreboard,
                        Stall::math_pipe_throttle, Stall::dispatch_stall, Stall::branch_resolving});
  return std::max(computing, subject.load(stats::Unit::issue));
}

double lanes_that_leave_early(const isa::Instruction& instruction, const InstructionRecord& record) {
  const bool leaves = instruction.opcode == isa::Opcode::exit && record.enabled_lanes != record.thread_instructions;
  return leaves ? static_cast<double>(record.enabled_lanes) : 0;
}

}  // namespace

stats::Finding divergence(const Subject& subject) {
  Culprit culprit = subject.culprit([](const isa::Instruction&, const InstructionRecord& record) {
    return static_cast<double>(record.divergent_branches);
  });
  if (culprit.cost == 0) culprit = subject.culprit(lanes_that_leave_early);
  if (culprit.cost == 0) return {};

  const double lanes = ratio(subject.record.thread_instructions, subject.record.warp_instructions);
  const double idle = 1 - lanes / lanes_with_threads(subject);
  const uint64_t splits = culprit.sum.divergent_branches;
  // A few threads that leave at the edge of the data are no fault.
  constexpr double least_idle_from_exits = 0.25;
  if (splits == 0 && idle < least_idle_from_exits) return {};
  stats::Finding finding = subject.finding(Cause::divergence, idle * issue_pressure(subject), culprit);
  finding.cure =
      "A warp runs each path in turn, and each loop until its last lane is done. Give its threads similar work: sort "
      "the items, or branch by warp.";
  const std::string how = splits == 0 ? "Some leave here, and the rest run on"
                                      : "This branch split a warp " + report::counted(splits, "time");
  finding.evidence =
      fmt::format("On average {:.1f} of a warp's 32 lanes are active. {}.{}", lanes, how, culprit.elsewhere());
  return finding;
}

stats::Finding partial_warps(const Subject& subject) {
  const uint64_t threads = subject.request.block.count();
  const double idle = 1 - lanes_with_threads(subject) / isa::warp_size;
  // A grid that fits in one warp an SM loses nothing by it.
  if (idle == 0 || subject.request.grid.count() <= subject.sms) return {};
  return {.cause = Cause::partial_warps,
          .share = idle * (1 - subject.load(stats::Unit::dram)),
          .evidence = fmt::format("A block has {}, so {} of its warps' lanes never work.",
                                  report::counted(threads, "thread"), percent(idle)),
          .cure = "Make the block a multiple of 32 threads."};
}

}  // namespace warpsim::advice
