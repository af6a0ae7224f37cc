// The time of bulk copies. Their data and their mbarriers change at issue, so what waits is the test of the barrier.
#include <algorithm>

#include "sim/config/sm_parameters.h"
#include "sim/sm/memory_pipeline.h"

namespace warpsim::sm {
namespace {

using Kind = isa::BulkCopy::Kind;

Landing& landing_at(ResidentBlock& block, uint32_t barrier) {
  const auto found = std::ranges::find(block.landings, barrier, &Landing::barrier);
  return found != block.landings.end() ? *found : block.landings.emplace_back(Landing{.barrier = barrier});
}

// The bytes from `begin` up to `end` of one line.
memory::LineAccess part_of(memory::Line line, uint32_t begin, uint32_t end) {
  memory::LineAccess part{.line = line};
  for (uint32_t sector = begin / memory::sector_bytes; sector * memory::sector_bytes < end; ++sector) {
    const uint32_t bytes =
        std::min(end, (sector + 1) * memory::sector_bytes) - std::max(begin, sector * memory::sector_bytes);
    part.sectors |= 1U << sector;
    if (bytes == memory::sector_bytes) {
      part.whole |= 1U << sector;
    } else {
      part.partial_bytes += bytes;
    }
  }
  return part;
}

}  // namespace

MemoryPipeline::BulkEngine::BulkEngine(const config::Config& config)
    : interval(memory::to_ticks(config[config::bulk::interval])),
      latency(config[config::bulk::latency]),
      read_credits(config[config::bulk::max_reads]) {}

void MemoryPipeline::accept_bulk(uint32_t id, std::span<const isa::BulkCopy> copies, Cycle now) {
  InFlight& flight = flights_[id];
  ResidentWarp& warp = *flight.warp;
  if (copies.front().kind == Kind::to_global) {
    flight.copy = warp.launch->code->copy_token(warp.copy_group);
    warp.tokens[flight.copy].hold();
  }
  for (const isa::BulkCopy& copy : copies) {
    if (copy.kind != Kind::to_global) ++landing_at(*warp.block, copy.barrier).pending;
    ++flight.awaited;
    const uint32_t number = bulk_.waiting.emplace_back(bulk_.copies.add());
    bulk_.copies[number] = {.rest = copy, .flight = id, .ready = flight.time, .last = &copy == &copies.back()};
  }
  advance_bulk(now);
}

void MemoryPipeline::await_bulk(uint32_t id, const exec::Access& barriers) {
  InFlight& flight = flights_[id];
  ResidentWarp& warp = *flight.warp;
  for_each_distinct_address(barriers, [&](exec::Address address) {
    Landing& landing = landing_at(*warp.block, static_cast<uint32_t>(address));
    flight.op->results.for_each([&](Token token) { warp.tokens[token].raise(landing.end, Stall::long_scoreboard); });
    if (landing.pending == 0) return;
    landing.waiters.push_back(id);
    ++flight.awaited;
    flight.reason = Stall::long_scoreboard;
  });
}

void MemoryPipeline::advance_bulk(Cycle now) {
  bulk_.sent = std::max(bulk_.sent, now);
  for (; !bulk_.waiting.empty(); bulk_.waiting.pop_front()) {
    const uint32_t number = bulk_.waiting.front();
    BulkEngine::Copy& copy = bulk_.copies[number];
    if (!std::exchange(copy.started, true)) {
      bulk_.sent = bulk_.starts.take(std::max(bulk_.sent, copy.ready), bulk_.interval);
      if (copy.last) depart(copy.flight, bulk_.sent);
    }
    while (copy.rest.bytes != 0) {
      if (!send_line(number)) return;
    }
    arrive_in_bulk(number, bulk_.sent);
  }
}

// False if it has to wait for a credit.
bool MemoryPipeline::send_line(uint32_t number) {
  BulkEngine::Copy& copy = bulk_.copies[number];
  const InFlight& flight = flights_[copy.flight];
  const memory::LaunchSlot launch = flight.warp->launch->slot;
  const uint32_t begin = copy.rest.global % memory::line_bytes;
  const uint32_t bytes = std::min(copy.rest.bytes, memory::line_bytes - begin);
  const memory::LineAccess line = part_of(copy.rest.global / memory::line_bytes, begin, begin + bytes);
  if (copy.rest.kind == Kind::within_shared) {
    ++bulk_.sent;
  } else if (copy.rest.kind == Kind::from_global) {
    if (bulk_.read_credits == 0) return false;
    --bulk_.read_credits;
    ++copy.awaited;
    bulk_.sent = port_.send({.time = bulk_.sent,
                             .access = line,
                             .launch = launch,
                             .client = memory::Client::bulk_read,
                             .id = static_cast<uint16_t>(number)});
  } else {
    const std::optional<Cycle> accepted = l1_.write_past(line, launch, bulk_.sent);
    if (!accepted) return false;
    bulk_.sent = *accepted;
    ++flight.warp->tally->unacknowledged_writes;
    ++writes_sent_;
  }
  copy.rest.global += bytes;
  copy.rest.bytes -= bytes;
  return true;
}

void MemoryPipeline::receive_bulk(memory::Reply reply, Cycle now) {
  ++bulk_.read_credits;
  arrive_in_bulk(reply.id(), now);
  advance_bulk(now);
}

// One of the things that a copy awaits is over.
void MemoryPipeline::arrive_in_bulk(uint32_t number, Cycle cycle) {
  BulkEngine::Copy& copy = bulk_.copies[number];
  copy.end = std::max(copy.end, cycle + bulk_.latency);
  if (--copy.awaited != 0) return;
  if (copy.rest.kind != Kind::to_global) {
    Landing& landing = landing_at(*flights_[copy.flight].warp->block, copy.rest.barrier);
    landing.end = std::max(landing.end, copy.end);
    if (--landing.pending == 0) {
      for (const uint32_t waiter : landing.waiters) arrive(waiter, landing.end);
      landing.waiters.clear();
    }
  }
  arrive(copy.flight, copy.end);
  bulk_.copies.remove(number);
}

}  // namespace warpsim::sm
