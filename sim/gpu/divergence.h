// The key that chooses a divergence policy.
#pragma once

#include "sim/config/policy.h"
#include "sim/exec/divergence.h"

namespace warpsim::gpu {

inline const config::Choice divergence_policy{"sm.divergence", config::Policies<exec::DivergencePolicy>::names,
                                              "How the paths of a divergent warp take turns."};

}  // namespace warpsim::gpu
