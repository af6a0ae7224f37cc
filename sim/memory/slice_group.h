// The L2 slices that serve one share of the addresses: one slice in each partition.
//
// A request goes to the slice of its SM's partition. A line whose home is another partition is fetched from there and
// kept as a copy; writes and atomics go on to the home. L2 is write-back, and a write miss does not read DRAM.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/memory/fabric.h"
#include "sim/memory/fetches.h"
#include "sim/memory/tag_array.h"

namespace warpsim::memory {

class SliceGroup {
 public:
  SliceGroup(const config::Config& config, Fabric& fabric, uint32_t number);

  // Serves the requests that arrive in the window.
  void serve(Window window, Worker worker);
  // Replies to those whose DRAM reads were scheduled in it.
  void complete(Worker worker);
  [[nodiscard]] bool idle() const { return queue_.empty() && dram_accesses_ == 0; }
  // When it will serve a request, unless others come. Never, if it must first hear from DRAM.
  [[nodiscard]] Cycle next_cycle() const {
    return queue_.empty() || dram_accesses_ >= max_dram_accesses_ ? never : queue_.front().time;
  }

  // What has crossed between partitions since the last call.
  uint64_t take_link_flits() { return std::exchange(link_flits_, 0); }

  // Leaves a line as a copy from the host does: present at its home.
  void install(Line line, stats::Counts& counts);

 private:
  // A read that others can join until it is served.
  struct Multicast {
    Line line = 0;
    Cycle time = 0;
    uint32_t room = 0;
    Sectors sectors = 0;
  };

  struct Slice {
    TagArray tags;
    std::vector<Multicast> multicasts;  // Direct-mapped by set.
    Resource port;
    uint64_t last_atomic = 0;  // Its line and sectors.
    uint64_t last_partial_write = 0;
    Resource rewrites;  // Partial writes to the same sectors, each of which reads what the one before it wrote.
  };

  struct Location {
    Slice* near;
    Slice* home;
    uint32_t set;
  };

  // A request on its way through.
  struct Visit {
    const Request& request;
    CacheAccess access;
    Worker worker;
    Cycle time;     // Its arrival, and then its turn at a slice.
    Cycle latency;  // Of the way there and back.
    uint32_t set;
    Slice& near;
    Slice& home;
    Cycle held_until = 0;  // By the link, or behind a rewrite. A wait for DRAM counts towards that.

    [[nodiscard]] bool is_far() const { return &near != &home; }
    [[nodiscard]] Cycle served() const { return std::max(time, held_until); }
  };

  struct Waiter {
    Request request;  // With the time at which it was served.
    Cycle latency;
  };

  Location locate(const Request& request);
  void serve_one(const Request& request, Location location, Window window, Worker worker);
  Cycle read_turn(const Visit& visit);
  void read(Visit& visit);
  void write(Visit& visit);
  void store(const Visit& visit);
  void atomic(Visit& visit);
  void cross(Visit& visit, uint32_t flits);
  void acknowledge(const Visit& visit);
  void reply_when_present(const Visit& visit);
  void reply(const Request& request, Cycle arrival, Worker worker);

  Way& line_in(Slice& slice, const Visit& visit);
  Way& keep(TagArray& tags, Set set, Way* found, const Visit& visit);
  void fill(const Visit& visit, Way& way, Sectors wanted);
  void fetch_ahead(const Visit& visit);
  void mark_written(const Visit& visit, Way& way);
  template <class Test>
  void limit(const Visit& visit, uint32_t most, Test test);
  void write_back(const Visit& visit, Way& way);
  void to_dram(const Visit& visit, Line line, Sectors sectors, bool write, uint32_t fetch);

  Fabric& fabric_;
  uint32_t number_;
  Cycle hit_latency_;
  Cycle far_latency_;
  Cycle dram_latency_;
  Cycle latency_spread_;
  Ticks sector_time_;
  Ticks flit_time_;
  Ticks atomic_time_;
  Ticks float_atomic_time_;
  Ticks rewrite_time_;
  uint32_t multicast_;
  Divisor multicast_lines_;
  uint32_t partition_run_;
  uint32_t partial_ways_;
  uint32_t dirty_ways_;
  uint32_t access_sectors_;
  uint32_t max_dram_accesses_;

  std::vector<Slice> slices_;  // By partition.
  Inbox<Request> queue_;
  Fetches<Waiter, 12> fetches_;
  std::vector<DramDone> landing_;  // Fetches whose time is known, and has not come.
  uint32_t dram_accesses_ = 0;     // In the channels' queues.
  uint64_t link_flits_ = 0;
  Cycle link_delay_ = 0;
  uint16_t sequence_ = 0;
};

}  // namespace warpsim::memory
