// The costs that advice can name, and that a launch can be simulated without.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::stats {

enum class Cause : uint8_t {
  none,
  uncoalesced_access,
  bank_conflicts,
  contended_atomics,
  scattered_constants,
  spills,
  local_memory,
  divergence,
  partial_warps,
  low_occupancy,
  too_few_blocks,
  tail,
};

struct CauseName {
  std::string_view name;
  std::string_view title;
  std::string_view removed;  // Starts a sentence: "With no bank conflicts".
};

const CauseName& name_of(Cause cause);

}  // namespace warpsim::stats
