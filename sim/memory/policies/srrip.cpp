// Static re-reference interval prediction. A way's note says how far off its next use is thought to be. New lines are
// taken to be distant until they hit, so a scan does not push out lines that are in use.
#include "sim/memory/cache_policy.h"

namespace warpsim::memory {
namespace {

class StaticRrip final : public CachePolicy {
  static constexpr unsigned distant = 3;

  size_t on_hit(const CacheAccess& /*access*/, Set set, size_t position) override {
    set[position].note = 0;
    return position;
  }

  // The oldest of the furthest. All age until it is distant.
  size_t victim(const CacheAccess& /*access*/, Set set) override {
    size_t furthest = 0;
    for (size_t i = 1; i < set.size(); ++i) furthest = set[i].note >= set[furthest].note ? i : furthest;
    const unsigned ageing = distant - set[furthest].note;
    for (Way& way : set) way.note += ageing;
    return furthest;
  }

  size_t on_fill(const CacheAccess& access, Set /*set*/, Way& way) override {
    way.note = access.streaming ? distant : distant - 1;
    return 0;
  }
};

const config::Registered<CachePolicy, StaticRrip> registered{"srrip"};

}  // namespace
}  // namespace warpsim::memory
