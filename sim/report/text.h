// The report as text for a terminal: one screen of 100 columns.
#pragma once

#include <string>

#include "sim/report/report.h"

namespace warpsim::report {

// Several launches get a table, and the detail of the heaviest. A failure's message is not part of it.
std::string to_text(const Report& report);

}  // namespace warpsim::report
