#include "sim/report/source_text.h"

#include <sys/stat.h>

#include <sstream>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::report {

std::vector<std::string> source_lines(const std::string& path) try {
  constexpr off_t most_bytes = 64 << 20;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > most_bytes) return {};
  std::istringstream text(config::read_text_file(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  return lines;
} catch (const std::invalid_argument&) {
  return {};
}

}  // namespace warpsim::report
