// What an instruction asks of the memory pipeline: its lines, its passes over the banks, and its latency.
#include <algorithm>
#include <array>
#include <bit>

#include "sim/sm/memory_pipeline.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

using exec::Access;
using memory::Request;
using memory::ticks_per_cycle;

namespace {

void count_atomics(stats::InstructionRecord& record, std::span<const memory::LineAccess> lines) {
  for (const memory::LineAccess& line : lines) {
    record.passes += line.passes;
    record.ideal_passes += memory::count(line.sectors);
    record.lowest_atomic = std::min<uint64_t>(record.lowest_atomic, line.line * memory::line_bytes);
    record.highest_atomic = std::max<uint64_t>(record.highest_atomic, line.line * memory::line_bytes);
  }
}

}  // namespace

void MemoryPipeline::describe(InFlight& flight, const exec::Step& step, Pipe& pipe, stats::Counts& counts) {
  const size_t known_lines = pipe.lines.size();
  const bool shuffle = flight.op->kind == TimedOp::Kind::shuffle;
  flight.latency = shuffle ? shuffle_latency_ : shared_latency_;
  flight.work = shuffle ? shuffle_time_ : 0;
  flight.bypass = flight.op->bypass || step.deferred;
  flight.record().requests += step.access_count != 0 ? 1 : 0;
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
    // Nothing else would come back: a fence goes to L2 behind the SM's stores, at a line that nothing uses.
    pipe.lines.push_back({.line = memory::code_space - 1 - first_warp_});
    flight.reason = Stall::membar;
  }
  flight.work = std::max(flight.work, ticks_per_cycle);  // Even if no lane is active.
  flight.bypass |= flight.holds_warp;
  flight.lines = pipe.lines.size() - known_lines;
  flight.record().pipe_ticks += std::max<uint64_t>(flight.work, uint64_t{flight.line_work} * flight.lines);
  if (&pipe == &load_store_ && flight.op->returns) flight.passes = flight.work / ticks_per_cycle;
}

void MemoryPipeline::describe_shared(InFlight& flight, const Access& access, stats::Counts& counts) const {
  const bool atomic = access.kind == Access::Kind::atomic;
  const Wavefronts passes = wavefronts(access, banks_, atomic && !flight.op->counts_lanes);
  ++counts[stats::shared_requests];
  counts[stats::shared_wavefronts] += passes.taken;
  counts[stats::shared_bank_conflicts] += passes.taken - passes.ideal;
  flight.record().passes += passes.taken;
  flight.record().ideal_passes += passes.ideal;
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
  const uint32_t ideal = std::min(sectors, (bytes + memory::sector_bytes - 1) / memory::sector_bytes);
  flight.record().sectors += sectors;
  flight.record().ideal_sectors += ideal;
  if (access.space == exec::Space::local) {
    counts[load ? stats::local_load_sectors : stats::local_store_sectors] += sectors;
    flight.record().local_sectors += sectors;
  } else if (access.kind == Access::Kind::atomic) {
    ++counts[stats::global_atomic_requests];
    counts[stats::global_atomic_sectors] += sectors;
    count_atomics(flight.record(), std::span(pipe.lines).subspan(first));
  } else {
    ++counts[load ? stats::global_load_requests : stats::global_store_requests];
    counts[load ? stats::global_load_sectors : stats::global_store_sectors] += sectors;
    counts[stats::global_ideal_sectors] += ideal;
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
  std::array<uint8_t, config::l1::most_tag_banks> lookups{};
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
  flight.record().sectors += quads.sectors;
  flight.record().ideal_sectors += sectors;
  counts[stats::l1_hits] += quads.sectors - sectors;  // All but the first quad to want a sector find it.
  set_request(flight, access.kind);
  flight.latency = texture_latency_;
  // A pass filters four 32-bit texels for a lane. An image goes at half the rate of linear memory.
  const uint32_t passes = (step.access_count + 3) / 4 * ((access.bytes + 3U) / 4) * (flight.op->image ? 2 : 1);
  flight.work = uint64_t{passes} * std::popcount(access.lanes) * texture_lane_time_;
  flight.line_work = quads.lines * quad_line_time_ / std::max<size_t>(texture_.lines.size() - first, 1);
}

void MemoryPipeline::set_request(InFlight& flight, Access::Kind kind) const {
  const Request::Kind atomic = flight.op->returns ? Request::Kind::atomic : Request::Kind::reduction;
  flight.request = kind == Access::Kind::load    ? Request::Kind::read
                   : kind == Access::Kind::store ? Request::Kind::write
                                                 : atomic;
  flight.line_work = kind == Access::Kind::load ? ticks_per_cycle : store_time_;
  flight.reason = Stall::long_scoreboard;
}

}  // namespace warpsim::sm
