// LRU that learns which loads bring lines that are never used again, and lets those go past. A few of their lines are
// still kept, so that it sees if that changes. L2 knows no PCs, so there all loads count as one.
#include <array>

#include "sim/memory/lru.h"

namespace warpsim::memory {
namespace {

const config::Integer threshold{
    "l1.pc_bypass.threshold",
    config::Unit::count,
    {1, 65536},
    "A load is bypassed once this many more of its lines were evicted unused than were used.",
    16};
const config::Integer sampling{"l1.pc_bypass.sampling",
                               config::Unit::count,
                               {1, 65536},
                               "One in this many lines of a bypassed load is still kept.",
                               32};

const stats::Counter bypassed_lines{"pc_bypass_lines", "Lines that the pc_bypass policy read without keeping."};

class PcBypass final : public LeastRecentlyUsed {
 public:
  explicit PcBypass(const config::Config& config) : threshold_(config[threshold]), sampling_(config[sampling]) {}

 private:
  // A way's note is the entry of the load that brought it, or this once its fate is known.
  static constexpr uint8_t settled = 255;

  struct Load {
    uint32_t waste = 0;  // Up to twice the threshold, so that it can soon be unlearnt.
    uint32_t misses = 0;
  };

  size_t on_hit(const CacheAccess& access, Set set, size_t position) override {
    Way& way = set[position];
    // Another sector of the line would have to be fetched anyway.
    if (way.note != settled && !access.write && (way.valid & access.sectors) != 0) {
      Load& load = loads_[way.note];
      load.waste -= load.waste != 0 ? 1 : 0;
      way.note = settled;
    }
    return LeastRecentlyUsed::on_hit(access, set, position);
  }

  size_t on_fill(const CacheAccess& access, Set set, Way& way) override {
    way.note = access.write ? settled : entry_of(access);
    return LeastRecentlyUsed::on_fill(access, set, way);
  }

  void on_evict(const CacheAccess& /*cause*/, const Way& way) override {
    if (way.note != settled && loads_[way.note].waste < 2 * threshold_) ++loads_[way.note].waste;
  }

  bool bypass(const CacheAccess& access) override {
    Load& load = loads_[entry_of(access)];
    if (load.waste < threshold_ || ++load.misses % sampling_ == 0) return false;
    ++(*access.counts)[bypassed_lines];
    return true;
  }

  void on_reset() override { loads_ = {}; }

  static uint8_t entry_of(const CacheAccess& access) { return access.pc % settled; }

  uint32_t threshold_;
  uint32_t sampling_;
  std::array<Load, settled> loads_{};
};

const config::Registered<CachePolicy, PcBypass> registered{"pc_bypass"};

}  // namespace
}  // namespace warpsim::memory
