// The caches for code and constants. Both are read in long runs of adjacent lines, so they are direct-mapped here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/memory/fetches.h"
#include "sim/memory/port.h"

namespace warpsim::memory {

// Memory that has no address in the program lies above all that has.
inline constexpr Line local_space = Line{4} << 38U;
inline constexpr Line code_space = Line{5} << 38U;
inline constexpr Line constant_space = Line{6} << 38U;

// Which of some numbered blocks a cache holds.
class DirectTags {
 public:
  explicit DirectTags(uint64_t entries) : tags_(std::max<uint64_t>(entries, 1)) {}

  [[nodiscard]] bool holds(uint64_t block) const { return tags_[index(block)] == block; }
  void insert(uint64_t block) { tags_[index(block)] = block; }
  void clear() { std::ranges::fill(tags_, 0); }

 private:
  [[nodiscard]] size_t index(uint64_t block) const {
    return static_cast<uint32_t>(block) % static_cast<uint32_t>(tags_.size());
  }

  std::vector<uint64_t> tags_;
};

// One that fetches its lines from L2.
class ReadOnlyCache {
 public:
  ReadOnlyCache(uint64_t bytes, Port& port, Client client) : port_(port), client_(client), tags_(bytes / line_bytes) {}

  // True if the line is here. If not it is fetched, and `waiter`, unless it is no_id, is named when it arrives.
  bool read(Line line, Cycle now, LaunchSlot launch, uint32_t waiter) {
    if (tags_.holds(line)) return true;
    uint32_t fetch = no_id;
    fetches_.for_each_bringing(line, all_sectors, [&](uint32_t id) { fetch = id; });
    if (fetch == no_id) {
      fetch = fetches_.add(line, all_sectors);
      port_.send({.time = now,
                  .access = {.line = line, .sectors = all_sectors},
                  .launch = launch,
                  .client = client_,
                  .id = static_cast<uint16_t>(fetch)});
    }
    if (waiter != no_id) fetches_.wait(fetch, waiter);
    return false;
  }

  template <class Visit>
  void receive(Reply reply, Visit&& visit) {
    tags_.insert(fetches_[reply.id()].line);
    fetches_.release(reply.id(), visit);
    fetches_.remove(reply.id());
  }

  void clear() { tags_.clear(); }

 private:
  Port& port_;
  Client client_;
  DirectTags tags_;
  Fetches<uint32_t> fetches_;
};

}  // namespace warpsim::memory
