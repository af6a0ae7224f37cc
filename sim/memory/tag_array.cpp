#include "sim/memory/tag_array.h"

#include <algorithm>
#include <utility>

namespace warpsim::memory {

TagArray::TagArray(std::unique_ptr<CachePolicy> policy, uint64_t bytes, uint32_t ways)
    : policy_(std::move(policy)), most_ways_(ways) {
  reset(bytes);
}

void TagArray::reset(uint64_t bytes) {
  const uint64_t lines = std::max<uint64_t>(bytes / line_bytes, 1);
  way_count_ = static_cast<uint32_t>(std::min<uint64_t>(most_ways_, lines));
  set_count_ = Divisor(lines / way_count_);
  clear();
  policy_->on_reset();
}

Way& TagArray::insert(const CacheAccess& access, Set set, Way& evicted) {
  // Empty ways are kept at the end.
  const bool full = set.back().line != 0;
  if (!full) set = set.first(static_cast<size_t>(find(set, 0) - set.data()) + 1);
  const size_t position = full ? policy_->victim(access, set) : set.size() - 1;
  if (position >= set.size()) config::broken_policy("a cache's policy chose a victim outside its set");
  evicted = std::exchange(set[position], Way{.line = access.line});
  if (full) policy_->on_evict(access, evicted);
  return move(set, position, policy_->on_fill(access, set, set[position]));
}

}  // namespace warpsim::memory
