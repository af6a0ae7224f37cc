// Evicts any line, by a sequence that is the same in every run. A loop over slightly more than fits still mostly hits.
#include "sim/memory/cache_policy.h"
#include "sim/memory/spread.h"

namespace warpsim::memory {
namespace {

class Random final : public CachePolicy {
  size_t on_hit(const CacheAccess& /*access*/, Set /*set*/, size_t position) override { return position; }
  size_t victim(const CacheAccess& /*access*/, Set set) override { return scramble(++evictions_, set.size()); }
  size_t on_fill(const CacheAccess& /*access*/, Set /*set*/, Way& /*way*/) override { return 0; }
  void on_reset() override { evictions_ = 0; }

  uint64_t evictions_ = 0;
};

const config::Registered<CachePolicy, Random> registered{"random"};

}  // namespace
}  // namespace warpsim::memory
