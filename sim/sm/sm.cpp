#include "sim/sm/sm.h"

#include <algorithm>
#include <utility>

#include "sim/config/sm_parameters.h"
#include "sim/sm/observer.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

Sm::Sm(const config::Config& config, exec::Environment& environment, memory::Fabric& fabric, uint32_t number,
       FindObservers find_observers)
    : barrier_latency_(config[config::sm::barrier_latency]),
      exit_latency_(config[config::sm::exit_latency]),
      divergent_branch_(config[config::branch::divergent]),
      warp_latency_(config[config::sm::warp_launch_latency]),
      warp_interval_(config[config::sm::warp_launch_interval]),
      cycles_per_nanosecond_(environment.cycles_per_nanosecond),
      find_observers_(std::move(find_observers)),
      port_(config, fabric, number),
      read_only_(config, port_),
      pipeline_(config, port_, read_only_),
      core_(environment, number) {
  sub_cores_.reserve(config[config::sm::sub_cores]);
  for (unsigned i = 0; i < config[config::sm::sub_cores]; ++i) sub_cores_.emplace_back(config, i);
  if (sub_cores_.front().scheduler().watches_l1) {
    pipeline_.l1().watch([this](const memory::L1Event& event) {
      for (SubCore& sub_core : sub_cores_) sub_core.scheduler().on_l1(event);
    });
  }
}

void Sm::add_block(const BlockStart& block) {
  starts_.push_back(block);
  next_cycle_ = std::min(next_cycle_, block.cycle);
}

// Before a window: collects its replies, and moves its counting to the host thread that runs it now.
void Sm::open(memory::Window window, memory::Worker worker) {
  window_end_ = window.end;
  port_.open(worker);
  if (std::exchange(worker_, worker) != worker) {
    for (SubCore& sub_core : sub_cores_) {
      for (ResidentWarp& warp : sub_core.warps()) {
        if (warp.phase != ResidentWarp::Phase::vacant) warp.use_tally_of(worker);
      }
    }
  }
  prefetch(window);
}

// The other SMs have pushed this one's state out of the host's cache. Asked for together, the misses overlap.
void Sm::prefetch(memory::Window window) {
  for (const SubCore& sub_core : sub_cores_) sub_core.prefetch();
  pipeline_.prefetch();
  constexpr uint32_t steps_worth_it = 40;
  if (steps_ >= steps_worth_it) prefetch_all();
  for (const memory::Reply reply : port_.replies()) {
    if (reply.time() >= window.end) break;
    if (reply.client() == memory::Client::l1_read) pipeline_.prefetch_for(reply);
  }
  for (SubCore& sub_core : sub_cores_) {
    isa::for_each_bit(sub_core.ready_before(window.end), [&](unsigned place) {
      const ResidentWarp& warp = sub_core.warps()[place];
      warp.prefetch_state();
      warp.prefetch_operands();
    });
  }
}

// Streaming in all of a busy SM's state costs less than missing on a part of it.
void Sm::prefetch_all() {
  for (SubCore& sub_core : sub_cores_)
    memory::prefetch(sub_core.warps().data(), sub_core.warps().data() + sub_core.warps().size());
  pipeline_.prefetch_all();
  read_only_.prefetch();
  for (const auto& block : blocks_) {
    if (block->live_warps == 0) continue;
    memory::prefetch(block->tokens);
    for (const ResidentWarp* warp : block->warps) {
      memory::prefetch(warp->state);
      memory::prefetch(&warp->state->registers.masks[8]);
    }
  }
}

Cycle Sm::next_event() const { return std::min(port_.next_reply(), starts_.empty() ? never : starts_.front().cycle); }

void Sm::handle_event(Cycle now) {
  if (port_.next_reply() <= now) return receive(port_.receive(), now);
  start_block(starts_.front());
  starts_.pop_front();
}

void Sm::receive(memory::Reply reply, Cycle now) {
  switch (reply.client()) {
    case memory::Client::l1_read:
      pipeline_.receive_read(reply, now);
      break;
    case memory::Client::l1_write: {
      Presence& presence = presences_[pipeline_.receive_write(reply, now)];
      --presence.launch->tallies[worker_].unacknowledged_writes;
      if (presence.blocks == 0) count_active(presence, now);
      break;
    }
    case memory::Client::bulk_read:
      pipeline_.receive_bulk(reply, now);
      break;
    case memory::Client::read_only:
      read_only_.receive(reply, now, [&](uint32_t waiter, Cycle cycle) {
        if ((waiter & MemoryPipeline::waiter_bit) != 0) return pipeline_.receive_constant(waiter, cycle);
        wake(warp_in(waiter), warp_in(waiter).reason, cycle, now);
      });
      break;
  }
  wake_memory_waiters(now);
}

void Sm::start_block(const BlockStart& start) {
  RunningLaunch& launch = *start.launch;
  begin_launch(launch);
  Presence& presence = presences_[launch.slot];
  if (presence.blocks++ == 0) presence.counted = std::max(presence.counted, start.cycle);

  if (spare_blocks_.empty()) spare_blocks_.push_back(blocks_.emplace_back(std::make_unique<ResidentBlock>()).get());
  ResidentBlock& block = *spare_blocks_.back();
  spare_blocks_.pop_back();
  block.launch = &launch;
  block.index = start.index;
  block.start = start.cycle;
  block.landings.clear();
  block.observers.clear();
  find_observers_(block);
  block.age = ++blocks_started_;
  block.live_warps = launch.launch->warps_per_block();
  block.tokens.assign(block.live_warps * launch.code->tokens(), {});
  place_warps(block);

  // A rehearsal may repeat the grid.
  block.state = &core_.start_block(*launch.launch, start.index % launch.launch->request().grid.count(), slots_);
  for (size_t index = 0; index < block.warps.size(); ++index) start_warp(block, index);
  for (Observer* observer : block.observers) observer->block_started(block);
  for (ResidentWarp* warp : block.warps) {
    warp->sub_core->scheduler().on_start(*warp);
    warp->charge(Stall::no_instruction, warp->start + warp_latency_);
    prepare(*warp, start.cycle);
  }
  for (SubCore& sub_core : sub_cores_) sub_core.plan();
}

// Deals the block's warps round the sub-cores, past any that has more than its share.
void Sm::place_warps(ResidentBlock& block) {
  block.warps.clear();
  slots_.clear();
  const auto step = [&] { next_sub_core_ = next_sub_core_ + 1 == sub_cores_.size() ? 0 : next_sub_core_ + 1; };
  for (uint32_t i = 0; i < block.live_warps; ++i) {
    const unsigned least = std::ranges::min_element(sub_cores_, {}, &SubCore::resident_warps)->resident_warps();
    while (sub_cores_[next_sub_core_].resident_warps() != least) step();
    block.warps.push_back(&sub_cores_[next_sub_core_].admit(++warps_started_));
    slots_.push_back(block.warps.back()->slot);
    step();
  }
  if (block.live_warps % sub_cores_.size() == 0) step();  // So that first warps do not all share a sub-core.
}

void Sm::start_warp(ResidentBlock& block, size_t index) {
  const TimedCode& code = *block.launch->code;
  ResidentWarp& warp = *block.warps[index];
  warp.state = &block.state->warps()[index];
  warp.op = code.at(0);
  warp.launch = block.launch;
  warp.block = &block;
  warp.rows = warp.state->registers.files[isa::Slot::warp_rows];
  warp.tokens = &block.tokens[index * code.tokens()];
  warp.use_tally_of(worker_);
  warp.start = warp.charged = std::max(block.start, next_warp_start_);
  warp.code_line = memory::no_id;
  warp.constant = warp.copy_group = 0;
  warp.observed = !block.observers.empty();
  next_warp_start_ = warp.start + warp_interval_;
}

// L1 and the constant caches are not coherent, so a new launch starts with them empty.
void Sm::begin_launch(RunningLaunch& launch) {
  if (presences_.size() <= launch.slot) presences_.resize(launch.slot + 1);
  presences_[launch.slot].launch = &launch;
  if (launch.number <= newest_launch_) return;
  newest_launch_ = launch.number;
  pipeline_.l1().reset(launch.l1_bytes);
  read_only_.clear_constants();
}

void Sm::finish_warp(ResidentWarp& warp, Cycle now) {
  warp.phase = ResidentWarp::Phase::draining;
  if (warp.unfinished != 0) return;
  warp.charge(Stall::drain, std::max(now, warp.last_departure) + exit_latency_);
  warp.phase = ResidentWarp::Phase::vacant;
  warp.tally->warp_cycles += warp.charged - warp.start;
  warp.sub_core->scheduler().on_exit(warp);
  ResidentBlock& block = *warp.block;
  for (Observer* observer : block.observers) observer->warp_ended(warp);
  block.end = std::max(block.end, warp.charged);
  if (--block.live_warps == 0) finish_block(block);
}

// An SM is active until its last block has ended and its last store has been acknowledged.
void Sm::count_active(Presence& presence, Cycle until) const {
  Tally& tally = presence.launch->tallies[worker_];
  tally.last_activity = std::max(tally.last_activity, until);
  tally.counts[stats::sm_active_cycles] += std::max(until, presence.counted) - presence.counted;
  presence.counted = std::max(until, presence.counted);
}

// The dispatcher counts the block until its `end`, which may be yet to come, but its places can be given out at once.
void Sm::finish_block(ResidentBlock& block) {
  Presence& presence = presences_[block.launch->slot];
  count_active(presence, block.end);
  --presence.blocks;

  for (ResidentWarp* warp : block.warps) warp->sub_core->dismiss(*warp);
  core_.retire(*block.state);
  ended_.push_back({std::exchange(block.end, 0), block.launch, block.index, block.start});
  spare_blocks_.push_back(&block);
}

}  // namespace warpsim::sm
