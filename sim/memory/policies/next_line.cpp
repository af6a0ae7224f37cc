// LRU that, on a miss, also fetches the line that follows.
#include "sim/memory/cache_policy.h"

namespace warpsim::memory {
namespace {

class NextLine final : public CachePolicy {
  size_t on_hit(const CacheAccess& /*access*/, Set /*set*/, size_t /*position*/) override { return 0; }
  size_t victim(const CacheAccess& /*access*/, Set set) override { return set.size() - 1; }
  size_t on_fill(const CacheAccess& /*access*/, Set /*set*/, Way& /*way*/) override { return 0; }
  Line prefetch(const CacheAccess& access) override { return access.line + 1; }
};

const config::Registered<CachePolicy, NextLine> registered{"next_line"};

}  // namespace
}  // namespace warpsim::memory
