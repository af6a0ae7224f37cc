#include "sim/cli/launch/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::cli {

Argument Argument::parse(const std::string& text, const std::string& place, const std::string& folder, uint64_t seed) {
  Argument argument{.place = place, .text = std::string(config::trim(text))};
  const std::string& word = argument.text;
  const size_t bracket = std::min(word.find('['), word.size());
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ':' || c == '-'; };

  if (word.starts_with("local=")) {
    argument.kind = Kind::local;
    argument.text.erase(0, word.find('=') + 1);
  } else if (config::parse_number(word)) {
    argument.kind = Kind::number;
  } else if (bracket > 0 && std::ranges::all_of(word.substr(0, bracket), in_name) &&
             word.find_first_of(".=") == std::string::npos) {
    argument.kind = Kind::reference;
    if (bracket < word.size()) {
      const auto index = config::whole(config::parse_number(word.substr(bracket + 1, word.size() - bracket - 2)));
      if (!index || !word.ends_with(']')) throw std::invalid_argument(place + ": expected NAME[INDEX]");
      argument.first_element = *index;
      argument.text.resize(bracket);
    }
  } else {
    argument.data = config::at_place(place, [&] { return parse_data(word, folder, seed); });
    argument.kind = argument.data.layout.shape.empty() ? Kind::scalar : Kind::buffer;
  }
  return argument;
}

void LaunchPlan::resize_blocks(isa::Dim3 to) {
  for (const auto side : {&isa::Dim3::x, &isa::Dim3::y, &isa::Dim3::z}) {
    if (block.*side == 0) continue;
    const uint64_t threads = uint64_t{grid.*side} * block.*side;
    grid.*side = static_cast<uint32_t>(std::min<uint64_t>((threads + to.*side - 1) / to.*side, UINT32_MAX));
  }
  block = to;
}

Printing Printing::parse(const std::string& text, const std::string& place) {
  const size_t colon = text.rfind(':');
  const auto count =
      colon == std::string::npos ? std::nullopt : config::whole(config::parse_number(text.substr(colon + 1)));
  return count ? Printing{place, text.substr(0, colon), *count} : Printing{place, text};
}

isa::Dim3 parse_shape(const std::string& text) {
  std::string with_commas = text;
  std::ranges::replace(with_commas, 'x', ',');
  const std::vector<std::string> parts = config::split(with_commas, ',');
  std::array<uint32_t, 3> sides{1, 1, 1};
  for (size_t i = 0; i < parts.size(); ++i) {
    const uint64_t side = config::whole(config::parse_number(parts[i])).value_or(0);
    // "1,024" is far more likely to mean 1024 than 1 by 24.
    if (i >= sides.size() || side == 0 || side > INT32_MAX || parts[i].starts_with('0')) {
      throw std::invalid_argument(
          fmt::format("expected one to three integers from 1 to {}, as in 256 or 16,16, not '{}'", INT32_MAX, text));
    }
    sides[i] = static_cast<uint32_t>(side);
  }
  return {sides[0], sides[1], sides[2]};
}

uint32_t parse_shared_bytes(const std::string& text) {
  const std::optional<uint64_t> bytes = config::whole(config::parse_size(text));
  if (!bytes || *bytes > INT32_MAX)
    throw std::invalid_argument(fmt::format("expected a size such as 4096 or 16KiB, not '{}'", text));
  return static_cast<uint32_t>(*bytes);
}

}  // namespace warpsim::cli
