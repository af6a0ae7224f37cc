#include "sim/memory/l1_cache.h"

#include <algorithm>

#include "sim/config/memory_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::memory {

L1Cache::L1Cache(const config::Config& config, Port& port)
    : port_(port),
      least_read_credits_(config[config::l1::min_reads]),
      most_read_credits_(config[config::l1::max_reads]),
      max_reads_(most_read_credits_),
      max_writes_(config[config::l1::max_writes]),
      tags_(config::Policies<CachePolicy>::make(config, l1_policy), config[config::l1::size],
            config[config::l1::ways]) {}

void L1Cache::reset(uint64_t bytes) {
  tags_.reset(bytes);
  max_reads_ = std::min(std::max(bytes / line_bytes, least_read_credits_), most_read_credits_);
}

std::optional<L1Cache::Outcome> L1Cache::access(const L1Access& access, const LineAccess& line, Cycle now,
                                                uint32_t waiter) {
  if (access.kind == Request::Kind::write || access.kind == Request::Kind::reduction) return write(access, line, now);
  if (access.kind == Request::Kind::read && !access.bypass) return read(access, line, now, waiter);
  if (fetches_.size() >= max_reads_) return std::nullopt;
  record(L1Event::Kind::uncached, for_policy(access, line), line.sectors);
  return fetch(access, line, 0, now, waiter);
}

std::optional<L1Cache::Outcome> L1Cache::read(const L1Access& access, const LineAccess& line, Cycle now,
                                              uint32_t waiter) {
  const Set set = set_of(line.line);
  Way* found = TagArray::find(set, line.line);
  const Sectors missing =
      found != nullptr ? line.sectors & ~(found->valid | (access.local ? found->written : 0)) : line.sectors;
  if (missing != 0 && fetches_.size() >= max_reads_) return std::nullopt;

  const CacheAccess seen = for_policy(access, line);
  record(missing == 0 ? L1Event::Kind::hit : L1Event::Kind::miss, seen, missing);
  uint32_t joined = 0;
  if (found != nullptr) {
    fetches_.for_each_bringing(line.line, line.sectors, [&](uint32_t id) {
      fetches_.wait(id, waiter);
      ++joined;
    });
  }
  const bool kept = found != nullptr || !tags_.policy().bypass(seen);
  if (kept) keep(seen, set, found).valid |= missing;
  if (missing == 0) return Outcome{.accepted = now, .fetches = joined};

  Outcome outcome = fetch(access, {.line = line.line, .sectors = missing}, kept ? missing : 0, now, waiter);
  outcome.fetches += joined;
  if (const Line ahead = tags_.policy().prefetch(seen)) fetch_ahead(access, ahead, now);
  return outcome;
}

std::optional<L1Cache::Outcome> L1Cache::write(const L1Access& access, const LineAccess& line, Cycle now) {
  if (!line.merged && write_flits_ >= max_writes_) return std::nullopt;
  const CacheAccess seen = for_policy(access, line);
  Sectors missing = line.sectors;
  if (access.kind == Request::Kind::write) {
    const Set set = set_of(line.line);
    Way& way = keep(seen, set, TagArray::find(set, line.line));
    missing &= ~(way.valid | way.written);
    way.valid |= line.whole;
    way.written |= line.sectors;
  }
  record(access.kind == Request::Kind::write ? L1Event::Kind::write : L1Event::Kind::uncached, seen, missing);
  Request request{.time = now,
                  .access = line,
                  .kind = access.kind,
                  .floating = access.floating,
                  .launch = access.launch,
                  .client = Client::l1_write};
  if (line.merged) {
    request.kind = Request::Kind::merged_write;
    request.id = merges_++;
    port_.post(request);
    return Outcome{.accepted = now, .missed_sectors = count(missing)};
  }
  return Outcome{.accepted = send_write(request), .missed_sectors = count(missing), .writes = 1};
}

std::optional<Cycle> L1Cache::write_past(const LineAccess& line, LaunchSlot launch, Cycle now) {
  if (write_flits_ >= max_writes_) return std::nullopt;
  return send_write(
      {.time = now, .access = line, .kind = Request::Kind::write, .launch = launch, .client = Client::l1_write});
}

inline Cycle L1Cache::send_write(Request request) {
  write_flits_ += request.flits();
  request.id = request.flits() << launch_bits | request.launch;
  return port_.send(request);
}

// `kept` are the sectors that later reads may wait for too.
L1Cache::Outcome L1Cache::fetch(const L1Access& access, const LineAccess& line, Sectors kept, Cycle now,
                                uint32_t waiter) {
  const uint32_t id = fetches_.add(line.line, kept);
  if (waiter != no_id) fetches_.wait(id, waiter);
  const Cycle accepted = port_.send({.time = now,
                                     .access = line,
                                     .kind = access.kind,
                                     .floating = access.floating,
                                     .launch = access.launch,
                                     .client = Client::l1_read,
                                     .id = static_cast<uint16_t>(id)});
  return {.accepted = accepted, .fetches = 1, .missed_sectors = count(line.sectors)};
}

void L1Cache::fetch_ahead(const L1Access& access, Line line, Cycle now) {
  const Set set = set_of(line);
  if (fetches_.size() >= max_reads_ || TagArray::find(set, line) != nullptr) return;
  const LineAccess whole{.line = line, .sectors = all_sectors};
  keep(for_policy(access, whole), set, nullptr).valid = all_sectors;
  fetch(access, whole, all_sectors, now, no_id);
}

// Touches the line that was found, or else makes room for it.
Way& L1Cache::keep(const CacheAccess& access, Set set, Way* found) {
  if (found != nullptr) return tags_.touch(access, set, *found);
  Way evicted{};
  Way& way = tags_.insert(access, set, evicted);
  if (observer_ && evicted.line != 0) observer_({L1Event::Kind::eviction, evicted.line, access.sectors, access});
  return way;
}

void L1Cache::record(L1Event::Kind kind, const CacheAccess& access, Sectors missed) {
  (*access.counts)[stats::l1_hits] += count(access.sectors & ~missed);
  (*access.counts)[stats::l1_misses] += count(missed);
  if (observer_) observer_({kind, access.line, missed, access});
}

CacheAccess L1Cache::for_policy(const L1Access& access, const LineAccess& line) const {
  return {.line = line.line,
          .sectors = line.sectors,
          .write = access.kind != Request::Kind::read,
          .streaming = access.streaming,
          .sm = port_.sm(),
          .warp = access.warp,
          .pc = access.pc,
          .counts = access.counts};
}

}  // namespace warpsim::memory
