// The one thing that sets a launch's time.
#pragma once

#include "sim/advice/subject.h"

namespace warpsim::advice {

// A unit that is this busy is a limit. Queues form, and little is gained elsewhere, well before 100%.
inline constexpr double saturated = 0.6;

stats::Limit limit_of(const Subject& subject);

}  // namespace warpsim::advice
