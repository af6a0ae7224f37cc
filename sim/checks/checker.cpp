#include "sim/checks/checker.h"

#include <algorithm>
#include <utility>

#include "sim/exec/fault.h"

namespace warpsim::checks {

using Role = Site::Role;

Checker::BlockChecks::BlockChecks(const exec::Launch& owner, Code& facts, DeviceRaces& device, Findings& findings)
    : launch(owner),
      code(facts),
      races(device, facts, findings),
      unset(owner, facts, findings),
      masks(facts, findings),
      arrays(owner, facts, findings),
      async_copies(owner, facts, findings) {}

void Checker::launch_started(const exec::Launch& launch) {
  Code& code = codes_.try_emplace(&launch.loaded(), launch.loaded()).first->second;
  const std::shared_ptr<Work>& work = races_.streams.launch(launch.grid_id() - 1);
  work->signals = code.signals();
  races_.grids.start({&code, work, launch.grid_id(), launch.request().grid, launch.request().block});
}

void Checker::launch_ended(const exec::Launch& launch) {
  std::erase_if(running_, [&](const auto& entry) { return &entry.second->launch == &launch; });
  std::erase_if(spare_, [&](const auto& checks) { return &checks->launch == &launch; });
  last_block_ = nullptr;
  races_.end_launch(launch.grid_id());
}

void Checker::block_started(const exec::Block& block) {
  const exec::Launch& launch = block.launch();
  std::unique_ptr<BlockChecks>& checks = running_[&block];
  const auto spare = std::ranges::find_if(spare_, [&](const auto& each) { return &each->launch == &launch; });
  if (spare == spare_.end()) {
    checks = std::make_unique<BlockChecks>(launch, codes_.at(&launch.loaded()), races_, findings_);
  } else {
    checks = std::exchange(*spare, std::move(spare_.back()));
    spare_.pop_back();
  }
  checks->races.start(block);
  checks->unset.start();
  checks->arrays.start();
  checks->async_copies.start();
  checks->masks.start(block.warps().size());
}

void Checker::block_ended(const exec::Block& block) {
  spare_.push_back(std::move(running_.extract(&block).mapped()));
  last_block_ = nullptr;
}

Checker::BlockChecks& Checker::look_up(const exec::Block& block) {
  last_checks_ = running_.at(&block).get();
  last_block_ = &block;
  return *last_checks_;
}

uint32_t Checker::place_to_name(const BlockChecks& checks, const exec::Execution& execution) {
  const uint32_t caller = checks.callers[execution.warp.index()];
  return checks.code[execution.pc].in_library && caller != 0 ? caller : execution.pc;
}

void Checker::before(const exec::Execution& execution) {
  BlockChecks& checks = checks_of(execution.warp.block());
  const Site& site = checks.code[execution.pc];
  if (site.role != Role::other || checks.unset.taints(execution.warp.index()).may_concern(site))
    before_special(checks, execution);
}

[[gnu::noinline]] void Checker::before_special(BlockChecks& checks, const exec::Execution& execution) {
  const unsigned warp = execution.warp.index();
  const Site& site = checks.code[execution.pc];
  const uint32_t pc = place_to_name(checks, execution);
  if (checks.unset.taints(warp).may_concern(site)) checks.unset.before(execution, pc);
  if (execution.lanes == 0) return;
  Order& order = checks.races.order();
  switch (site.role) {
    case Role::fence:
      return order.fence(warp, execution.op.instruction->modifiers.has_any({isa::Modifier::gpu, isa::Modifier::sys}));
    case Role::barrier:
      return order.arrive(warp);
    case Role::warp_sync:
      return checks.masks.sync(execution, pc);
    case Role::converged_sync:
      checks.masks.collective(execution, pc);
      return order.sync_lanes(warp, execution.lanes, execution.warp.alive());
    case Role::collective:
      return checks.unset.shuffled_from_outside(execution, pc, checks.masks.collective(execution, pc));
    case Role::exit:
      return checks.masks.exit(execution);
    case Role::call:
      if (!site.in_library) checks.callers[warp] = execution.pc;
      return;
    case Role::commit:
      return checks.async_copies.commit(warp);
    case Role::wait:
      return checks.async_copies.wait(execution);
    case Role::other:
      return;
  }
}

void Checker::access(const exec::Execution& execution, const isa::Footprint& footprint, isa::Place place) {
  if (footprint.space == isa::Space::constant) return;
  BlockChecks& checks = checks_of(execution.warp.block());
  const uint32_t pc = place_to_name(checks, execution);
  const exec::Allocation* const allocation =
      footprint.space == isa::Space::global ? memory_.find(footprint.lowest) : nullptr;
  if (footprint.space != isa::Space::local) checks.races.access(execution, pc, footprint, place, allocation);
  if (footprint.space == isa::Space::shared) {
    checks.arrays.access(execution, pc, footprint);
    checks.async_copies.access(execution, pc, footprint);
  }
  if (allocation == nullptr) return checks.unset.access(execution, pc, footprint, nullptr, 0);
  copy_races_.access(execution, pc, footprint);
  checks.unset.access(execution, pc, footprint, &set_bytes_of(*allocation), allocation->address);
}

void Checker::applied(const exec::Warp& warp, const isa::Footprint& footprint) {
  if (footprint.kind == isa::Footprint::Kind::store || !running_.contains(&warp.block())) return;
  checks_of(warp.block()).races.applied(warp.index(), footprint);
}

void Checker::barrier_opened(const exec::Block& block, uint32_t arrived, uint32_t waiting) {
  checks_of(block).races.open_barrier(arrived, waiting, block.live_warps());
}

void Checker::lanes_met(const exec::Warp& warp, isa::LaneMask lanes) {
  BlockChecks& checks = checks_of(warp.block());
  checks.races.order().sync_lanes(warp.index(), lanes, warp.alive());
  checks.masks.met(warp, lanes);
}

void Checker::halted(const exec::Block& block, const exec::Fault& fault) {
  if (fault.kind != exec::Fault::Kind::deadlock) return;
  for (const exec::Warp& warp : block.warps()) checks_of(block).masks.deadlocked(warp);
}

// What the host can write by itself, it may have.
void Checker::allocated(const exec::Allocation& allocation) {
  set_bytes_[&allocation] = SetBytes(allocation.kind == exec::Allocation::Kind::device ? allocation.size : 0);
}

void Checker::freed(const exec::Allocation& allocation) {
  set_bytes_.erase(&allocation);
  races_.histories.erase(&allocation);
  copy_races_.freed(allocation);
}

void Checker::host_wrote(uint64_t address, uint64_t bytes) {
  copy_races_.copy(address, bytes, true);
  if (const exec::Allocation* const allocation = memory_.find(address))
    set_bytes_of(*allocation).set(address - allocation->address, bytes);
}

void Checker::host_copied(uint64_t to, uint64_t from, uint64_t bytes) {
  const exec::Allocation* const target = memory_.find(to);
  const exec::Allocation* const source = memory_.find(from);
  if (source == nullptr) return host_wrote(to, bytes);
  copy_races_.copy(from, bytes, false);
  if (target == nullptr) return;
  copy_races_.copy(to, bytes, true);
  set_bytes_of(*target).copy(to - target->address, set_bytes_of(*source), from - source->address, bytes);
}

}  // namespace warpsim::checks
