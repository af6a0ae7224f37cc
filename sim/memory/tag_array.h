// The tags of a set-associative, sectored cache, under a replacement policy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/memory/cache_policy.h"
#include "sim/memory/prefetch.h"
#include "sim/memory/spread.h"

namespace warpsim::memory {

class TagArray {
 public:
  TagArray(std::unique_ptr<CachePolicy> policy, uint64_t bytes, uint32_t ways);

  // Empties the cache, which may then have another size.
  void reset(uint64_t bytes);
  void clear() { ways_.clear(); }

  // `index` numbers the lines that this cache can be asked for.
  [[nodiscard]] uint32_t set_number(uint64_t index) const { return spread(index, set_count_).bin; }
  // For a cache that behaves as if it had no sets: no stride fills one set before the others.
  [[nodiscard]] uint32_t even_set_number(Line line) const {
    return (golden_hash(line) >> 32U) * set_count_.value() >> 32U;
  }
  Set set(uint32_t number) {
    if (ways_.empty()) ways_.resize(set_count_.value() * way_count_);
    return {&ways_[size_t{number} * way_count_], way_count_};
  }

  // These bring into the host's cache all the sets, if it has room for them, or one.
  void prefetch() const {
    constexpr size_t most_ways = 8192;
    if (ways_.size() <= most_ways) memory::prefetch(ways_);
  }
  void prefetch(uint32_t number) {
    const Set ways = set(number);
    memory::prefetch(&ways.front());
    memory::prefetch(&ways[ways.size() / 2]);
    memory::prefetch(&ways.back());
  }

  // Looks, and changes nothing.
  static Way* find(Set set, Line line) {
    for (Way& way : set) {
      if (way.line == line) return &way;
    }
    return nullptr;
  }

  // Tells the policy of a hit. Returns the way at its new position.
  Way& touch(const CacheAccess& access, Set set, Way& way) {
    const auto position = static_cast<size_t>(&way - set.data());
    return move(set, position, policy_->on_hit(access, set, position));
  }

  // Makes room for an absent line. `evicted` gets what was there, which may be an empty way.
  Way& insert(const CacheAccess& access, Set set, Way& evicted);

  CachePolicy& policy() { return *policy_; }

 private:
  static Way& move(Set set, size_t from, size_t to) {
    if (to >= set.size()) config::broken_policy("a cache's policy put a line outside its set");
    const Way way = set[from];
    Way* const ways = set.data();
    if (from > to) std::copy_backward(ways + to, ways + from, ways + from + 1);
    if (from < to) std::copy(ways + from + 1, ways + to + 1, ways + from);
    return set[to] = way;
  }

  std::unique_ptr<CachePolicy> policy_;
  uint32_t most_ways_;
  uint32_t way_count_ = 1;
  Divisor set_count_;
  std::vector<Way> ways_;  // Empty until the cache is used.
};

}  // namespace warpsim::memory
