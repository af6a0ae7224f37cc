#include "sim/report/style.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace warpsim::report {

Style Style::of(std::FILE* stream) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return {isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
}

std::string Style::marked(std::string_view code, std::string_view text) const {
  return coloured ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace warpsim::report
