// Divergence. One path of a warp runs, and the others are parked. When it stops, the newest path that is free to go
// takes over, so the paths nest as they do on the classic stack. Independent thread scheduling adds one thing to that:
// a path that yields goes behind all the others, and convergence barriers stop waiting for it.
#include <algorithm>

#include "sim/exec/core.h"

namespace warpsim::exec {

using isa::LaneMask;
using Wait = Warp::Path::Wait;

namespace {

// Compilers put only straight code there.
[[noreturn, gnu::cold]] void refuse_collective(LaneMask lanes) {
  throw isa::Violation{isa::Violation::Kind::illegal_instruction, isa::first_lane(lanes),
                       "the paths between warpsync.all and warpsync.complete should be alike, and should not branch"};
}

}  // namespace

void Warp::park(LaneMask lanes, uint32_t at, Wait wait, uint32_t key) {
  if (lanes == 0) return;
  // Paths have no lane in common, except with those that are lent to a collective.
  if (parked_count_ == parked_.size()) refuse_collective(lanes);
  parked_[parked_count_++] = {at, lanes, key, wait};
}

// Ends the running path, of which the caller parks `lanes`. The rest, whose guard was false, wait for their turn.
void Warp::stop(LaneMask lanes) { park(std::exchange(active, 0) & ~lanes, pc, Wait::turn); }

template <class Test>
LaneMask Warp::parked_lanes(Test test) const {
  LaneMask lanes = 0;
  for (const Path& path : parked()) lanes |= test(path) ? path.lanes : 0;
  return lanes;
}

const Warp::Path* Warp::newest(Wait wait) const {
  for (size_t i = parked_count_; i-- > 0;) {
    if (parked_[i].wait == wait) return &parked_[i];
  }
  return nullptr;
}

void Warp::unpark(LaneMask lanes) {
  const auto* const end = std::remove_if(parked_.begin(), parked_.begin() + parked_count_,
                                         [&](const Path& path) { return (path.lanes & lanes) != 0; });
  parked_count_ = static_cast<uint8_t>(end - parked_.begin());
}

// Frees the parked paths that hold `lanes` to go next. Those at the same instruction become one.
void Warp::release(LaneMask lanes) {
  while (lanes != 0) {
    const uint32_t at = std::ranges::find_if(parked(), [&](const Path& path) { return (path.lanes & lanes) != 0; })->pc;
    const LaneMask together = lanes & parked_lanes([&](const Path& path) { return path.pc == at; });
    unpark(together);
    park(together, at, Wait::turn);
    lanes &= ~together;
  }
}

// The lanes that wait for the same thing as `path`.
LaneMask Warp::group_of(const Path& path) const {
  if (path.wait == Wait::meeting || path.wait == Wait::collective) {
    return parked_lanes(
        [&](const Path& other) { return other.wait == path.wait && ((other.key ^ path.key) & alive_) == 0; });
  }
  const LaneMask lanes =
      parked_lanes([&](const Path& other) { return other.wait == path.wait && other.key == path.key; });
  if (path.wait != Wait::convergence) return lanes;
  // A callee saves a convergence barrier and uses it for itself. Its callers' lanes wait until it is restored.
  const LaneMask members = registers.masks[path.key];
  return lanes & ((path.lanes & members) != 0 ? members : ~members);
}

LaneMask Warp::awaited(const Path& path) const {
  LaneMask wanted = isa::all_lanes;
  if (path.wait == Wait::meeting || path.wait == Wait::collective) wanted = path.key;
  if (path.wait == Wait::convergence && (path.lanes & registers.masks[path.key]) != 0)
    wanted = registers.masks[path.key];
  return wanted & alive_ & ~group_of(path);
}

// Releases the group of a path that waits to converge or to meet.
void Warp::let_through(const Path& path) {
  const LaneMask group = group_of(path);
  if (path.wait == Wait::convergence) registers.masks[path.key] &= ~group;
  if (path.wait == Wait::meeting) notify(core_->observers(), &Observer::lanes_met, *this, group);
  release(group);
}

void Warp::release_complete_groups() {
  // Nothing that waits for a lane that can still run is complete, which rules most paths out cheaply.
  const LaneMask moving = active | parked_lanes([](const Path& path) { return path.wait == Wait::turn; });
  for (size_t i = parked_count_; i-- > 0;) {
    const Path& path = parked_[i];
    const bool may_be =
        path.wait == Wait::meeting || (path.wait == Wait::convergence && (registers.masks[path.key] & moving) == 0);
    if (!may_be || awaited(path) != 0) continue;
    let_through(path);
    return release_complete_groups();
  }
}

bool Warp::start_collective() {
  const auto ready = std::ranges::find_if(
      parked(), [&](const Path& path) { return path.wait == Wait::collective && awaited(path) == 0; });
  if (ready == parked().end()) return false;
  pc = ready->pc;
  active = group_of(*ready);
  notify(core_->observers(), &Observer::lanes_met, *this, active);
  for (Path& path : std::span(parked_.data(), parked_count_)) {
    if ((path.lanes & active) != 0) path = {path.pc, path.lanes, pc, Wait::lent};
  }
  return true;
}

// Each path goes on as far past its own warpsync as the collective got past the one that it ran from.
void Warp::end_collective() {
  if (newest(Wait::lent) == nullptr) return;
  const size_t code_size = block_->launch().kernel().code.size();
  const LaneMask able =
      parked_lanes([&](const Path& path) { return path.wait == Wait::lent && path.pc + (pc - path.key) < code_size; });
  if ((active & ~able) != 0) refuse_collective(active);
  for (Path& path : std::span(parked_.data(), parked_count_)) {
    if (path.wait == Wait::lent) path.pc += pc - path.key;
  }
  release(std::exchange(active, 0));
  reschedule();
}

bool Warp::resume() {
  const Path* const next = newest(Wait::turn);
  if (next == nullptr) return false;
  pc = next->pc;
  active = next->lanes;
  unpark(active);
  return true;
}

// Finds the next path, once none runs.
void Warp::reschedule() {
  release_complete_groups();
  if (start_collective() || resume()) return;
  const auto yielded = std::ranges::find(parked(), Wait::turn_after_yield, &Path::wait);
  if (const Path* const converging = newest(Wait::convergence)) {
    // Those that it waits for have yielded, or wait for something else: perhaps for it.
    let_through(*converging);
  } else if (yielded != parked().end()) {
    release(
        parked_lanes([&](const Path& path) { return path.wait == Wait::turn_after_yield && path.pc == yielded->pc; }));
  } else if (const Path* const arrived = newest(Wait::block_barrier); arrived != nullptr && awaited(*arrived) == 0) {
    release(alive_);
    resume();
    return arrive_at_block(std::exchange(arrival_, {}));
  }
  if (!resume()) status = Status::stuck;
}

void Warp::branch(LaneMask lanes, uint32_t target) {
  const LaneMask others = active & ~lanes;
  if (others == 0) [[likely]] {
    pc = target;
  } else if (lanes == 0) {
    return;
  } else if (core_->environment().divergence->jumps_first({target, lanes}, {pc, others})) {
    park(others, pc, Wait::turn);
    pc = target;
    active = lanes;
  } else {
    park(lanes, target, Wait::turn);
    active = others;
  }
}

void Warp::branch(LaneMask lanes, const isa::Row& targets) {
  stop(lanes);
  isa::for_each_value(targets, lanes, [&](uint32_t target, LaneMask same) { park(same, target, Wait::turn); });
  resume();
}

void Warp::exit(LaneMask lanes) {
  if (BarrierUse* const use = block_->barrier_use()) use->exit(*this, lanes);
  alive_ &= ~lanes;
  active &= ~lanes;
  if (alive_ == 0) {
    status = Status::exited;
    core_->record().released_warps |= block_->exit(*this);
  } else if (active == 0) {
    reschedule();
  } else {
    release_complete_groups();
  }
}

void Warp::converge(LaneMask lanes, unsigned barrier) {
  LaneMask& members = registers.masks[barrier];
  if ((members & lanes) == 0 || (members & alive_ & ~lanes) == 0) {
    members &= ~lanes;
    return;
  }
  members |= lanes;
  stop(lanes);
  park(lanes, pc, Wait::convergence, barrier);
  reschedule();
}

void Warp::leave(LaneMask lanes, unsigned barrier) {
  registers.masks[barrier] &= ~lanes;
  release_complete_groups();
}

void Warp::meet(LaneMask lanes, const isa::Row& masks, isa::Meeting meeting) {
  LaneMask wanted = 0;
  bool one_group = true;
  isa::for_each_value(masks, lanes, [&](uint32_t mask, LaneMask same) {
    wanted |= mask;
    one_group = same == active;
  });
  if ((wanted & alive_ & ~lanes) == 0 && (one_group || meeting == isa::Meeting::plain)) {
    if (!core_->observed()) return;
    return isa::for_each_value(masks, lanes, [&](uint32_t /*mask*/, LaneMask same) {
      notify(core_->observers(), &Observer::lanes_met, *this, same);
    });
  }
  stop(lanes);
  const Wait wait = meeting == isa::Meeting::collective ? Wait::collective : Wait::meeting;
  isa::for_each_value(masks, lanes, [&](uint32_t mask, LaneMask same) { park(same, pc, wait, mask); });
  reschedule();
}

void Warp::yield(uint32_t sleep_nanoseconds) {
  Step& record = core_->record();
  record.yielded = true;
  record.sleep_nanoseconds += sleep_nanoseconds;
  if (parked_count_ == 0 || !core_->environment().divergence->yields()) return;
  park(std::exchange(active, 0), pc, Wait::turn_after_yield);
  reschedule();
}

// A warp arrives once all its lanes have, by whatever paths.
void Warp::arrive(LaneMask lanes, const isa::BarrierArrival& arrival) {
  if (BarrierUse* const use = block_->barrier_use(); use != nullptr && arrival.id == 0 && arrival.threads == 0)
    use->arrive(*this, lanes);
  if (lanes == alive_) return arrive_at_block(arrival);
  arrival_ = {arrival.id, arrival.threads, arrival_.votes | arrival.votes, arrival.waits};
  stop(lanes);
  park(lanes, pc, Wait::block_barrier, arrival.id);
  reschedule();
}

void Warp::arrive_at_block(const isa::BarrierArrival& arrival) {
  if (arrival.waits) status = Status::at_barrier;
  core_->record().released_warps |= block_->arrive(*this, arrival);
}

void Warp::pass_barrier(uint32_t votes, uint32_t threads) {
  status = Status::running;
  isa::finish_barrier(registers, ops[pc - 1], active, votes, threads);
  for (const Path& path : parked()) isa::finish_barrier(registers, ops[path.pc - 1], path.lanes, votes, threads);
}

}  // namespace warpsim::exec
