// LRU that, on a miss, also fetches the line that follows.
#include "sim/memory/lru.h"

namespace warpsim::memory {
namespace {

class NextLine final : public LeastRecentlyUsed {
  Line prefetch(const CacheAccess& access) override { return access.line + 1; }
};

const config::Registered<CachePolicy, NextLine> registered{"next_line"};

}  // namespace
}  // namespace warpsim::memory
