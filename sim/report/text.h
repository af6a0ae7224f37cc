// The report as text for a terminal of 100 columns.
#pragma once

#include <string>

#include "sim/report/report.h"
#include "sim/report/style.h"

namespace warpsim::report {

// Several launches get a table, and the detail of the heaviest. A failure's message is not part of it.
std::string to_text(const Report& report, Style style = {});
// Its last part alone.
std::string notes_text(const Report& report);

}  // namespace warpsim::report
