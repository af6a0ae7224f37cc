// Where a source line counts as starting. The compiler weaves lines together and hoists their arithmetic, even above
// barriers, so a line's first instruction is a poor place to stop. Its first access or jump is a better one: by then
// the lines before it have done theirs.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/debug/moment.h"

namespace warpsim::debug {

// Which lanes have come to a place when their warp is before its instruction.
enum class Site : uint8_t { none, active_lanes, enabled_lanes };

// For each instruction. A line starts once in each stretch of straight code, and again each time round a loop.
std::vector<Site> line_starts(const isa::Kernel& kernel);

inline isa::LaneMask lanes_at(Site site, const Moment& moment) {
  return site == Site::none ? 0 : site == Site::enabled_lanes ? moment.lanes : moment.thread.warp().active;
}

}  // namespace warpsim::debug
