#include "sim/memory/slice_group.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sim/config/memory_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::memory {
namespace {

namespace l2 = config::l2;

// Widens a mask to whole DRAM accesses of `size` sectors.
Sectors widen(Sectors sectors, uint32_t size) {
  if (size >= sectors_per_line) return all_sectors;
  if (size >= 2) return sectors | ((sectors & 0b0101U) << 1U) | ((sectors & 0b1010U) >> 1U);
  return sectors;
}

// One number for a line and some of its sectors.
uint64_t target_of(const LineAccess& access) { return access.line << sectors_per_line | access.sectors; }

// Every sector starts as a hit. `fill` takes back those that miss.
void count_request(const Request& request, stats::Counts& counts) {
  if (request.kind == Request::Kind::merged_write) return;
  counts[stats::l2_hits] += count(request.access.sectors);
  if (request.kind == Request::Kind::read) return;
  counts[stats::l2_write_sectors] += count(request.access.sectors);
  counts[stats::l2_write_flits] += request.flits();
}

}  // namespace

SliceGroup::SliceGroup(const config::Config& config, Fabric& fabric, uint32_t number)
    : fabric_(fabric),
      number_(number),
      hit_latency_(config[l2::hit_latency]),
      far_latency_(config[l2::far_latency]),
      dram_latency_(config[config::dram::latency]),
      latency_spread_(config[l2::latency_spread]),
      sector_time_(to_ticks(sector_bytes / config[l2::slice_bandwidth])),
      flit_time_(to_ticks(config[l2::flit_interval])),
      atomic_time_(to_ticks(config[l2::atomic_interval])),
      float_atomic_time_(to_ticks(config[l2::float_atomic_interval])),
      rewrite_time_(to_ticks(config[l2::rewrite_interval])),
      multicast_(config[l2::multicast]),
      multicast_lines_(config[l2::multicast_lines]),
      partition_run_(config[l2::partition_run]),
      partial_ways_(config[l2::partial_ways]),
      dirty_ways_(std::lround(config[l2::dirty_share] * static_cast<double>(config[l2::ways]))),
      access_sectors_(config[config::dram::access_bytes] / sector_bytes),
      max_dram_accesses_(config[l2::max_misses] * fabric.map.partitions()) {
  for (uint32_t i = 0; i < fabric.map.partitions(); ++i) {
    slices_.push_back({TagArray(config::Policies<CachePolicy>::make(config, l2_policy),
                                config[l2::size] / config[l2::slices], config[l2::ways]),
                       std::vector<Multicast>(multicast_lines_.value())});
  }
}

void SliceGroup::serve(Window window, Worker worker) {
  std::erase_if(landing_, [&](const DramDone& fetch) {
    if (fetch.time <= window.begin) fetches_.remove(fetch.fetch);
    return fetch.time <= window.begin;
  });
  queue_.collect(fabric_.requests, number_);
  link_delay_ = fabric_.link.delay(window.begin);

  // Tags are too many for the host's cache, so a few requests are located, and their sets asked for, at a time.
  constexpr size_t batch = 16;
  std::array<Location, batch> locations{};
  for (size_t located = 0, served = 0;
       !queue_.empty() && queue_.front().time < window.end && dram_accesses_ < max_dram_accesses_; ++served) {
    for (; located - served < std::min(batch, queue_.size()); ++located) {
      locations[located % batch] = locate(queue_.begin()[located - served]);
    }
    serve_one(queue_.take(), locations[served % batch], window, worker);
  }
}

SliceGroup::Location SliceGroup::locate(const Request& request) {
  const AddressMap::L2Place place = fabric_.map.in_l2(request.access.line);
  const Location location{&slices_[request.sm / partition_run_ % static_cast<uint32_t>(slices_.size())],
                          &slices_[place.home], slices_[0].tags.set_number(place.index)};
  location.near->tags.prefetch(location.set);
  location.home->tags.prefetch(location.set);
  fetches_.prefetch(request.access.line);
  return location;
}

void SliceGroup::serve_one(const Request& request, Location location, Window window, Worker worker) {
  Visit visit{.request = request,
              .access = {.line = request.access.line,
                         .sectors = request.access.sectors,
                         .write = request.kind != Request::Kind::read,
                         .sm = request.sm,
                         .counts = &fabric_.counts[worker][request.launch]},
              .worker = worker,
              .time = std::max(request.time, window.begin),
              // Each pair of an SM and a slice has a distance of its own.
              .latency = hit_latency_ + scramble(uint64_t{request.sm} << 16U | number_, latency_spread_),
              .set = location.set,
              .near = *location.near,
              .home = *location.home};
  count_request(request, *visit.access.counts);
  switch (request.kind) {
    case Request::Kind::read:
      return read(visit);
    case Request::Kind::write:
      return write(visit);
    case Request::Kind::merged_write:
      return store(visit);
    case Request::Kind::atomic:
    case Request::Kind::reduction:
      return atomic(visit);
    case Request::Kind::fence:
      return reply(request, visit.time + hit_latency_ + far_latency_, worker);
  }
}

// When the near slice reads out the sectors: with a read of them that is still waiting, or else in a turn of their own.
inline Cycle SliceGroup::read_turn(const Visit& visit) {
  const Sectors wanted = visit.access.sectors;
  Multicast& earlier = visit.near.multicasts[multicast_lines_.divide(visit.set).bin];
  if (earlier.line == visit.access.line && earlier.time > visit.time && earlier.room != 0 &&
      (wanted & ~earlier.sectors) == 0) {
    --earlier.room;
  } else {
    const Cycle served = visit.near.port.take(visit.time, std::max(flit_time_, count(wanted) * sector_time_));
    earlier = {visit.access.line, served, multicast_ - 1, wanted};
  }
  return earlier.time;
}

void SliceGroup::read(Visit& visit) {
  visit.time = read_turn(visit);
  Sectors wanted = visit.access.sectors;
  if (visit.is_far()) {
    Way& copy = line_in(visit.near, visit);
    wanted &= ~copy.valid;
    if (wanted == 0) return reply_when_present(visit);
    wanted = widen(wanted, access_sectors_) & ~copy.valid;
    copy.valid |= wanted;
    cross(visit, 1 + count(wanted));
  }
  TagArray& tags = visit.home.tags;
  const Set set = tags.set(visit.set);
  Way* const found = TagArray::find(set, visit.access.line);
  Way bypassed{.line = visit.access.line};
  Way& way = found == nullptr && tags.policy().bypass(visit.access) ? bypassed : keep(tags, set, found, visit);
  if ((wanted & ~way.valid) != 0) {
    fill(visit, way, wanted);
    fetch_ahead(visit);
  }
  reply_when_present(visit);
}

void SliceGroup::write(Visit& visit) {
  const LineAccess& written = visit.request.access;
  visit.time = visit.near.port.take(visit.time, visit.request.flits() * flit_time_);
  // Writes of whole lines share their acknowledgements.
  if (visit.is_far()) cross(visit, count(written.sectors) + (written.whole == all_sectors ? 0 : 1));
  const uint64_t target = target_of(written);
  if (written.whole != written.sectors && std::exchange(visit.home.last_partial_write, target) == target) {
    visit.held_until = std::max(visit.held_until, visit.home.rewrites.take(visit.request.time, rewrite_time_));
  }
  store(visit);
  acknowledge(visit);
}

// Puts a write's sectors in its home slice, and in the near copy.
void SliceGroup::store(const Visit& visit) {
  const LineAccess& written = visit.request.access;
  if (visit.is_far()) line_in(visit.near, visit).valid |= written.whole;
  Way& way = line_in(visit.home, visit);
  way.valid |= written.whole;
  // Hardware keeps a bit for each byte. A count of them is enough unless the same bytes are written again.
  const Sectors partial = (way.written | written.sectors) & ~way.valid;
  const uint32_t bytes = way.partial_bytes + written.partial_bytes;
  const bool complete = bytes >= count(partial) * sector_bytes;
  way.partial_bytes = complete ? 0 : bytes;
  if (complete) way.valid |= partial;
  mark_written(visit, way);
  if (!complete) limit(visit, partial_ways_, [](const Way& each) { return (each.written & ~each.valid) != 0; });
}

void SliceGroup::atomic(Visit& visit) {
  const Sectors sectors = visit.access.sectors;
  const uint32_t passes = visit.request.access.passes;
  // Each pass waits for the one before it on its sector, but the first need not unless the last atomic was there too.
  const uint64_t target = target_of(visit.request.access);
  const uint32_t independent = std::exchange(visit.home.last_atomic, target) == target ? 0 : count(sectors);
  const Ticks work =
      independent * flit_time_ + (passes - independent) * (visit.request.floating ? float_atomic_time_ : atomic_time_);
  const Cycle arrival = visit.time;
  visit.time = visit.home.port.take(arrival, work) + work / ticks_per_cycle;
  if (visit.is_far()) {
    // The old values come back through the near slice, which so sees the request twice.
    const bool returns = visit.request.kind == Request::Kind::atomic;
    visit.time = std::max(visit.time, visit.near.port.take(arrival, (returns ? 2 : 1) * flit_time_));
    cross(visit, returns ? 2 * passes : visit.request.flits());
  }
  Way& way = line_in(visit.home, visit);
  if ((sectors & ~way.valid) != 0) fill(visit, way, sectors);
  mark_written(visit, way);
  if (visit.request.kind == Request::Kind::reduction) return acknowledge(visit);
  reply_when_present(visit);
}

// Takes the request on to its home partition.
void SliceGroup::cross(Visit& visit, uint32_t flits) {
  link_flits_ += flits;
  visit.latency += far_latency_;
  visit.held_until = visit.time + link_delay_;
}

void SliceGroup::acknowledge(const Visit& visit) { reply(visit.request, visit.served() + visit.latency, visit.worker); }

void SliceGroup::reply_when_present(const Visit& visit) {
  Cycle present = visit.served();
  uint32_t awaited = no_id;  // Of several fetches, the newest is taken to be the last.
  fetches_.for_each_bringing(visit.access.line, visit.access.sectors, [&](uint32_t id) {
    if (fetches_[id].done != never) {
      present = std::max(present, fetches_[id].done);
    } else if (awaited == no_id) {
      awaited = id;
    }
  });
  if (awaited == no_id) return reply(visit.request, present + visit.latency, visit.worker);
  Waiter waiter{visit.request, visit.latency};
  waiter.request.time = present;
  fetches_.wait(awaited, waiter);
}

void SliceGroup::reply(const Request& request, Cycle arrival, Worker worker) {
  const bool has_data = request.kind == Request::Kind::read || request.kind == Request::Kind::atomic;
  fabric_.replies.post(worker, request.sm, Reply(request, arrival, has_data ? count(request.access.sectors) : 0));
}

void SliceGroup::complete(Worker worker) {
  const size_t known = landing_.size();
  fabric_.done.collect(number_, landing_);
  dram_accesses_ -= landing_.size() - known;
  size_t kept = known;
  for (size_t i = known; i < landing_.size(); ++i) {
    const DramDone done = landing_[i];
    if (done.fetch == no_id) continue;
    fetches_[done.fetch].done = done.time;
    fetches_.release(done.fetch, [&](const Waiter& waiter) {
      reply(waiter.request, std::max(waiter.request.time, done.time) + waiter.latency, worker);
    });
    landing_[kept++] = done;
  }
  landing_.resize(kept);
}

// The visit's line in that slice, which is put there if it is absent.
Way& SliceGroup::line_in(Slice& slice, const Visit& visit) {
  const Set set = slice.tags.set(visit.set);
  return keep(slice.tags, set, TagArray::find(set, visit.access.line), visit);
}

inline Way& SliceGroup::keep(TagArray& tags, Set set, Way* found, const Visit& visit) {
  if (found != nullptr) return tags.touch(visit.access, set, *found);
  Way evicted{};
  Way& way = tags.insert(visit.access, set, evicted);
  if (evicted.written != 0) write_back(visit, evicted);
  return way;
}

// Reads from DRAM those of the sectors that the way lacks. They are valid at once; `fetches_` says when they come.
void SliceGroup::fill(const Visit& visit, Way& way, Sectors wanted) {
  const Sectors missing = wanted & ~way.valid;
  (*visit.access.counts)[stats::l2_hits] -= count(missing & visit.access.sectors);
  (*visit.access.counts)[stats::l2_misses] += count(missing & visit.access.sectors);
  const Sectors fetched = widen(missing, access_sectors_) & ~way.valid;
  way.valid |= fetched;
  to_dram(visit, way.line, fetched, false, fetches_.add(way.line, fetched));
}

// Fetches the line that the policy asks for, if this group is the one that holds it.
void SliceGroup::fetch_ahead(const Visit& visit) {
  const Line line = visit.home.tags.policy().prefetch(visit.access);
  if (line == 0) return;
  const AddressMap::L2Place place = fabric_.map.in_l2(line);
  if (place.group != number_) return;
  Visit ahead = visit;
  ahead.access.line = line;
  ahead.access.sectors = 0;
  ahead.set = visit.home.tags.set_number(place.index);
  Way& way = line_in(slices_[place.home], ahead);
  if (way.valid != all_sectors) fill(ahead, way, all_sectors);
}

void SliceGroup::mark_written(const Visit& visit, Way& way) {
  const bool was_clean = way.written == 0;
  way.written |= visit.access.sectors;
  if (was_clean) limit(visit, dirty_ways_, [](const Way& each) { return each.written != 0; });
}

// Writes back a line if more than `most` in the home set pass the test.
template <class Test>
void SliceGroup::limit(const Visit& visit, uint32_t most, Test test) {
  uint32_t found = 0;
  for (Way& way : visit.home.tags.set(visit.set)) {
    found += test(way) ? 1 : 0;
    if (found > most) return write_back(visit, way);
  }
}

// A sector that was written only in part is read first, since DRAM's error-correcting code covers all of it.
void SliceGroup::write_back(const Visit& visit, Way& way) {
  Visit writing = visit;
  if (const Sectors partial = way.written & ~way.valid) {
    to_dram(visit, way.line, partial, false, no_id);
    writing.time += dram_latency_;
  }
  to_dram(writing, way.line, way.written, true, no_id);
  way.valid |= way.written;
  way.written = way.partial_bytes = 0;
}

void SliceGroup::to_dram(const Visit& visit, Line line, Sectors sectors, bool write, uint32_t fetch) {
  (*visit.access.counts)[write ? stats::dram_write_bytes : stats::dram_read_bytes] += count(sectors) * sector_bytes;
  const AddressMap::DramPlace place = fabric_.map.in_dram(line);
  ++dram_accesses_;
  fabric_.accesses.post(visit.worker, place.channel,
                        {.time = visit.time,
                         .row = place.row,
                         .fetch = fetch,
                         .sequence = sequence_++,
                         .group = static_cast<uint16_t>(number_),
                         .bank = static_cast<uint16_t>(place.bank),
                         .sectors = static_cast<uint8_t>(count(sectors)),
                         .write = write,
                         .launch = visit.request.launch});
}

void SliceGroup::install(Line line, stats::Counts& counts) {
  const AddressMap::L2Place place = fabric_.map.in_l2(line);
  TagArray& tags = slices_[place.home].tags;
  const Set set = tags.set(tags.set_number(place.index));
  const CacheAccess access{.line = line, .sectors = all_sectors, .write = true, .counts = &counts};
  Way evicted{};
  Way* way = TagArray::find(set, line);
  (way != nullptr ? tags.touch(access, set, *way) : tags.insert(access, set, evicted)).valid = all_sectors;
}

}  // namespace warpsim::memory
