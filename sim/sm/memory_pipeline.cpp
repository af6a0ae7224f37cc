#include "sim/sm/memory_pipeline.h"

#include <algorithm>
#include <utility>

#include "sim/config/sm_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

using exec::Access;
using memory::Request;
using memory::to_ticks;

MemoryPipeline::MemoryPipeline(const config::Config& config, memory::Port& port, ReadOnlyCaches& constants)
    : banks_(config[config::shared::banks]),
      shared_latency_(config[config::shared::latency]),
      l1_latency_(config[config::l1::latency]),
      texture_latency_(config[config::texture::latency]),
      shuffle_latency_(config[config::lsu::shuffle_latency]),
      constant_latency_(config[config::constant::latency]),
      special_latency_(config[config::special::latency]),
      uniform_special_latency_(config[config::special::uniform_latency]),
      warp_pass_interval_(config[config::lsu::warp_pass_interval]),
      constant_replay_(config[config::constant::replay]),
      fill_latency_(config[config::l1::fill_latency]),
      read_latency_(config[config::lsu::read_latency]),
      fence_latency_(config[config::lsu::fence_latency]),
      tag_banks_(config[config::l1::tag_banks]),
      quad_line_time_(to_ticks(config[config::texture::line_interval])),
      store_time_(to_ticks(config[config::l1::store_interval])),
      shared_atomic_time_(to_ticks(config[config::shared::atomic_interval])),
      shuffle_time_(to_ticks(config[config::lsu::shuffle_interval])),
      constant_time_(to_ticks(config[config::constant::interval])),
      barrier_time_(to_ticks(config[config::sm::barrier_interval])),
      special_time_(to_ticks(config[config::special::interval])),
      uniform_special_time_(to_ticks(config[config::special::uniform_interval])),
      texture_lane_time_(to_ticks(1 / config[config::texture::rate])),
      first_warp_(port.sm() * config::warps_per_sm(config)),
      merger_(config),
      constants_(constants),
      l1_(config, port),
      port_(port),
      bulk_(config) {}

void MemoryPipeline::accept(ResidentWarp& warp, const TimedOp& op, const exec::Step& step, Cycle now) {
  const uint32_t id = flights_.add();
  InFlight& flight = flights_[id];
  flight.warp = &warp;
  flight.op = &op;
  stats::Counts& counts = warp.tally->counts;
  flight.time = warp.sub_core->enqueue(op, now, flight.ticket);
  flight.holds_warp = warp.phase == ResidentWarp::Phase::held;
  if (op.kind == TimedOp::Kind::copy) flight.copy = warp.launch->code->copy_token(warp.copy_group);
  op.results.for_each([&](Token token) { warp.tokens[token].hold(); });
  warp.tokens[op.sources].hold();
  warp.tokens[flight.copy].hold();
  ++warp.unfinished;

  const Unit queue = flight.ticket.queue;
  const bool uniform = op.kind == TimedOp::Kind::uniform_special;
  if (uniform || op.kind == TimedOp::Kind::special) {
    flight.latency = uniform ? uniform_special_latency_ : special_latency_;
    depart(id, scalar_unit_.take(flight.time, uniform ? uniform_special_time_ : special_time_));
  } else if (step.access_count == 1 && step.accesses[0].space == exec::Space::constant && !flight.holds_warp) {
    load_constants(id, step.accesses[0], counts);
  } else if (step.bulk_count != 0 && !flight.holds_warp) [[unlikely]] {
    accept_bulk(id, std::span(step.bulk_copies).first(step.bulk_count), now);
  } else {
    if (op.kind == TimedOp::Kind::barrier_test && step.access_count != 0) [[unlikely]]
      await_bulk(id, step.accesses[0]);
    Pipe& pipe = op.unit == Unit::texture_queue ? texture_ : load_store_;
    describe(flight, step, pipe, counts);
    if (flight.request != Request::Kind::read) {
      // An atomic merges with nothing, and parts the stores around it.
      merger_.issue(warp.slot, id,
                    std::span(pipe.lines).last(flight.request == Request::Kind::write ? flight.lines : 0), now);
    }
    if (!pipe.blocked.empty() || !advance(pipe, id, now)) pipe.blocked.push_back(id);
  }
  warp.sub_core->update_queue(queue, now);
}

// The cache gives one address at a time, to all the lanes that want it.
void MemoryPipeline::load_constants(uint32_t id, const Access& access, stats::Counts& counts) {
  InFlight& flight = flights_[id];
  Cycle cycle = flight.time;
  Cycle replayed = cycle;
  ++flight.record().requests;
  ++flight.record().ideal_passes;
  for_each_distinct_address(access, [&](exec::Address address) {
    cycle = scalar_unit_.take(cycle, constant_time_);
    const Cycle ready = constants_.load(*flight.warp->launch, address, cycle, id | waiter_bit);
    ++counts[stats::constant_requests];
    ++flight.record().passes;
    flight.awaited += ready == never ? 1 : 0;
    replayed = std::max(replayed, ready == never ? 0 : ready);
    flight.time = replayed + constant_latency_;
    replayed += constant_replay_;
  });
  flight.latency = constant_latency_;
  depart(id, cycle);
}

// Only once they are half of all, so that the rest are seldom moved.
inline void MemoryPipeline::Pipe::drop_used_lines() {
  if (next_line * 2 < lines.size()) return;
  prefetched_lines -= std::min(prefetched_lines, next_line);
  lines.erase(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(std::exchange(next_line, 0)));
}

// Takes the instruction at the head of the pipe as far as it goes. False if it has to wait for a credit.
bool MemoryPipeline::advance(Pipe& pipe, uint32_t id, Cycle now) {
  InFlight& flight = flights_[id];
  const RunningLaunch& launch = *flight.warp->launch;
  Tally& tally = *flight.warp->tally;
  const Cycle start = std::max(flight.time, now);
  Cycle looked_up = start;
  const size_t ahead = std::min<size_t>(pipe.lines.size() - pipe.next_line, isa::warp_size);
  for (size_t& next = pipe.prefetched_lines; next < pipe.next_line + ahead; ++next)
    l1_.prefetch_state(pipe.lines[next].line);
  for (; flight.lines != 0; --flight.lines, ++pipe.next_line) {
    const memory::LineAccess& line = pipe.lines[pipe.next_line];
    // A line with no sectors stands for a fence.
    const memory::L1Access access{.kind = line.sectors == 0 ? Request::Kind::fence : flight.request,
                                  .bypass = flight.bypass,
                                  .local = line.line >= memory::local_space,
                                  .streaming = flight.op->streaming,
                                  .floating = flight.op->floating,
                                  .launch = launch.slot,
                                  .warp = flight.warp->slot,
                                  .pc = flight.op->pc,
                                  .counts = &tally.counts};
    const auto outcome = l1_.access(access, line, std::max(start, pipe.tags.free()), id);
    if (!outcome) return false;
    looked_up = pipe.tags.take(outcome->accepted, flight.line_work);
    flight.awaited += outcome->fetches;
    tally.unacknowledged_writes += outcome->writes;
    writes_sent_ += outcome->writes;
    if (&pipe == &texture_) tally.counts[stats::texture_misses] += outcome->missed_sectors;
  }
  if (flight.reason == Stall::membar && writes_acknowledged_ != writes_sent_) {
    fences_.push_back({writes_sent_, id});
    ++flight.awaited;
  }
  // A store keeps the data stage until its last line has gone, and so holds up shared memory. A load does not.
  pipe.data.take(flight.request == Request::Kind::read ? start : looked_up, flight.work);
  pipe.drop_used_lines();
  // It leaves in its last cycle in the pipe.
  depart(id, std::max(pipe.data.free(), looked_up + 1) - 1);
  return true;
}

void MemoryPipeline::resume(Cycle now) {
  for (Pipe* pipe : {&load_store_, &texture_}) {
    while (!pipe->blocked.empty() && advance(*pipe, pipe->blocked.front(), now)) pipe->blocked.pop_front();
  }
}

// The instruction leaves its sub-core's queue, and has read its registers.
void MemoryPipeline::depart(uint32_t id, Cycle cycle) {
  InFlight& flight = flights_[id];
  ResidentWarp& warp = *flight.warp;
  warp.sub_core->depart(flight.ticket, cycle + 1);
  if (flight.request == Request::Kind::write) merger_.depart(warp.slot, id, cycle);
  warp.last_departure = std::max(warp.last_departure, cycle + 1);
  warp.tokens[flight.op->sources].resolve(cycle + read_latency_, flight.reason);
  if (warp.phase == ResidentWarp::Phase::dependent) woken_.push_back({&warp, cycle, false});
  if (flight.passes != 0) {
    warp.passes_free =
        std::max(warp.passes_free, cycle + 1 - flight.passes) + uint64_t{flight.passes} * warp_pass_interval_;
    cycle = std::max(cycle, warp.passes_free - warp_pass_interval_);
  }
  arrive(id, cycle + flight.latency);
}

// One of the things that the instruction awaits is over.
void MemoryPipeline::arrive(uint32_t id, Cycle cycle) {
  InFlight& flight = flights_[id];
  flight.time = std::max(flight.time, cycle);
  if (--flight.awaited != 0) return;

  ResidentWarp& warp = *flight.warp;
  if (flight.reason == Stall::membar) {
    flight.time += fence_latency_;
    l1_.invalidate();
  }
  flight.op->results.for_each([&](Token token) { warp.tokens[token].resolve(flight.time, flight.reason); });
  warp.tokens[flight.copy].resolve(flight.time, Stall::long_scoreboard);
  --warp.unfinished;
  if (flight.holds_warp || warp.phase == ResidentWarp::Phase::dependent ||
      warp.phase == ResidentWarp::Phase::draining) {
    woken_.push_back({&warp, flight.time, flight.holds_warp});
  }
  flights_.remove(id);
}

void MemoryPipeline::prefetch_for(memory::Reply reply) {
  const uint32_t id = l1_.first_waiter(reply);
  if (id != memory::no_id) flights_[id].warp->prefetch_state();
}

void MemoryPipeline::receive_read(memory::Reply reply, Cycle now) {
  l1_.receive_read(reply, [&](uint32_t id) {
    // A texture miss has still to be filtered.
    const uint32_t latency = flights_[id].latency;
    arrive(id, now + fill_latency_ + std::max(latency, l1_latency_) - l1_latency_);
  });
  resume(now);
}

memory::LaunchSlot MemoryPipeline::receive_write(memory::Reply reply, Cycle now) {
  const memory::LaunchSlot launch = l1_.receive_write(reply);
  ++writes_acknowledged_;
  for (; !fences_.empty() && fences_.front().writes <= writes_acknowledged_; fences_.pop_front())
    arrive(fences_.front().id, now);
  resume(now);
  if (!bulk_.waiting.empty()) advance_bulk(now);
  return launch;
}

void MemoryPipeline::receive_constant(uint32_t waiter, Cycle cycle) {
  arrive(waiter & ~waiter_bit, cycle + constant_latency_);
}

}  // namespace warpsim::sm
