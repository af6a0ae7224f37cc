// The SM's inner loop: the path that every instruction takes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sim/sm/ideal.h"
#include "sim/sm/observer.h"
#include "sim/sm/sm.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

using Kind = TimedOp::Kind;
using Phase = ResidentWarp::Phase;
using Status = exec::Warp::Status;

// False if the warp has to wait for L2.
inline bool Sm::await_read_only(ResidentWarp& warp, Stall reason, Cycle ready) {
  if (ready == never) [[unlikely]] {
    warp.phase = Phase::fetching;
    warp.reason = reason;
    return false;
  }
  warp.charge(reason, ready);
  return true;
}

// The cache is asked only when the instruction is otherwise ready.
bool Sm::read_constant(ResidentWarp& warp, uint64_t address) {
  ++warp.tally->counts[stats::constant_requests];
  return await_read_only(warp, Stall::imc_miss,
                         read_only_.operand(*warp.launch, warp.sub_core_number, address, warp.charged, warp.slot));
}

// Charges the warp for all that its next instruction waits for, apart from its unit, and schedules it.
[[gnu::always_inline]] inline void Sm::prepare_in(SubCore& sub_core, ResidentWarp& warp, Cycle now) {
  const TimedOp& op = *warp.op;
  if (std::exchange(warp.code_line, op.code_line) != op.code_line &&
      !await_read_only(warp, Stall::no_instruction, read_only_.code(*warp.launch, op.code_line, now, warp.slot))) {
    return;
  }

  if (op.has_waits) {
    Readiness latest;
    op.waits.for_each([&](Token token) { latest.include(warp.tokens[token]); });
    if (op.kind == Kind::copy_wait) [[unlikely]] {
      for (unsigned age = op.latency + 1; age < copy_tokens; ++age) {
        latest.include(warp.tokens[warp.launch->code->copy_token(warp.copy_group - age)]);
      }
    }
    if (!latest.known()) {
      warp.phase = Phase::dependent;
      return;
    }
    warp.charge(latest.reason(), latest.cycle());
  }

  if (op.constant != 0 && std::exchange(warp.constant, op.constant) != op.constant &&
      !read_constant(warp, op.constant - 1))
    return;
  if (warp.charged < window_end_) warp.prefetch_operands();
  sub_core.schedule(warp);
}

// Picks a warp, executes its instruction, books the units that it uses, and prepares the warp for its next.
[[gnu::always_inline]] inline void Sm::issue(SubCore& sub_core, Cycle now) {
  ResidentWarp* selected = sub_core.select(now);
  if (selected == nullptr) [[unlikely]]
    return;
  ResidentWarp& warp = *selected;
  const TimedOp& op = *warp.op;
  if (warp.observed) [[unlikely]]
    tell_issuing(warp, now);
  if (op.helpers != 0 && op.kind != Kind::filler && !run_helpers(warp, op, now)) [[unlikely]] {
    sub_core.pass(now);
    return;
  }

  // It is executed first: after the jump to its handler, the host predicts what else depends on the operation.
  const isa::LaneMask active = warp.state->active;
  const isa::LaneMask lanes = op.kind != Kind::filler ? core_.step(*warp.state, now) : active;
  if (warp.observed) [[unlikely]]
    tell_issued({warp, op, now, active, lanes, core_.record()});
  stats::InstructionRecord& record = warp.records[op.pc];
  ++record.stalls[Stall::selected];
  record.thread_instructions += std::popcount(active);
  record.enabled_lanes += std::popcount(lanes);
  ++warp.tally->warp_instructions;
  warp.charged = now + 1;

  const Cycle start = sub_core.dispatch(warp, op, now);
  if (op.raises) {
    const Stall reason = op.variable ? Stall::short_scoreboard : Stall::wait;
    op.results.for_each([&](Token token) { warp.tokens[token].raise(start + op.latency, reason); });
    warp.tokens[op.sources].raise(start + op.interval, reason);
  }
  if (op.kind == Kind::filler || op.kind == Kind::arithmetic) {
    warp.op = op.next;
    warp.charge(Stall::wait, now + op.gap);
    prepare_in(sub_core, warp, now);
  } else {
    after_step(warp, op, active, now);
  }
  sub_core.plan();
}

void Sm::tell_issuing(const ResidentWarp& warp, Cycle now) const {
  for (Observer* observer : warp.block->observers) observer->issuing(*this, warp, now);
}

void Sm::tell_issued(const Issue& issue) {
  for (Observer* observer : issue.warp.block->observers) observer->issued(issue);
}

void Sm::run(memory::Window window, memory::Worker worker) {
  open(window, worker);
  Cycle event = next_event();
  for (uint32_t steps = 0;; ++steps) {
    // The soonest sub-core; of several, the first. Each cycle carries its sub-core's number along, below it.
    constexpr uint64_t numbers = config::sm::most_sub_cores;
    uint64_t soonest = never * numbers;
    for (size_t i = 0; i < sub_cores_.size(); ++i)
      soonest = std::min(soonest, sub_cores_[i].next_issue() * numbers + i);
    const Cycle cycle = std::min(event, soonest / numbers);
    if (cycle >= window.end) {
      steps_ = steps;
      next_cycle_ = cycle;
      return;
    }
    if (cycle == event) {
      handle_event(std::max(cycle, window.begin));
      event = next_event();
    } else {
      issue(sub_cores_[soonest % numbers], cycle);
    }
  }
}

// Executes the instructions that come free with `op`. False if one of them sent the warp elsewhere.
bool Sm::run_helpers(ResidentWarp& warp, const TimedOp& op, Cycle now) {
  exec::Warp& state = *warp.state;
  const isa::LaneMask active = state.active;
  for (uint32_t pc = op.pc - op.helpers; pc != op.pc; ++pc) {
    core_.step(state, now);
    if (state.status != Status::running || state.pc != pc + 1) {
      static const TimedOp diversion{.kind = Kind::control};
      warp.charge(Stall::branch_resolving, now + 1);
      after_step(warp, diversion, active, now);
      return false;
    }
    core_.record().clear();
  }
  return true;
}

// Points the warp at the instruction that is next, and charges it for getting there.
inline void Sm::follow(ResidentWarp& warp, const TimedOp& op, isa::LaneMask active, Cycle now) {
  const exec::Warp& state = *warp.state;
  const bool split = op.kind == Kind::branch && state.active != active;
  if (op.kind == Kind::branch) {
    ++warp.tally->counts[stats::branches];
    warp.tally->counts[stats::divergent_branches] += split ? 1 : 0;
    warp.records[op.pc].divergent_branches += split ? 1 : 0;
  }
  warp.op = warp.launch->code->at(state.pc);
  warp.charge(Stall::wait, now + op.gap);
  if (split || state.pc != op.pc + 1) {
    warp.charge(Stall::branch_resolving, warp.charged + op.jump + (split ? divergent_branch_ : 0));
  }
  if (const uint32_t nanoseconds = core_.record().sleep_nanoseconds) {
    warp.charge(Stall::sleeping, now + std::llround(nanoseconds * cycles_per_nanosecond_));
  }
}

// For a warp that has stopped running, or has opened a barrier for the `released` warps of its block.
[[gnu::always_inline]] inline void Sm::settle(ResidentWarp& warp, uint32_t released, Cycle now) {
  const Status status = warp.state->status;
  ResidentBlock& block = *warp.block;
  if (status == Status::exited) {
    block.last_arrival = std::max(block.last_arrival, now);
  } else if (status == Status::stuck) {
    warp.phase = Phase::stuck;
  } else if (status != Status::held) {
    block.last_arrival = std::max(block.last_arrival, pipeline_.arrive_at_barrier(now));
    warp.phase = Phase::at_barrier;
  }
  if (released != 0) release_barrier(block, released, now);
  if (status == Status::exited) finish_warp(warp, now);
  // It has opened a barrier at which it does not wait itself.
  if (status == Status::running && warp.phase == Phase::at_barrier) prepare(warp, now);
}

// Acts on what an instruction other than plain arithmetic did.
void Sm::after_step(ResidentWarp& warp, const TimedOp& op, isa::LaneMask active, Cycle now) {
  exec::Step& step = core_.record();
  const Status status = warp.state->status;
  const stats::Cause removed = warp.launch->removed;
  const bool costs = removed == stats::Cause::none || idealize(removed, step, number());
  const bool queued = (is_queue(op.unit) && costs) || status == Status::held;
  if (status == Status::held) warp.phase = Phase::held;
  if (queued) pipeline_.accept(warp, op, step, now);
  if (op.kind == Kind::copy_commit) ++warp.copy_group;
  if (status != Status::exited && status != Status::held) follow(warp, op, active, now);

  // The scalar datapath loads a constant as if it were an operand.
  const exec::Access& access = step.accesses[0];
  const bool fetching = !queued && step.access_count != 0 && access.space == exec::Space::constant &&
                        !read_constant(warp, access.address(std::countr_zero(access.lanes)));
  const uint32_t released = step.released_warps;
  step.clear();

  if (status == Status::running && released == 0) [[likely]] {
    if (removed == stats::Cause::divergence && !fetching) [[unlikely]]
      ride(warp, op, core_, now);
    if (!fetching) prepare(warp, now);
  } else {
    settle(warp, released, now);
  }
}

void Sm::release_barrier(ResidentBlock& block, uint32_t warps, Cycle now) {
  isa::for_each_bit(warps, [&](unsigned index) { block.warps[index]->prefetch_state(); });
  isa::for_each_bit(warps, [&](unsigned index) {
    ResidentWarp& warp = *block.warps[index];
    if (warp.phase != Phase::at_barrier) return;
    warp.op = warp.launch->code->at(warp.state->pc);
    warp.charge(Stall::barrier, block.last_arrival + barrier_latency_);
    prepare(warp, now);
  });
  for (SubCore& sub_core : sub_cores_) sub_core.plan();
}

void Sm::prepare(ResidentWarp& warp, Cycle now) {
  memory::prefetch(warp.state);
  prepare_in(*warp.sub_core, warp, now);
}

void Sm::wake(ResidentWarp& warp, Stall reason, Cycle cycle, Cycle now) {
  warp.charge(reason, cycle);
  prepare(warp, now);
  warp.sub_core->plan();
}

void Sm::wake_memory_waiters(Cycle now) {
  for (const auto& [warp, cycle, released] : pipeline_.woken()) {
    if (released) {
      warp->op = warp->launch->code->at(warp->state->pc);
      wake(*warp, Stall::membar, cycle, now);
    } else if (warp->phase == Phase::dependent) {
      wake(*warp, Stall::misc, 0, now);  // Nothing is charged here: its tokens have the time and the reason.
    } else if (warp->phase == Phase::draining) {
      finish_warp(*warp, now);
    }
  }
  pipeline_.woken().clear();
}

}  // namespace warpsim::sm
