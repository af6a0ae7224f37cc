#include "sim/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warpsim::report {

std::string with_commas(uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun) {
  const bool takes_es = noun.ends_with("ch") || noun.ends_with("ss");
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : (takes_es ? "es" : "s"));
}

std::string duration(double nanoseconds) {
  constexpr std::array units{"ns", "us", "ms", "s"};
  size_t unit = 0;
  for (; nanoseconds >= 1000 && unit + 1 < units.size(); ++unit) nanoseconds /= 1000;
  return fmt::format("{:.{}f} {}", nanoseconds, nanoseconds < 10 ? 2 : 1, units[unit]);
}

std::string fitted(std::string_view text, size_t width) {
  std::string result(text);
  if (result.size() > width) {
    size_t end = width - 3;
    while (end > 0 && (result[end] & 0xc0) == 0x80) --end;  // Not in the middle of a UTF-8 character.
    result = result.substr(0, end) + "...";
  }
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return result;
}

std::string wrapped(std::string_view text, size_t indent, size_t width) {
  std::string lines;
  while (!text.empty()) {
    size_t end = text.size() <= width - indent ? text.size() : text.rfind(' ', width - indent);
    if (end == std::string_view::npos) end = text.find(' ');  // A word that is too long has a line to itself.
    lines += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text.remove_prefix(end < text.size() ? end + 1 : text.size());
  }
  return lines;
}

std::string place(const std::string& path, uint32_t line) {
  constexpr size_t widest = 28;
  return fmt::format("{}:{}", fitted(path.substr(path.rfind('/') + 1), widest), line);
}

std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

}  // namespace warpsim::report
