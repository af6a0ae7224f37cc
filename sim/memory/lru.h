// Evicts the line that was used least recently. Streaming data goes first. Other policies can build on it.
#pragma once

#include "sim/memory/cache_policy.h"

namespace warpsim::memory {

class LeastRecentlyUsed : public CachePolicy {
 public:
  size_t on_hit(const CacheAccess& /*access*/, Set /*set*/, size_t /*position*/) override { return 0; }
  size_t victim(const CacheAccess& /*access*/, Set set) override { return set.size() - 1; }
  size_t on_fill(const CacheAccess& access, Set set, Way& /*way*/) override {
    return access.streaming ? set.size() - 1 : 0;
  }
};

}  // namespace warpsim::memory
