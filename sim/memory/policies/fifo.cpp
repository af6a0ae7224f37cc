// Evicts the line that came in first, however often it was used since.
#include "sim/memory/cache_policy.h"

namespace warpsim::memory {
namespace {

class FirstInFirstOut final : public CachePolicy {
  size_t on_hit(const CacheAccess& /*access*/, Set /*set*/, size_t position) override { return position; }
  size_t victim(const CacheAccess& /*access*/, Set set) override { return set.size() - 1; }
  size_t on_fill(const CacheAccess& /*access*/, Set /*set*/, Way& /*way*/) override { return 0; }
};

const config::Registered<CachePolicy, FirstInFirstOut> registered{"fifo"};

}  // namespace
}  // namespace warpsim::memory
