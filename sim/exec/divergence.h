// How the paths of a divergent warp take turns. One instance serves every warp, from any host thread, so it has no
// state. As it stands, it does what an H100 does.
#pragma once

#include <bit>
#include <cstdint>

#include "isa/lanes.h"

namespace warpsim::exec {

class DivergencePolicy {
 public:
  // One side of a branch.
  struct Side {
    uint32_t pc;
    isa::LaneMask lanes;
  };

  virtual ~DivergencePolicy() = default;

  // Whether the lanes that jump run first. On an H100, the side with fewer lanes does.
  [[nodiscard]] virtual bool jumps_first(Side jumping, Side others) const {
    return std::popcount(jumping.lanes) < std::popcount(others.lanes);
  }
  // Whether a path that is probably waiting for another lets the warp's other paths run.
  [[nodiscard]] virtual bool yields() const { return true; }
};

}  // namespace warpsim::exec
