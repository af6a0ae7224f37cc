// How much of each unit's peak rate a launch used.
#pragma once

#include "sim/advice/subject.h"

namespace warpsim::advice {

stats::Utilization utilization_of(const Subject& subject);

}  // namespace warpsim::advice
