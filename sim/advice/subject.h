// A timed launch that has finished, with the figures that all advice starts from.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>

#include "isa/program.h"
#include "sim/config/config.h"
#include "sim/gpu/observer.h"
#include "sim/stats/instruction_record.h"

namespace warpsim::advice {

// The source line, or with no lines the instruction, that has the most of some cost.
struct Culprit {
  // A sentence to end the evidence with, or nothing.
  [[nodiscard]] std::string elsewhere() const;

  double cost = 0;  // Of the whole kernel.
  uint32_t pc = 0;
  stats::InstructionRecord sum;  // Over that line's instructions of the same operation that have any of the cost.
  uint32_t other_lines = 0;      // That have a tenth as much, or more.
};

struct Subject {
  Subject(const config::Config& gpu, const gpu::ObservedLaunch& launch,
          std::span<const stats::InstructionRecord> records);

  using Cost = std::function<double(const isa::Instruction&, const stats::InstructionRecord&)>;
  [[nodiscard]] Culprit culprit(const Cost& cost) const;
  // One that names the culprit's line.
  [[nodiscard]] stats::Finding finding(stats::Cause cause, double share, const Culprit& culprit) const;

  [[nodiscard]] double count(const stats::Counter& counter) const {
    return static_cast<double>(timing.counts[counter]);
  }
  // Of all warp-cycles.
  [[nodiscard]] double share_of(std::initializer_list<stats::Stall> reasons) const;
  // The share of a unit's peak that was used, counting an SM only while it had work.
  [[nodiscard]] double load(stats::Unit unit) const;
  [[nodiscard]] stats::Unit busiest() const;
  [[nodiscard]] double highest_load() const { return load(busiest()); }

  const config::Config& config;
  const exec::LaunchRequest& request;
  const isa::Kernel& kernel;
  const stats::LaunchRecord& record;
  const stats::Timing& timing;
  std::span<const stats::InstructionRecord> instructions;

  uint64_t sms;
  uint64_t warps_per_block;
  double cycles;         // Less the fixed cost of a launch.
  double active_cycles;  // Summed over the SMs.
  double active_share;   // Of the SMs' cycles.
  stats::Utilization utilization;
};

// Whether each SM has its own, as opposed to L2, DRAM and the like.
constexpr bool is_in_sm(stats::Unit unit) { return unit < stats::Unit::l2; }

// 0 if `whole` is.
template <class Part, class Whole>
double ratio(Part part, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// "42%"
std::string percent(double share);

}  // namespace warpsim::advice
