#include "sim/cli/launch/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::cli {

namespace {

// Decimal or hexadecimal. Anything that starts with a letter is a name.
bool is_number(const std::string& word) {
  char* end = nullptr;
  static_cast<void>(std::strtod(word.c_str(), &end));
  return !word.empty() && *end == '\0' && std::isalpha(static_cast<unsigned char>(word[0])) == 0;
}

// "NAME" or "NAME[INDEX]".
Argument reference(const std::string& word, const std::string& place) {
  const size_t bracket = word.find('[');
  Argument argument{.kind = Argument::Kind::reference, .place = place, .text = word.substr(0, bracket)};
  if (bracket == std::string::npos) return argument;
  const auto index = config::whole(config::parse_number(word.substr(bracket + 1, word.size() - bracket - 2)));
  if (bracket == 0 || !index || !word.ends_with(']')) throw std::invalid_argument(place + ": expected NAME[INDEX]");
  argument.first_element = *index;
  return argument;
}

}  // namespace

Argument Argument::parse(const std::string& text, const std::string& place, const std::string& folder, uint64_t seed) {
  const std::string word(config::trim(text));
  if (word.starts_with("local=")) return {Kind::local, place, word.substr(word.find('=') + 1)};
  if (is_number(word)) return {Kind::number, place, word};
  if (word == "true" || word == "false") {
    const std::string bit = word == "true" ? "1" : "0";
    return {Kind::number, place, bit, data_from({&Element::named("u8")}, {bit})};
  }
  if (word.find_first_of(".=") == std::string::npos) return reference(word, place);
  const Data data = config::at_place(place, [&] { return parse_data(word, folder, seed); });
  return {data.layout.shape.empty() && data.file.empty() ? Kind::scalar : Kind::buffer, place, word, data};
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

std::vector<std::string> split_shape(const std::string& text) {
  std::string with_commas = config::lower_case(text);
  std::ranges::replace(with_commas, 'x', ',');
  return config::split(with_commas, ',');
}

isa::Dim3 parse_shape(const std::string& text) {
  const std::vector<std::string> parts = split_shape(text);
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
