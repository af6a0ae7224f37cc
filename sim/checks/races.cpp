#include "sim/checks/races.h"

#include <fmt/core.h>

#include <utility>

#include "sim/exec/core.h"

namespace warpsim::checks {
namespace {

using isa::Footprint;
using isa::Modifier;
using isa::Opcode;

// How many reads are remembered of memory that has not been written: between two barriers, and in one launch.
constexpr size_t listed_shared_reads = 1U << 13U;
constexpr size_t listed_global_reads = 1U << 16U;

uint64_t store_bit(uint32_t pc) { return 1ULL << (pc % 64); }

template <class Visit>
void for_each_address(const Footprint& footprint, Visit visit) {
  if (footprint.pattern == Footprint::Pattern::uniform) return visit(footprint.lowest);
  isa::for_each_bit(footprint.lanes, [&](unsigned lane) { visit(footprint.lowest + footprint.offset(lane)); });
}

std::string_view relation(const Party& a, const Party& b) {
  if (&a.grid != &b.grid) return "a launch on another stream";
  if (a.stamp.block != b.stamp.block) return "another block";
  return a.stamp.warp() != b.stamp.warp() ? "another warp of the block" : "another lane of the warp";
}

std::string fix_for(const Party& a, const Party& b) {
  constexpr std::string_view or_atomic = " If threads update one value together, use an atomic such as atomicAdd.";
  if (&a.grid != &b.grid) return "Put the launches on one stream, or order them with cudaStreamWaitEvent.";
  if (a.stamp.block != b.stamp.block) {
    if (!a.stamp.is(Strength::plain) && !b.stamp.is(Strength::plain) && !a.stamp.is(Strength::update))
      return "An atomic of block scope does not reach other blocks. Use one of the device, such as atomicAdd.";
    return fmt::format(
        "Blocks run in any order. Split the kernel in two, write to a second array, or put __threadfence() before the "
        "atomic or volatile flag that hands the data over.{}",
        or_atomic);
  }
  return fmt::format("Put {} between the two.{}",
                     a.stamp.warp() != b.stamp.warp()
                         ? "__syncthreads()"
                         : "__syncthreads(), or __syncwarp() if they are always in one warp,",
                     or_atomic);
}

}  // namespace

uint64_t region_start(const exec::Allocation& allocation) {
  constexpr uint64_t widest_access = 16;
  return allocation.address / widest_access * widest_access;
}

Thread Party::thread() const {
  return {exec::position_in(grid.shape, stamp.block - grid.first_block),
          exec::position_in(grid.block_shape, stamp.thread())};
}

std::string_view Party::deed() const {
  if (!stamp.writes()) return "read";
  const Opcode opcode = grid.code->kernel().code[stamp.pc()].opcode;
  if (opcode == Opcode::call && !stamp.is(Strength::plain)) return "atomic";  // In a library's function.
  return opcode == Opcode::atom || opcode == Opcode::suatom ? "atomic" : "write";
}

BlockRaces::BlockRaces(DeviceRaces& device, Code& code, Findings& findings)
    : device_(device), code_(code), findings_(findings), order_(device.grids, device.releases) {}

void BlockRaces::start(const exec::Block& block) {
  const uint32_t first = device_.grids.running(block.launch().grid_id()).first_block;
  order_.start_block(first + static_cast<uint32_t>(block.index()), first, block.warps().size());
  warps_.assign(block.warps().size(), {});
  if (!shared_) shared_.emplace(std::span(block.shared(), block.launch().shared_end()), listed_shared_reads);
  shared_->move_to(block.shared());
  shared_->settle(order_.settled());
}

void BlockRaces::open_barrier(uint32_t arrived, uint32_t waiting, uint32_t live) {
  if (order_.open_barrier(arrived, waiting, live)) shared_->settle(order_.settled());
}

History& BlockRaces::history_of(const exec::Allocation& allocation) {
  const uint64_t slack = allocation.address - region_start(allocation);
  return device_.histories
      .try_emplace(&allocation, std::span(allocation.host - slack, allocation.size + slack), listed_global_reads)
      .first->second;
}

void BlockRaces::access(const exec::Execution& execution, uint32_t pc, const Footprint& footprint, isa::Place place,
                        const exec::Allocation* allocation) {
  const unsigned warp = execution.warp.index();
  in_step_ = footprint.space == isa::Space::shared && footprint.kind != Footprint::Kind::atomic &&
             footprint.pattern != Footprint::Pattern::uniform && !code_.has_fence();
  Strength strength = code_[execution.pc].strength;
  if (strength != Strength::plain && in_step_) strength = Strength::lockstep;
  if (strength != Strength::plain) synchronise(execution, footprint, strength);
  warp_ = &execution.warp;
  space_ = footprint.space;
  region_start_ = allocation == nullptr ? 0 : region_start(*allocation);
  reported_ = 0;
  const Stamp stamp(order_.block(), order_.now(), warp, footprint.kind != Footprint::Kind::load, strength, pc);
  Touch touch{footprint, footprint.lowest - region_start_, stamp};
  if (footprint.kind == Footprint::Kind::store) {
    warps_[warp].stores |= store_bit(touch.stamp.pc());
    touch.deferred = place.deferred;
    if (execution.op.instruction->opcode == Opcode::st)
      touch.data = execution.warp.registers.row(execution.op.sources[3]);
  }
  (allocation == nullptr ? *shared_ : history_of(*allocation)).add(touch, order_, report_);
}

// The reader needs no fence of its own. NVIDIA's examples have none, and its hardware keeps dependent reads in order.
void BlockRaces::synchronise(const exec::Execution& execution, const Footprint& footprint, Strength strength) {
  const isa::Instruction& instruction = *execution.op.instruction;
  const unsigned warp = execution.warp.index();
  const bool is_barrier = instruction.opcode == Opcode::mbarrier;
  const bool returns = !code_[execution.pc].destinations.empty();
  if (returns && footprint.kind == Footprint::Kind::atomic) warps_[warp].ticket = footprint.lowest;
  if (returns && (!is_barrier || footprint.kind == Footprint::Kind::load)) acquire(warp, footprint);
  if (footprint.kind == Footprint::Kind::load) return;
  if (is_barrier || instruction.has(Modifier::release))
    order_.fence(warp, !is_barrier && !instruction.has(Modifier::cta));
  const bool to_device = footprint.space == isa::Space::global && strength != Strength::block;
  // CUB's selections work in place on the strength of this. A store to many places is of data, not of a flag.
  if (to_device && footprint.kind == Footprint::Kind::store && footprint.pattern == Footprint::Pattern::uniform)
    order_.release_reads(warp, footprint.lowest);
  if (!order_.may_release(warp)) return;
  for_each_address(footprint, [&](uint64_t address) { order_.release(warp, address, to_device); });
}

void BlockRaces::applied(unsigned warp, const Footprint& footprint) {
  if (footprint.kind == Footprint::Kind::load || warps_[warp].ticket != 0) acquire(warp, footprint);
}

void BlockRaces::acquire(unsigned warp, const Footprint& footprint) {
  if (order_.may_acquire()) for_each_address(footprint, [&](uint64_t address) { order_.acquire(warp, address); });
}

bool BlockRaces::is_excused(const Conflict& conflict, uint64_t address) {
  const auto& [earlier, later, offset, agreed] = conflict;
  const Warp& warp = warps_[later.warp()];
  // The reader has stored that very value itself.
  if (agreed && !later.writes() && (warp.stores & store_bit(earlier.pc())) != 0) return true;
  // Whoever draws the last ticket from a counter resets it.
  if (later.writes() && earlier.writes() && !earlier.is(Strength::plain) && later.is(Strength::plain) &&
      warp.ticket == address) {
    return true;
  }
  if (space_ != isa::Space::shared || !earlier.is(Strength::plain) || in_step_) return false;
  // Machine code may only now turn out to be volatile.
  code_.consult_ptx();
  return code_[earlier.pc()].strength != Strength::plain && code_[later.pc()].strength != Strength::plain;
}

void BlockRaces::report(Conflict conflict) {
  const uint64_t address = region_start_ + conflict.offset;
  const isa::LaneMask lane = 1U << conflict.later.thread() % isa::warp_size;
  if ((reported_ & lane) != 0 || is_excused(conflict, address)) return;
  reported_ |= lane;
  // The read is named first, whichever came first in this run.
  if (!conflict.earlier.writes()) std::swap(conflict.earlier, conflict.later);
  const Party first(device_.grids, conflict.later);
  const Party second(device_.grids, conflict.earlier);
  findings_.add(Kind::data_race, first.place(), second.place(), 1, warp_, [&] {
    const std::string_view deed = second.deed();
    return Story{.what = fmt::format("this {} of {} races with {} {} by {}", first.deed(),
                                     describe_address(*warp_, space_, address), deed == "atomic" ? "an" : "a", deed,
                                     relation(first, second)),
                 .thread = first.thread(),
                 .other_what = fmt::format("the {}{} is here", deed == first.deed() ? "other " : "", deed),
                 .other_thread = second.thread(),
                 .fix = fix_for(first, second)};
  });
}

}  // namespace warpsim::checks
