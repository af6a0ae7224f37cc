#include "sim/checks/masks.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/checks/taint.h"
#include "sim/exec/fault.h"

namespace warpsim::checks {
namespace {

using isa::LaneMask;

// How far a shuffle or vote may be from the sync that belongs to it, in instructions.
constexpr uint32_t reach = 8;

constexpr std::string_view fix =
    "The mask must name exactly the lanes that make the call. Take it before the branch, with "
    "__ballot_sync(0xffffffff, condition), or move the call out of the branch.";

}  // namespace

void Masks::sync(const exec::Execution& execution, uint32_t pc) {
  Warp& warp = warps_[execution.warp.index()];
  const isa::Row& masks = *execution.warp.registers.row(execution.op.sources[0]);
  isa::for_each_value(masks, execution.lanes, [&](LaneMask mask, LaneMask lanes) {
    check_members(execution.warp, pc, lanes, mask);
    warp.waiting.push_back({execution.pc, lanes, mask, pc});
    const LaneMask named = mask & execution.lanes & ~lanes;
    if (named != 0 && ((masks.lane[isa::first_lane(named)] ^ mask) & execution.warp.alive()) != 0)
      report_absent(execution.warp, warp.waiting.back(), named, "gave another mask");
  });
}

void Masks::exit(const exec::Execution& execution) {
  if (execution.lanes != execution.warp.alive())
    warps_[execution.warp.index()].exits.push_back({execution.pc, execution.lanes});
}

LaneMask Masks::collective(const exec::Execution& execution, uint32_t pc) {
  if (const std::optional<LaneMask> members = code_[execution.pc].members)
    check_members(execution.warp, pc, execution.lanes, *members);
  if (execution.op.instruction->opcode != isa::Opcode::shfl || execution.lanes == isa::all_lanes) return 0;
  return shuffled_from_outside(execution, code_);
}

void Masks::met(const exec::Warp& warp, LaneMask lanes) {
  Warp& state = warps_[warp.index()];
  const auto came = [&](const Group& group) { return (group.lanes & lanes) != 0; };
  for (const Group& group : state.waiting) {
    if (!came(group) || purpose_of(group.pc) == Site::Role::barrier) continue;
    LaneMask absent = 0;
    for (const Group& exit : state.exits) {
      if ((exit.lanes & group.mask) != 0 && code_.flow().went_round(group.pc, exit.pc)) absent |= exit.lanes;
    }
    // Lanes may meet from the two sides of a branch, but not after some have gone past the others' shuffle.
    for (const Group& other : state.waiting) {
      if (came(other) && other.pc != group.pc && purpose_of(group.pc) == Site::Role::collective &&
          code_.kernel().code[group.pc].source != code_.kernel().code[other.pc].source &&
          code_.flow().leads(group.pc, other.pc) && !code_.flow().leads(other.pc, group.pc)) {
        absent |= other.lanes;
      }
    }
    if ((absent & group.mask) != 0) report_absent(warp, group, absent & group.mask, "went round it");
  }
  std::erase_if(state.waiting, came);
}

void Masks::deadlocked(const exec::Warp& warp) {
  const std::vector<Group>& waiting = warps_[warp.index()].waiting;
  LaneMask elsewhere = warp.alive();
  for (const Group& group : waiting) elsewhere &= ~group.lanes;
  for (const Group& group : waiting) {
    if ((group.mask & elsewhere) != 0 && purpose_of(group.pc) != Site::Role::barrier)
      report_absent(warp, group, group.mask & elsewhere, "never came to it");
  }
}

Site::Role Masks::purpose_of(uint32_t pc) const {
  const auto end = static_cast<uint32_t>(std::min<size_t>(code_.kernel().code.size(), pc + 1 + reach));
  for (uint32_t next = pc + 1; next < end; ++next) {
    if (code_[next].role != Site::Role::other) return code_[next].role;
  }
  return Site::Role::other;
}

void Masks::check_members(const exec::Warp& warp, uint32_t pc, LaneMask lanes, LaneMask mask) {
  const LaneMask strangers = lanes & ~mask;
  if (strangers == 0) return;
  findings_.add(Kind::wrong_mask, {&code_.kernel(), pc}, std::nullopt, std::popcount(strangers), &warp, [&] {
    return Story{
        .what = fmt::format("this shuffle, vote or warp sync is called by {}, which its mask {:#010x} leaves out",
                            exec::numbered("lane", strangers), mask),
        .thread = Thread::of(warp, isa::first_lane(strangers)),
        .fix = std::string(fix)};
  });
}

void Masks::report_absent(const exec::Warp& warp, const Group& group, LaneMask absent, std::string_view instead) {
  const Place place{&code_.kernel(), group.named_pc};
  findings_.add(Kind::wrong_mask, place, std::nullopt, std::popcount(group.lanes), &warp, [&] {
    return Story{.what = fmt::format("the mask {:#010x} of this shuffle, vote or warp sync names {}, which {}",
                                     group.mask, exec::numbered("lane", absent), instead),
                 .thread = Thread::of(warp, isa::first_lane(group.lanes)),
                 .fix = std::string(fix)};
  });
}

}  // namespace warpsim::checks
