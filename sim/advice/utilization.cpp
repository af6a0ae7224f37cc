#include "sim/advice/utilization.h"

#include <algorithm>
#include <array>
#include <map>

#include "isa/types.h"
#include "sim/config/memory_parameters.h"
#include "sim/config/sm_parameters.h"
#include "sim/sm/op_costs.h"
#include "sim/stats/counters.h"

namespace warpsim::advice {
namespace {

// Summed over the GPU. The three queues stand for the constant cache, L1 and the texture unit.
class BusyCycles {
 public:
  explicit BusyCycles(const Subject& subject) : config_(subject.config) {
    for (size_t pc = 0; pc < subject.instructions.size(); ++pc) add(subject.kernel.code[pc], subject.instructions[pc]);
  }

  double operator[](sm::Unit unit) const { return cycles_.at(static_cast<size_t>(unit)); }

 private:
  void add(const isa::Instruction& instruction, const stats::InstructionRecord& record) {
    const auto issues = static_cast<double>(record.stalls[stats::Stall::selected]);
    if (issues == 0) return;
    const isa::Pipe own = isa::pipe_of(instruction);
    if (own == isa::Pipe::constant)
      return add(sm::Unit::short_queue, static_cast<double>(record.passes) * config_[config::constant::interval]);
    const sm::TimedOp op = sm::cost_of(instruction, own, config_);
    if (op.unit >= sm::Unit::short_queue) {
      const sm::Unit pipe = op.unit == sm::Unit::texture_queue ? op.unit : sm::Unit::global_queue;
      return add(pipe, ratio(record.pipe_ticks, memory::ticks_per_cycle));
    }
    // The earlier issues of a sequence go to the units that sm::TimedCode gives them.
    const isa::Cost& cost = instruction.cost;
    const double each = issues / std::max<uint16_t>(cost.issues, 1);
    const double slow = std::min(each * cost.xu_issues, issues - each);
    const sm::TimedOp usual = op.variable ? sm::cost_of(instruction, isa::Pipe::alu, config_) : op;
    add(op.unit, each * op.interval);
    add(sm::Unit::xu, slow * static_cast<double>(config_[config::xu.interval]));
    add(usual.unit, (issues - each - slow) * usual.interval);
  }
  void add(sm::Unit unit, double cycles) { cycles_.at(static_cast<size_t>(unit)) += cycles; }

  const config::Config& config_;
  std::array<double, sm::unit_count> cycles_{};
};

// Of a write's flits, those for another partition also take the link.
double write_cycles(const Subject& subject) {
  const config::Config& config = subject.config;
  const uint64_t partitions = config[config::l2::partitions];
  const double each = std::max(ratio(config[config::l2::flit_interval], config[config::l2::slices]),
                               ratio(partitions - 1, partitions) / config[config::l2::link_rate]);
  double longest = each * subject.count(stats::l2_write_flits);
  std::map<uint64_t, double> atomics;  // Instructions whose stretches start together share their slices.
  for (size_t pc = 0; pc < subject.instructions.size(); ++pc) {
    const stats::InstructionRecord& record = subject.instructions[pc];
    if (atomic_bytes(record) == 0) continue;
    double& cycles = atomics[record.lowest_atomic / config[config::l2::interleave]];
    cycles += atomic_cycles(config, subject.kernel.code[pc], record);
    longest = std::max(longest, cycles);
  }
  return longest;
}

}  // namespace

uint64_t atomic_bytes(const stats::InstructionRecord& record) {
  return record.highest_atomic == 0 ? 0 : record.highest_atomic - record.lowest_atomic + memory::line_bytes;
}

double atomic_cycles(const config::Config& config, const isa::Instruction& instruction,
                     const stats::InstructionRecord& record) {
  if (atomic_bytes(record) == 0) return 0;
  const uint64_t interleave = config[config::l2::interleave];
  const uint64_t slices =
      std::min(record.highest_atomic / interleave - record.lowest_atomic / interleave + 1, config[config::l2::slices]);
  const bool floating = isa::is_float(instruction.type());
  return ratio(record.passes, slices) *
         config[floating ? config::l2::float_atomic_interval : config::l2::atomic_interval];
}

stats::Utilization utilization_of(const Subject& subject) {
  using enum stats::Unit;
  const BusyCycles busy(subject);
  const stats::Timing& timing = subject.timing;
  const double sub_cores = timing.peak_ipc;
  stats::Utilization utilization;
  const auto set = [&](stats::Unit unit, double used, double peak_per_cycle) {
    utilization[unit] = std::min(ratio(used, peak_per_cycle * subject.cycles), 1.0);
  };

  set(issue, static_cast<double>(subject.record.warp_instructions), sub_cores);
  // Single precision may use either half of the unit, but integers only one.
  set(fma, std::max(busy[sm::Unit::imad], (busy[sm::Unit::imad] + busy[sm::Unit::fma]) / 2), sub_cores);
  set(alu, busy[sm::Unit::alu], sub_cores);
  set(fp16, busy[sm::Unit::fp16], sub_cores);
  set(fp64, busy[sm::Unit::fp64], sub_cores);
  set(xu, busy[sm::Unit::xu], sub_cores);
  set(tensor, busy[sm::Unit::tensor], sub_cores);
  set(l1, busy[sm::Unit::global_queue], static_cast<double>(subject.sms));
  set(texture, busy[sm::Unit::texture_queue], static_cast<double>(subject.sms));
  set(constant, busy[sm::Unit::short_queue], static_cast<double>(subject.sms));
  set(l2, stats::l2_sectors.of(timing.counts) * memory::sector_bytes, timing.peak_l2_bytes_per_cycle);
  set(l2_writes, write_cycles(subject), 1);
  set(dram, subject.count(stats::dram_read_bytes) + subject.count(stats::dram_write_bytes),
      timing.peak_dram_bytes_per_cycle);
  set(dispatch, static_cast<double>(subject.request.grid.count()) * subject.config[config::launch::block_interval], 1);
  return utilization;
}

}  // namespace warpsim::advice
