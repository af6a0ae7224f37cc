// An SM's data cache, for global, local and texture memory. It is sectored and writes through. A miss spends one of
// the SM's credits, which the reply brings back; with none left, the cache refuses the access.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/memory/fetches.h"
#include "sim/memory/port.h"
#include "sim/memory/tag_array.h"

namespace warpsim::memory {

struct L1Event {
  // `hit` and `miss` are reads. `uncached` are atomics, and reads that must come from L2.
  enum class Kind : uint8_t { hit, miss, write, uncached, eviction };

  Kind kind;
  Line line;
  Sectors absent;             // Those of the access's sectors that L1 did not hold.
  const CacheAccess& access;  // For an eviction, the one that caused it.
};

// What the lines of one instruction have in common.
struct L1Access {
  Request::Kind kind = Request::Kind::read;
  bool bypass = false;  // A read that must come from L2.
  // Hardware keeps a mask of the bytes written. A read of local memory is taken to want only those of a partly
  // written sector, and any other read to want the rest too.
  bool local = false;
  bool streaming = false;
  bool floating = false;
  LaunchSlot launch = 0;
  uint32_t warp = 0;
  uint32_t pc = 0;
  stats::Counts* counts = nullptr;
};

class L1Cache {
 public:
  struct Outcome {
    Cycle accepted = 0;    // Later than asked if the crossbar is backed up.
    uint32_t fetches = 0;  // How many replies will name the waiter.
    uint32_t missed_sectors = 0;
    uint32_t writes = 0;  // How many replies for Client::l1_write will come.
  };

  L1Cache(const config::Config& config, Port& port);

  // Nothing if it has to wait for a credit.
  std::optional<Outcome> access(const L1Access& access, const LineAccess& line, Cycle now, uint32_t waiter);

  // A write that leaves the cache as it is, though it needs a credit. Returns when it is accepted.
  std::optional<Cycle> write_past(const LineAccess& line, LaunchSlot launch, Cycle now);

  // Calls `visit` with each waiter that the reply serves.
  template <class Visit>
  void receive_read(Reply reply, Visit&& visit) {
    fetches_.release(reply.id(), visit);
    fetches_.remove(reply.id());
  }
  [[nodiscard]] uint32_t first_waiter(Reply reply) { return fetches_[reply.id()].waiter.value_or(no_id); }
  // Returns the launch that made the write.
  LaunchSlot receive_write(Reply reply) {
    write_flits_ -= reply.id() >> launch_bits;
    return static_cast<LaunchSlot>(reply.id());
  }

  // Empties it. Its size also limits the credits for reads, since a miss holds a line until its data comes.
  void reset(uint64_t bytes);
  // These bring into the host's cache what a line's access will need, or everything.
  void prefetch_state(Line line) {
    tags_.prefetch(tags_.even_set_number(line));
    fetches_.prefetch(line);
  }
  void prefetch_state() const {
    tags_.prefetch();
    fetches_.prefetch();
  }
  void invalidate() { tags_.clear(); }
  void watch(std::function<void(const L1Event&)> observer) { observer_ = std::move(observer); }

 private:
  // A write's id holds its flits above its launch slot, so that nothing need be kept until its reply.
  static constexpr unsigned launch_bits = 8 * sizeof(LaunchSlot);

  std::optional<Outcome> read(const L1Access& access, const LineAccess& line, Cycle now, uint32_t waiter);
  std::optional<Outcome> write(const L1Access& access, const LineAccess& line, Cycle now);
  Cycle send_write(Request request);
  Outcome fetch(const L1Access& access, const LineAccess& line, Sectors kept, Cycle now, uint32_t waiter);
  void fetch_ahead(const L1Access& access, Line line, Cycle now);
  Set set_of(Line line) { return tags_.set(tags_.even_set_number(line)); }
  Way& keep(const CacheAccess& access, Set set, Way* found);
  void record(L1Event::Kind kind, const CacheAccess& access, Sectors missed);
  [[nodiscard]] CacheAccess for_policy(const L1Access& access, const LineAccess& line) const;

  Port& port_;
  uint64_t least_read_credits_;
  uint64_t most_read_credits_;
  uint32_t max_reads_;
  uint32_t max_writes_;
  uint32_t write_flits_ = 0;
  uint16_t merges_ = 0;
  TagArray tags_;  // A sector is valid from its miss on; `fetches_` says if it has yet to come.
  std::function<void(const L1Event&)> observer_;
  Fetches<uint32_t> fetches_;
};

}  // namespace warpsim::memory
