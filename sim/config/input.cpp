#include "sim/config/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace warpsim::config {
namespace {

constexpr uint64_t largest_text_file = 256U << 20U;

// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector least(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& edits = least[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      edits =
          std::min({least[i - 1][j] + 1, least[i][j - 1] + 1, least[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits = std::min(edits, least[i - 2][j - 2] + 1);
    }
  }
  return least.back().back();
}

}  // namespace

std::string read_file(const std::string& path, uint64_t most_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes;
  std::array<char, 65536> chunk;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (bytes.size() + count > most_bytes)
      throw std::invalid_argument(fmt::format("{}: is larger than the limit of {}", path, format_size(most_bytes)));
    bytes.append(chunk.data(), count);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw std::invalid_argument(fmt::format("{}: cannot read: {}", path, std::generic_category().message(errno)));
  }
  return bytes;
}

std::string read_text_file(const std::string& path) {
  std::string text = read_file(path, largest_text_file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text.erase(text.find_last_not_of('\0') + 1);  // NVRTC's output ends with the C string's terminator.
  if (text.find('\0') != std::string::npos) {
    throw std::invalid_argument(path + ": is UTF-16 or binary; save it as UTF-8 text");
  }
  if (trim(text).empty()) throw std::invalid_argument(path + ": is empty");
  if (text.find('\n') == std::string::npos && trim(text).find('\r') != std::string::npos) {
    throw std::invalid_argument(path + ": its lines end in a bare carriage return; save it with LF or CRLF");
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  // Text that is copied from a page may have no-break, narrow no-break and thin spaces too.
  static constexpr std::array<std::string_view, 3> spaces{"\u00A0", "\u202F", "\u2009"};
  for (size_t before = 0; before != text.size();) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> parse_size(std::string_view text) {
  const size_t suffix_start = text.find_last_of("0123456789") + 1;
  const std::optional<double> number = parse_number(text.substr(0, suffix_start));
  const std::string suffix = lower_case(trim(text.substr(suffix_start)));
  if (!number || suffix.empty() || suffix == "b") return number;

  const size_t power = std::string_view("kmgt").find(suffix[0]);
  const std::string rest = suffix.substr(1);
  if (power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib")) return std::nullopt;
  return std::round(std::ldexp(*number, 10 * static_cast<int>(power + 1)));  // 1.1 MiB is no whole number of bytes.
}

std::optional<uint64_t> whole(std::optional<double> number) {
  if (!number || *number < 0 || *number >= 0x1p64 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<uint64_t>(*number);
}

uint64_t parse_integer(std::string_view text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> value = whole(parse_number(text));
  if (value && *value >= least && *value <= most) return *value;
  const std::string range =
      most == UINT64_MAX ? fmt::format("of {} or more", least) : fmt::format("from {} to {}", least, most);
  throw std::invalid_argument(fmt::format("expected an integer {}, not '{}'", range, text));
}

std::string format_size(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units[unit]);
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = lower_case(word);
  size_t least = std::clamp<size_t>((word.size() + 1) / 4, 1, 4) + 1;
  std::string hint;
  for (const std::string& candidate : known) {
    if (typed.size() >= candidate.size() + least) continue;
    const size_t distance = candidate.ends_with("." + typed) ? 1 : edit_distance(typed, lower_case(candidate));
    if (distance < least) {
      least = distance;
      hint = fmt::format("; did you mean '{}'?", candidate);
    }
  }
  return hint;
}

}  // namespace warpsim::config
