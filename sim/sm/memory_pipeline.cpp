#include "sim/sm/memory_pipeline.h"

#include <algorithm>
#include <bit>

#include "sim/config/sm_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

using exec::Access;
using memory::Request;
using memory::ticks_per_cycle;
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
      first_warp_(port.sm() * config[config::sm::sub_cores] * config[config::sm::warps_per_sub_core]),
      merger_(config),
      constants_(constants),
      l1_(config, port) {}

void MemoryPipeline::accept(ResidentWarp& warp, const TimedOp& op, const exec::Step& step, Cycle now) {
  const uint32_t id = flights_.add({.warp = &warp, .op = &op, .time = now});
  InFlight& flight = flights_[id];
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
  } else {
    Pipe& pipe = op.unit == Unit::texture_queue ? texture_ : load_store_;
    describe(flight, step, pipe, counts);
    if (flight.request == Request::Kind::write)
      merger_.issue(warp.slot, id, std::span(pipe.lines).last(flight.lines), now);
    if (!pipe.blocked.empty() || !advance(pipe, id, now)) pipe.blocked.push_back(id);
  }
  warp.sub_core->update_queue(queue, now);
}

// Works out the instruction's lines and how long it occupies the pipe.
void MemoryPipeline::describe(InFlight& flight, const exec::Step& step, Pipe& pipe, stats::Counts& counts) {
  const size_t known_lines = pipe.lines.size();
  const bool shuffle = flight.op->kind == TimedOp::Kind::shuffle;
  flight.latency = shuffle ? shuffle_latency_ : shared_latency_;
  flight.work = shuffle ? shuffle_time_ : 0;
  flight.bypass = flight.op->bypass || step.deferred;
  if (step.access_count != 0 && &pipe == &texture_) {
    describe_texture(flight, step, counts);
  } else {
    for (const Access& access : std::span(step.accesses).first(step.access_count)) {
      if (access.space == exec::Space::shared) {
        describe_shared(flight, access, counts);
      } else if (access.space != exec::Space::constant) {
        describe_lines(flight, access, pipe, counts);
      }
    }
  }
  if (flight.holds_warp && (pipe.lines.size() == known_lines || flight.request == Request::Kind::write ||
                            flight.request == Request::Kind::reduction)) {
    // Nothing else would come back: a fence goes to L2 behind the SM's stores.
    pipe.lines.push_back({.line = memory::code_space - 1 - first_warp_});
    flight.reason = Stall::membar;
  }
  flight.work = std::max(flight.work, ticks_per_cycle);  // Even if no lane is active.
  flight.bypass |= flight.holds_warp;
  flight.lines = pipe.lines.size() - known_lines;
  if (&pipe == &load_store_ && flight.op->returns) flight.passes = flight.work / ticks_per_cycle;
}

void MemoryPipeline::describe_shared(InFlight& flight, const Access& access, stats::Counts& counts) const {
  const bool atomic = access.kind == Access::Kind::atomic;
  const Wavefronts passes = wavefronts(access, banks_, atomic && !flight.op->counts_lanes);
  ++counts[stats::shared_requests];
  counts[stats::shared_wavefronts] += passes.taken;
  counts[stats::shared_bank_conflicts] += passes.taken - passes.ideal;
  flight.work += passes.taken * (atomic ? shared_atomic_time_ : ticks_per_cycle);
}

void MemoryPipeline::describe_lines(InFlight& flight, const Access& access, Pipe& pipe, stats::Counts& counts) {
  const size_t first = pipe.lines.size();
  const bool load = access.kind == Access::Kind::load;
  if (access.space == exec::Space::local) {
    const uint64_t lines_per_warp = flight.warp->launch->launch->local_bytes_per_thread() / 4;
    coalesce_local(access, memory::local_space + (first_warp_ + flight.warp->slot) * lines_per_warp, pipe.lines);
  } else {
    coalesce(access, pipe.lines);
  }
  uint32_t sectors = 0;
  for (size_t i = first; i < pipe.lines.size(); ++i) sectors += memory::count(pipe.lines[i].sectors);

  const uint32_t bytes = std::popcount(access.lanes) * access.bytes;
  if (access.space == exec::Space::local) {
    counts[load ? stats::local_load_sectors : stats::local_store_sectors] += sectors;
  } else if (access.kind == Access::Kind::atomic) {
    counts[stats::global_atomic_sectors] += sectors;
  } else {
    ++counts[load ? stats::global_load_requests : stats::global_store_requests];
    counts[load ? stats::global_load_sectors : stats::global_store_sectors] += sectors;
    counts[stats::global_ideal_sectors] += std::min(sectors, (bytes + memory::sector_bytes - 1) / memory::sector_bytes);
  }
  set_request(flight, access.kind);
  flight.latency = l1_latency_;
  if (load && pipe.lines.size() - first > 1) flight.line_work = tag_time(std::span(pipe.lines).subspan(first));
  const uint32_t words = (access.bytes + 3U) / 4;
  const bool banked = load && access.space == exec::Space::global && pipe.lines.size() - first > 1;
  flight.work += std::max(words, banked ? wavefronts(access, banks_, false).taken : 0) * ticks_per_cycle;
}

// The tags are in banks that each look up a line a cycle. Returns the time for each line.
memory::Ticks MemoryPipeline::tag_time(std::span<const memory::LineAccess> lines) const {
  std::array<uint8_t, 64> lookups{};
  uint32_t most = 0;
  for (const memory::LineAccess& line : lines)
    most = std::max<uint32_t>(most, ++lookups[memory::spread(line.line, tag_banks_).bin]);
  return most * static_cast<uint32_t>(ticks_per_cycle) / static_cast<uint32_t>(lines.size());
}

void MemoryPipeline::describe_texture(InFlight& flight, const exec::Step& step, stats::Counts& counts) {
  const size_t first = texture_.lines.size();
  const Access& access = step.accesses[0];
  const Quads quads = coalesce_texture(std::span(step.accesses).first(step.access_count), texture_.lines);
  uint32_t sectors = 0;
  for (const memory::LineAccess& line : std::span(texture_.lines).subspan(first))
    sectors += memory::count(line.sectors);
  ++counts[stats::texture_requests];
  counts[stats::texture_sectors] += quads.sectors;
  counts[stats::l1_hits] += quads.sectors - sectors;  // All but the first quad to want a sector find it.
  set_request(flight, access.kind);
  flight.latency = texture_latency_;
  // A pass filters four 32-bit texels for a lane.
  const uint32_t passes = (step.access_count + 3) / 4 * ((access.bytes + 3U) / 4) * (flight.op->image ? 2 : 1);
  flight.work = uint64_t{passes} * std::popcount(access.lanes) * texture_lane_time_;
  flight.line_work = quads.lines * quad_line_time_ / (texture_.lines.size() - first);
}

void MemoryPipeline::set_request(InFlight& flight, Access::Kind kind) const {
  const Request::Kind atomic = flight.op->returns ? Request::Kind::atomic : Request::Kind::reduction;
  flight.request = kind == Access::Kind::load    ? Request::Kind::read
                   : kind == Access::Kind::store ? Request::Kind::write
                                                 : atomic;
  flight.line_work = kind == Access::Kind::load ? ticks_per_cycle : store_time_;
  flight.reason = Stall::long_scoreboard;
}

// The cache gives one address at a time, to all the lanes that want it.
void MemoryPipeline::load_constants(uint32_t id, const Access& access, stats::Counts& counts) {
  InFlight& flight = flights_[id];
  Cycle cycle = flight.time;
  Cycle replayed = cycle;
  for_each_distinct_address(access, [&](exec::Address address) {
    cycle = scalar_unit_.take(cycle, constant_time_);
    const Cycle ready = constants_.load(*flight.warp->launch, address, cycle, id | waiter_bit);
    ++counts[stats::constant_requests];
    flight.awaited += ready == never ? 1 : 0;
    replayed = std::max(replayed, ready == never ? 0 : ready);
    flight.time = replayed + constant_latency_;
    replayed += constant_replay_;
  });
  flight.latency = constant_latency_;
  depart(id, cycle);
}

// Takes the instruction at the head of the pipe as far as it goes. False if it has to wait for a credit.
bool MemoryPipeline::advance(Pipe& pipe, uint32_t id, Cycle now) {
  InFlight& flight = flights_[id];
  const RunningLaunch& launch = *flight.warp->launch;
  Tally& tally = *flight.warp->tally;
  const Cycle start = std::max(flight.time, now);
  Cycle looked_up = start;
  for (; flight.lines != 0; --flight.lines, ++pipe.next_line) {
    const memory::LineAccess& line = pipe.lines[pipe.next_line];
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
  if (pipe.next_line * 2 >= pipe.lines.size()) {
    pipe.lines.erase(pipe.lines.begin(), pipe.lines.begin() + static_cast<ptrdiff_t>(std::exchange(pipe.next_line, 0)));
  }
  // It leaves in its last cycle in the pipe.
  depart(id, std::max(pipe.data.free(), looked_up + 1) - 1);
  return true;
}

void MemoryPipeline::resume(Cycle now) {
  for (Pipe* pipe : {&load_store_, &texture_}) {
    while (!pipe->blocked.empty() && advance(*pipe, pipe->blocked.front(), now)) pipe->blocked.pop_front();
  }
}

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
  return launch;
}

void MemoryPipeline::receive_constant(uint32_t waiter, Cycle cycle) {
  arrive(waiter & ~waiter_bit, cycle + constant_latency_);
}

}  // namespace warpsim::sm
