// CSV as RFC 4180 has it, in UTF-8, with a line for each row.
#pragma once

#include <string>
#include <vector>

namespace warpsim::sweep {

// Ends with a line break. Control characters become spaces, and text that a spreadsheet would take for a formula gets
// an apostrophe in front.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace warpsim::sweep
