// What a cache keeps, and for how long. Each cache has an instance of its own.
#pragma once

#include <cstdint>
#include <span>

#include "sim/config/policy.h"
#include "sim/memory/request.h"
#include "sim/stats/counter.h"

namespace warpsim::memory {

// Caches hold tags, never data.
struct Way {
  Line line : 41;              // 0 if the way is empty.
  uint64_t valid : 4;          // Sectors that can be read.
  uint64_t written : 4;        // Sectors that were written, if only in part.
  uint64_t partial_bytes : 7;  // Bytes written so far to sectors that are not valid.
  uint64_t note : 8;           // The policy's own.
};

// A set's ways stand in an order that the policy controls. For LRU it runs from the most recently used to the least.
using Set = std::span<Way>;

struct CacheAccess {
  Line line = 0;
  Sectors sectors = 0;
  bool write = false;
  bool streaming = false;  // The instruction says that the data will not be used again. Known in L1 only.
  uint32_t sm = 0;
  uint32_t warp = 0;  // Its slot in the SM. This and `pc` are known in L1 only.
  uint32_t pc = 0;
  stats::Counts* counts = nullptr;  // Of the access's launch.
};

class CachePolicy {
 public:
  virtual ~CachePolicy() = default;

  // The line is at `position`. Returns the position that it moves to.
  virtual size_t on_hit(const CacheAccess& access, Set set, size_t position) = 0;
  // The line is absent, and the set is full. Returns the position of the line to evict.
  virtual size_t victim(const CacheAccess& access, Set set) = 0;
  // The line is being put in `way`. Returns the position that it takes.
  virtual size_t on_fill(const CacheAccess& access, Set set, Way& way) = 0;

  // The cache starts afresh, as L1 does for each launch.
  virtual void on_reset() {}
  virtual void on_evict(const CacheAccess& /*cause*/, const Way& /*way*/) {}
  // Whether a read of an absent line goes past without being kept.
  virtual bool bypass(const CacheAccess& /*access*/) { return false; }
  // After a read miss: a line to fetch ahead of its use, or 0.
  // L2 fetches it only if the same slices hold it.
  virtual Line prefetch(const CacheAccess& /*access*/) { return 0; }
};

inline const config::Choice l1_policy{"l1.policy", config::Policies<CachePolicy>::names, "What L1 keeps."};
inline const config::Choice l2_policy{"l2.policy", config::Policies<CachePolicy>::names, "What L2 keeps."};

}  // namespace warpsim::memory
