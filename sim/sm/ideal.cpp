#include "sim/sm/ideal.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "sim/sm/coalescer.h"

namespace warpsim::sm {
namespace {

using exec::Access;
using exec::Address;
using exec::Space;
using stats::Cause;

void pack(Access& access, Address base) {
  access.pattern = Access::Pattern::unit;
  access.base = base;
  access.lanes = isa::all_lanes >> (isa::warp_size - std::popcount(access.lanes));
}

// Packs the lanes into one of the aligned pieces of memory that they touch. Which one follows from the first address,
// so that accesses to neighbouring fields or columns take different pieces, and a repeated access takes the same. The
// data thus stays where the caches have it, and is as large as what the kernel really uses.
void coalesce_fully(Access& access) {
  if (access.pattern != Access::Pattern::scattered) return;
  const uint64_t needed =
      std::max<uint64_t>(uint64_t{access.bytes} * std::popcount(access.lanes), memory::sector_bytes);
  const auto pieces_of = [&](uint64_t size) {
    std::vector<Address> pieces;
    isa::for_each_bit(access.lanes, [&](unsigned lane) { pieces.push_back(access.addresses[lane] / size * size); });
    std::ranges::sort(pieces);
    pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());
    return pieces;
  };
  // Atomics that meet on a word are contended, which is another cost.
  if (access.kind == Access::Kind::atomic && std::cmp_less(pieces_of(access.bytes).size(), std::popcount(access.lanes)))
    return;
  if (pieces_of(memory::sector_bytes).size() * memory::sector_bytes <= needed) return;
  const std::vector<Address> pieces = pieces_of(std::bit_ceil(needed));
  pack(access, pieces[access.addresses[std::countr_zero(access.lanes)] / access.bytes % pieces.size()]);
}

void remove_conflicts(Access& access) {
  const Wavefronts passes = wavefronts(access, isa::warp_size, access.kind == Access::Kind::atomic);
  if (passes.taken > passes.ideal) access.pattern = Access::Pattern::unit;
}

// Each SM gets its own copy of the counters, in lines that no program has, and each lane its own word.
void privatize(Access& access, uint32_t sm) {
  constexpr uint64_t lines_per_sm = 129;  // Odd, to spread them over the slices.
  const memory::Line line = access.address(std::countr_zero(access.lanes)) / memory::line_bytes % lines_per_sm;
  pack(access, (memory::local_space - (sm + 2) * lines_per_sm + line) * memory::line_bytes);
}

bool has_operands(const ResidentWarp& warp, const TimedOp& op, Cycle now) {
  Readiness latest;
  op.waits.for_each([&](Token token) { latest.include(warp.tokens[token]); });
  return latest.known() && (latest.cycle() <= now || latest.reason() != Stall::long_scoreboard);
}

void choose_to_ride(ResidentWarp& warp) {
  const uint64_t threads =
      warp.launch->launch->request().block.count() - uint64_t{warp.state->index()} * isa::warp_size;
  const auto lanes = static_cast<uint8_t>(std::min<uint64_t>(threads, isa::warp_size));
  warp.lane_credit += std::popcount(warp.state->active);
  warp.rides = warp.lane_credit < lanes;
  if (!warp.rides) warp.lane_credit -= lanes;
}

}  // namespace

bool idealize(Cause removed, exec::Step& step, uint32_t sm) {
  const std::span accesses = std::span(step.accesses).first(step.access_count);
  for (Access& access : accesses) {
    const bool atomic = access.kind == Access::Kind::atomic;
    if (access.space == Space::global) {
      if (removed == Cause::uncoalesced_access) coalesce_fully(access);
      if (removed == Cause::contended_atomics && atomic) privatize(access, sm);
    } else if (access.space == Space::shared) {
      if (removed == (atomic ? Cause::contended_atomics : Cause::bank_conflicts)) remove_conflicts(access);
    } else if (access.space == Space::constant && removed == Cause::scattered_constants) {
      access.base = access.address(std::countr_zero(access.lanes));
      access.pattern = Access::Pattern::uniform;
    }
  }
  const bool local_is_free = removed == Cause::spills || removed == Cause::local_memory;
  return !local_is_free || accesses.size() != 1 || accesses.front().space != Space::local;
}

void ride(ResidentWarp& warp, const TimedOp& last, exec::Core& core, Cycle now) {
  exec::Warp& state = *warp.state;
  const std::vector<isa::Instruction>& code = warp.launch->launch->kernel().code;
  if (last.kind == TimedOp::Kind::branch) choose_to_ride(warp);
  while (warp.rides && state.pc < code.size() && has_operands(warp, *warp.launch->code->at(state.pc), now)) {
    const isa::Opcode opcode = code[state.pc].opcode;
    // From `shfl` on, operations involve other lanes, memory or control.
    if (opcode >= isa::Opcode::shfl && opcode != isa::Opcode::bra) break;
    core.step(state, now);
    if (opcode == isa::Opcode::bra) choose_to_ride(warp);
  }
  warp.op = warp.launch->code->at(state.pc);
}

}  // namespace warpsim::sm
