#include "sim/sweep/csv.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "sim/config/input.h"
#include "sim/report/utf8.h"

namespace warpsim::sweep {
namespace {

std::string cell_of(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (config::trim(text).find_first_of("=+-@") == 0 && !config::parse_number(text)) text.insert(0, "'");
  // Some spreadsheets split at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

}  // namespace

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line += cell_of(report::as_utf8(cell)) + ',';
  line.back() = '\n';
  return line;
}

}  // namespace warpsim::sweep
