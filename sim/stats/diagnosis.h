// What limits a timed launch, and what could be done about it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/stats/cause.h"

namespace warpsim::stats {

// The parts of a GPU that have a peak rate. Those before `l2` are in each SM.
enum class Unit : uint8_t {
  issue,
  fma,
  alu,
  fp16,
  fp64,
  xu,
  tensor,
  l1,
  texture,
  constant,
  l2,
  l2_writes,
  dram,
  dispatch
};

struct UnitName {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array unit_names{
    UnitName{"issue", "the warp schedulers' issue slots"},
    UnitName{"fma", "the FP32 and integer-multiply units"},
    UnitName{"alu", "the integer and logic units"},
    UnitName{"fp16", "the half-precision units"},
    UnitName{"fp64", "the double-precision units"},
    UnitName{"xu", "the special-function units"},
    UnitName{"tensor", "the tensor cores"},
    UnitName{"l1", "L1 and shared memory's bandwidth"},
    UnitName{"texture", "the texture units"},
    UnitName{"constant", "the constant caches"},
    UnitName{"l2", "L2's bandwidth"},
    UnitName{"l2_writes", "the rate at which L2 takes stores and atomics"},
    UnitName{"dram", "DRAM's bandwidth"},
    UnitName{"dispatch", "the rate at which blocks are handed out"},
};

// For each unit, the share of its peak rate that a launch used, leaving out the launch's fixed cost.
struct Utilization {
  std::array<double, unit_names.size()> shares{};

  double& operator[](Unit unit) { return shares[static_cast<size_t>(unit)]; }
  double operator[](Unit unit) const { return shares[static_cast<size_t>(unit)]; }
};

struct Limit {
  std::string kind;  // A unit's name, "latency" or "launch".
  std::string title;
  std::string text;
};

// What a launch takes once a finding's cost is gone.
struct Explanation {
  uint64_t cycles = 0;
  bool simulated = true;  // Or else a bound, from the launch's own figures.
  std::string text;
};

struct Finding {
  Cause cause = Cause::none;
  double share = 0;            // Roughly how much of the time it costs, leaving out the launch's fixed cost.
  std::optional<uint32_t> pc;  // The instruction that is most to blame.
  std::string file;
  uint32_t line = 0;  // 0 if unknown.
  std::string evidence;
  std::string cure;
  std::optional<Explanation> explained;
};

struct Diagnosis {
  Utilization utilization;
  Limit limit;
  std::vector<Finding> advice;  // Worst first.
};

}  // namespace warpsim::stats
