#include "sim/checks/async_copies.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/block.h"

namespace warpsim::checks {
namespace {

constexpr unsigned word_bytes = 4;  // The least that a copy moves.

}  // namespace

// Copies may also be waited for through an mbarrier, and the machine route does not keep all of that.
AsyncCopies::AsyncCopies(const exec::Launch& launch, const Code& code, Findings& findings)
    : code_(code), findings_(findings), warps_(launch.warps_per_block()) {
  if (code.uses(isa::Opcode::cp_async) && !code.uses(isa::Opcode::mbarrier))
    words_.resize(launch.shared_end() / word_bytes + 1);
}

void AsyncCopies::start() {
  for (Warp& warp : warps_) warp.complete = ++warp.committed;
}

void AsyncCopies::wait(const exec::Execution& execution) {
  Warp& warp = warps_[execution.warp.index()];
  const uint64_t may_stay = execution.op.instruction->sources[0].value;
  if (warp.committed - warp.complete > may_stay) warp.complete = warp.committed - static_cast<uint32_t>(may_stay);
}

void AsyncCopies::check(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
  const unsigned warp = execution.warp.index();
  const auto in_flight = [&](const Copy& copy) { return copy.group > warps_[copy.thread / isa::warp_size].complete; };
  isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
    const auto first =
        words_.begin() + static_cast<ptrdiff_t>((footprint.lowest + footprint.offset(lane)) / word_bytes);
    const auto end = first + std::max(footprint.bytes / word_bytes, 1U);
    if (execution.op.instruction->opcode == isa::Opcode::cp_async) {
      std::fill(first, end, Copy{warps_[warp].committed + 1, warp * isa::warp_size + lane, pc});
    } else if (const auto copy = std::find_if(first, end, in_flight); copy != end) {
      report(execution.warp, lane, pc, footprint, *copy);
    }
  });
}

void AsyncCopies::report(const exec::Warp& warp, unsigned lane, uint32_t pc, const isa::Footprint& footprint,
                         const Copy& copy) {
  const isa::Kernel* const kernel = &code_.kernel();
  findings_.add(Kind::data_race, {kernel, pc}, Place{kernel, copy.pc}, 1, &warp, [&] {
    return Story{
        .what = fmt::format("this {} of {} races with an asynchronous copy that has not been waited for",
                            footprint.kind == isa::Footprint::Kind::load ? "read" : "write",
                            describe_address(warp, footprint.space, footprint.lowest + footprint.offset(lane))),
        .thread = Thread::of(warp, lane),
        .other_what = "the copy starts here",
        .other_thread = Thread::of(warp.block(), copy.thread),
        .fix =
            "Commit the copy and wait for it, as with __pipeline_commit() and __pipeline_wait_prior(0). If "
            "other threads read it, put __syncthreads() after the wait."};
  });
}

}  // namespace warpsim::checks
