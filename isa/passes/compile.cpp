// The order of the passes.
#include "isa/passes/compile.h"

#include <algorithm>
#include <vector>

#include "isa/abi.h"
#include "isa/lanes.h"
#include "isa/passes/emit.h"
#include "isa/passes/passes.h"
#include "isa/passes/refine.h"
#include "isa/passes/registers.h"
#include "isa/passes/ssa.h"

namespace warpsim::isa::passes {
namespace {

// ptxas counts two registers more than its code names.
constexpr uint32_t reserved_registers = 2;

void optimise(Function& function) {
  enter_ssa(function);
  expand(function);
  simplify(function);
  if (!function.debug) contract(function);
  fold_addresses(function);
  vectorise(function);
  hoist_invariants(function);
  if (unroll(function)) {
    simplify(function);
    fold_addresses(function);
    vectorise(function);
  }
  aggregate_atomics(function);
  simplify(function);
  hoist_invariants(function);
  split_wide(function);
  simplify(function);
  combine(function);
  predicate_branches(function);
  bundle(function);
}

// With nothing else to go by, ptxas fills the registers of the next step down in occupancy.
uint32_t natural_budget(uint32_t needed) {
  for (const uint32_t step : {32, 40, 48, 56, 64, 72, 80, 96, 128, 168}) {
    if (needed + needed / 8 + reserved_registers <= step) return step;
  }
  return hardware_registers;
}

void include(Footprint& total, const Footprint& part) {
  total.registers = std::max(total.registers, part.registers);
  total.barriers = std::max(total.barriers, part.barriers);
  total.stack_bytes = std::max(total.stack_bytes, part.stack_bytes);
  total.recursive |= part.recursive;
  total.polls |= part.polls;
  total.splits |= part.splits;
}

class Compiler {
 public:
  Compiler(Unit& unit, Kernel& kernel) : unit_(unit), kernel_(kernel), footprints_(unit.functions.size()) {}

  const Footprint& compile(uint32_t number, uint32_t depth = 0) {
    if (footprints_[number]) return *footprints_[number];
    check_nesting(depth, "calls");
    footprints_[number] = {.recursive = true, .polls = true, .splits = true};  // As its own callees find it.
    Function& function = unit_.functions[number];
    for (const uint32_t callee : function.callees) include(function.below, compile(callee, depth + 1));
    return footprints_[number].emplace(compile_body(function));
  }

 private:
  // How many registers the code should fit in.
  [[nodiscard]] uint32_t budget_for(Function& function) const {
    if (unit_.known_registers) return std::max(*unit_.known_registers, fewest_registers) - reserved_registers;
    return std::min(natural_budget(register_pressure(function)), unit_.max_registers) - reserved_registers;
  }

  // How many it may take before it spills. The vendor's compiler spills only when it is at its limit.
  [[nodiscard]] uint32_t spill_limit() const {
    if (!unit_.known_registers) return unit_.max_registers - reserved_registers;
    return *unit_.known_registers < unit_.max_registers ? 2 * hardware_registers : unit_.max_registers * 3 / 2;
  }

  Footprint compile_body(Function& function) {
    optimise(function);
    Footprint own{.registers = abi::first_argument, .polls = add_yields(function)};
    const Divergence divergence(function);
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      own.splits |= !divergence.converged(id) && function.blocks[id].end().opcode == Opcode::ret;
    }
    prepare_collectives(function, divergence);
    choose_uniform(function, divergence);
    const uint32_t budget = budget_for(function);
    legalise(function, divergence, budget);
    schedule(function, budget);
    share_counters(function);
    own.barriers = place_barriers(function, divergence);

    const uint32_t variable_bytes = function.frame_bytes;
    own.registers = std::max(own.registers, allocate_registers(function, budget, spill_limit()));
    kernel_.spill_bytes += function.frame_bytes - variable_bytes;
    include(own, function.below);
    own.stack_bytes += static_cast<uint32_t>(align_up(function.frame_bytes, stack_alignment));
    return own;
  }

  Unit& unit_;
  Kernel& kernel_;
  std::vector<std::optional<Footprint>> footprints_;
};

}  // namespace

uint32_t registers_within_bounds(uint32_t threads, uint32_t blocks) {
  constexpr uint64_t sub_cores = 4;
  constexpr uint64_t registers_per_lane = 512;  // In each sub-core.
  constexpr uint64_t granule = 8;
  const uint64_t warps = align_up(threads, warp_size) / warp_size * std::max(blocks, 1U);
  const uint64_t registers = registers_per_lane / (align_up(warps, sub_cores) / sub_cores) / granule * granule;
  return static_cast<uint32_t>(std::max(registers, 4 * granule));
}

void refine(Function& function) {
  constexpr int most_rounds = 8;  // Each unrolls at least one level of a nest of loops.
  promote_locals(function);
  enter_ssa(function);
  reduce_strength(function);
  for (int round = 0; round < most_rounds && peel_counted_loops(function); ++round) reduce_strength(function);
  fold_addresses(function);
  leave_ssa(function);
  promote_locals(function);
  place_locals(function);
  enter_ssa(function);
  reduce_strength(function);
  fold_addresses(function);
  share_loads(function);
  simplify(function);
  guard_chosen_loads(function);
  keep_collectives_rolled(function);
  leave_ssa(function);
  rotate_loops(function);
}

void compile(Unit& unit, Kernel& kernel) {
  const Footprint footprint = Compiler(unit, kernel).compile(0);
  kernel.registers =
      unit.known_registers.value_or(std::min(footprint.registers + reserved_registers, unit.max_registers));
  kernel.stack_bytes = footprint.stack_bytes;
  kernel.recursive = footprint.recursive || unit.allocates_on_stack;
  const std::vector<uint32_t> entries = emit(unit.functions, kernel);
  for (const auto& [pointer, number] : unit.pointers) kernel.functions[pointer] = entries[number];
}

}  // namespace warpsim::isa::passes
