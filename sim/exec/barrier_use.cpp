#include "sim/exec/barrier_use.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

uint32_t thread_of(const Warp& warp, isa::LaneMask lanes) {
  return warp.index() * isa::warp_size + isa::first_lane(lanes);
}

// `thread` waits at `pc`, and `other` has done `instead`.
[[gnu::cold]] void raise_misuse(Warp& warp, uint32_t pc, uint32_t thread, uint32_t other, std::string_view instead) {
  const Launch& launch = warp.block().launch();
  const isa::Dim3 position = position_in(launch.request().block, thread);
  Fault fault = fault_in(
      warp.block(), launch.kernel().code[pc], Fault::Kind::barrier_misuse,
      "the threads of the block diverge at this barrier",
      fmt::format(", thread {}\n  Thread {} {}", text_of(position), text_of(position_in(launch.request().block, other)),
                  instead),
      "Move the barrier out of the condition, so that every thread comes to it. --allow-divergent-barriers runs the "
      "kernel as hardware would.");
  fault.thread = position;
  notify(warp.core().observers(), &Observer::faulted, warp, warp.pc - 1, fault);
  warp.core().raise(fault);
}

}  // namespace

void BarrierUse::arrive(Warp& warp, isa::LaneMask lanes) {
  const Visit visit{warp.pc - 1, thread_of(warp, lanes)};
  if (!waiter_) {
    waiter_ = visit;
    for (const Visit exit : exits_) check_exit(warp, exit);
    return;
  }
  if (visit.pc == waiter_->pc) return;
  // A compiler may copy a barrier, so only different source lines count.
  const isa::Kernel& kernel = warp.block().launch().kernel();
  if (kernel.code[visit.pc].source == kernel.code[waiter_->pc].source) return;
  const auto [first, second] =
      std::ranges::minmax({*waiter_, visit}, {}, [&](Visit each) { return kernel.code[each.pc].source.line; });
  const isa::Instruction& other = kernel.code[second.pc];
  raise_misuse(warp, first.pc, first.thread, second.thread,
               fmt::format("is at another, at {}{}", place_of(kernel, other), quoted_line(kernel, other)));
}

void BarrierUse::exit(Warp& warp, isa::LaneMask lanes) {
  const Visit visit{warp.pc - 1, thread_of(warp, lanes)};
  if (std::ranges::find(exits_, visit.pc, &Visit::pc) != exits_.end()) return;
  exits_.push_back(visit);
  if (waiter_) check_exit(warp, visit);
}

void BarrierUse::check_exit(Warp& warp, Visit exit) {
  if (!waiter_ || !warp.core().flow_of(warp.block().launch().kernel()).went_round(waiter_->pc, exit.pc)) return;
  raise_misuse(warp, waiter_->pc, waiter_->thread, exit.thread, "went round it, and on to the end of the kernel.");
}

}  // namespace warpsim::exec
