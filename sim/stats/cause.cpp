#include "sim/stats/cause.h"

#include <array>

namespace warpsim::stats {

const CauseName& name_of(Cause cause) {
  static constexpr std::array names{
      CauseName{"none", "Nothing", "As it is"},
      CauseName{"uncoalesced_access", "Uncoalesced access", "With every access coalesced"},
      CauseName{"bank_conflicts", "Bank conflicts", "With no bank conflicts"},
      CauseName{"contended_atomics", "Contended atomics", "With no two atomics meeting"},
      CauseName{"scattered_constants", "Scattered constant reads", "With one address for all lanes"},
      CauseName{"spills", "Register spills", "With local memory as fast as registers"},
      CauseName{"local_memory", "An array in local memory", "With local memory as fast as registers"},
      CauseName{"divergence", "Divergence", "With the active lanes packed into full warps"},
      CauseName{"partial_warps", "Partial warps", "With full warps"},
      CauseName{"low_occupancy", "Low occupancy", "With as many warps as an SM can hold"},
      CauseName{"too_few_blocks", "Too few blocks", "At the pace of a full GPU"},
      CauseName{"tail", "A tail", "With the GPU kept full to the end"},
  };
  return names.at(static_cast<size_t>(cause));
}

}  // namespace warpsim::stats
