// A warp runs until it has to wait, and a block until it ends, so that their registers stay in the host's caches.
// More blocks are started only when those that are alive seem to be waiting for them.
#include "sim/exec/functional.h"

#include <algorithm>
#include <bit>

namespace warpsim::exec {
namespace {

// In warp instructions: how long a turn lasts at most, in case it is spent spinning without a yield.
constexpr uint64_t warp_turn = 1U << 14U;
constexpr uint64_t block_turn = 1U << 19U;

}  // namespace

FunctionalRun::FunctionalRun(Environment& environment, Launch& launch, uint64_t resident_blocks, uint64_t start_cycle)
    : core_(environment, 0, Core::Mode::functional),
      launch_(launch),
      resident_blocks_(std::max<uint64_t>(resident_blocks, 1)) {
  core_.advance_clock(start_cycle);
}

bool FunctionalRun::advance(uint64_t instructions) {
  const FloatingPointScope scope;
  const uint64_t start = warp_instructions_;
  const uint64_t blocks = launch_.request().grid.count();
  while (blocks_done_ < blocks && warp_instructions_ - start < instructions) {
    if (turn_ == alive_.size()) admit_blocks();
    Block& block = *alive_[turn_];
    run(block, start + std::min(instructions, UINT64_MAX - start));
    if (block.live_warps() != 0) {
      ++turn_;
      continue;
    }
    core_.retire(block);
    alive_.erase(alive_.begin() + static_cast<ptrdiff_t>(turn_));
    ++blocks_done_;
    finished_one_ = true;
  }
  return blocks_done_ == blocks;
}

// Starts a pass over the blocks that are alive. If none finished in the last, there are twice as many in this one.
void FunctionalRun::admit_blocks() {
  const uint64_t wanted = std::clamp<uint64_t>(finished_one_ ? 1 : 2 * alive_.size(), 1, resident_blocks_);
  while (alive_.size() < wanted && blocks_started_ < launch_.request().grid.count()) {
    alive_.push_back(&core_.start_block(launch_, blocks_started_++, {}));
  }
  turn_ = 0;
  finished_one_ = false;
}

void FunctionalRun::run(Block& block, uint64_t limit) {
  limit = std::min(limit, warp_instructions_ + block_turn);
  for (bool busy = true; busy && block.live_warps() != 0 && warp_instructions_ < limit;) {
    bool ran = false;
    busy = false;
    for (Warp& warp : block.warps()) {
      if (warp.status != Warp::Status::running) continue;
      ran = true;
      busy |= run(warp);
    }
    if (!ran) throw deadlock(std::array{&core_});
  }
}

// Returns false if the warp yielded.
bool FunctionalRun::run(Warp& warp) {
  Step& record = core_.record();
  record.clear();
  core_.observed() ? run_turn<true>(warp) : run_turn<false>(warp);
  if (record.sleep_nanoseconds != 0) {
    core_.advance_clock(static_cast<uint64_t>(record.sleep_nanoseconds * core_.environment().cycles_per_nanosecond));
  }
  return !record.yielded;
}

template <bool observed>
void FunctionalRun::run_turn(Warp& warp) {
  const Run* const runs = launch_.loaded().runs.data();
  const uint64_t limit = warp_instructions_ + warp_turn;
  const Step& record = core_.record();
  const isa::Op* op = nullptr;
  try {
    do {
      const Run next = runs[warp.pc];
      const isa::LaneMask active = warp.active;
      warp_instructions_ += next.issues;
      thread_instructions_ += uint64_t{next.issues} * std::popcount(active);
      core_.advance_clock(next.issues);
      if constexpr (observed) {
        for (uint32_t left = next.end - warp.pc; left != 0; --left) core_.step_observed(warp);
      } else {
        op = warp.ops + std::exchange(warp.pc, next.end);
        for (const isa::Op* const end = warp.ops + next.end; op != end; ++op) {
          const isa::LaneMask lanes = active & warp.registers.mask(op->guard);
          if (lanes != 0) op->run(warp.registers, *op, lanes);
        }
      }
    } while (warp.status == Warp::Status::running && !record.yielded && warp_instructions_ < limit);
  } catch (const isa::Violation& violation) {
    throw fault_at(warp, *op, violation);
  }
}

}  // namespace warpsim::exec
