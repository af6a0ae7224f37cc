#include "sim/session/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::session {

std::optional<std::string> Arguments::text(std::string_view name) const {
  return has(name) ? std::optional(all(name).front()) : std::nullopt;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::vector<std::string>{} : found->second;
}

std::optional<uint64_t> Arguments::integer(std::string_view name, uint64_t least, uint64_t most) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  return config::at_place(std::string(name), [&] { return config::parse_integer(*given, least, most); });
}

std::string Arguments::first_given(const OptionGroup& group) const {
  const auto found = std::ranges::find_if(group.options, [&](const Option& option) { return has(option.name); });
  return std::string(found == group.options.end() ? "" : found->name);
}

const std::string& Arguments::file() const {
  if (operands.empty()) throw std::invalid_argument("no file is named; --help has examples");
  if (operands.size() > 1 && operands[0].ends_with(".cu") && operands[1].ends_with(".cu")) {
    throw std::invalid_argument(
        "a program of several files must be built first, with `nvcc -cudart shared`, and run with `warpsim exec`");
  }
  if (operands.size() > 1) {
    throw std::invalid_argument(
        fmt::format("unexpected '{}' after the file '{}'; each value needs its own option, such as --arg", operands[1],
                    operands[0]));
  }
  return operands.front();
}

}  // namespace warpsim::session
