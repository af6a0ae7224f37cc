#include "isa/sass/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

#include "isa/library_header.h"
#include "isa/sass/sass.h"

namespace warpsim::isa::sass {
namespace {

uint64_t parse_digits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw std::invalid_argument(fmt::format("`{}` is not a number", digits));
  }
  return value;
}

// `line` is what follows the opening of the comment that holds the offset.
void read_instruction(std::string_view line, Statement& statement) {
  statement.offset = static_cast<uint32_t>(parse_digits(take_until(line, '*'), 16));
  take_until(line, '/');
  line = take_until(line, ';');
  statement.text = trim(line.substr(0, line.find("(*")));
}

// `line` starts at the file's name. Inlined code lists its callers after itself, innermost first, and code from a
// library is charged to the first that is the user's.
void read_source_line(std::string_view line, bool is_caller, Statement& statement) {
  constexpr std::string_view separator = "\", line ";
  const std::string_view file = line.substr(0, line.find(separator));
  if (is_caller && statement.line != 0 && (!is_library(statement.file) || is_library(file))) return;
  line.remove_prefix(file.size());
  take_prefix(line, separator);
  statement.file = file;
  statement.line = static_cast<uint32_t>(parse_integer(take_until(line, ' ')));
}

}  // namespace

// ptxas keeps the PTX's escapes, in which a byte that is not ASCII is three octal digits. It also takes the last
// backslash of a file's own name for the end of its folder, and so that one is printed as a slash.
std::string path_in(std::string_view printed) {
  std::string path;
  int missing = 0;  // Bytes of a character of UTF-8.
  while (!printed.empty()) {
    const std::string_view digits = printed.substr(1, 3);
    const bool is_octal = digits.size() == 3 && digits.find_first_not_of("01234567") == std::string_view::npos;
    if (is_octal && (printed.front() == '\\' || (printed.front() == '/' && missing > 0))) {
      const auto byte = static_cast<uint8_t>(parse_digits(digits, 8));
      missing = (std::countl_one(byte) > 1 ? std::countl_one(byte) : missing) - 1;
      path += static_cast<char>(byte);
      printed.remove_prefix(1 + digits.size());
    } else if (take_prefix(printed, R"(\\)") || take_prefix(printed, R"(\/)")) {
      path += '\\';
    } else {
      missing = 0;
      path += printed.front();
      printed.remove_prefix(1);
    }
  }
  return path;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

int64_t parse_integer(std::string_view text) {
  const bool negative = take_prefix(text, "-");
  const int base = take_prefix(text, "0x") ? 16 : 10;
  const uint64_t magnitude = parse_digits(text, base);
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::map<std::string_view, std::string_view> split_listing(std::string_view listing) {
  constexpr std::string_view heading = "\t.section\t.text.";
  std::map<std::string_view, std::string_view> parts;
  for (size_t start = listing.find(heading); start != std::string_view::npos;) {
    start += heading.size();
    const size_t end = listing.find(heading, start);
    std::string_view part = listing.substr(start, end - start);
    const std::string_view name = take_until(part, ',');
    parts[name] = part;
    start = end;
  }
  return parts;
}

Listing parse_listing(std::string_view text) {
  Listing listing;
  Statement statement;
  bool inlined = false;  // The next source line is the caller of the last.
  std::vector<std::string_view> labels;
  while (!text.empty()) {
    std::string_view line = trim(take_until(text, '\n'));
    if (take_prefix(line, "//## File \"")) {
      read_source_line(line, inlined, statement);
      inlined = line.find(" inlined at \"") != std::string_view::npos;
    } else if (take_prefix(line, "/*")) {
      read_instruction(line, statement);
      inlined = false;
      listing.statements.push_back(statement);
      for (const std::string_view label : labels) listing.labels[label] = statement.offset;
      labels.clear();
    } else if (line.ends_with(':')) {
      labels.push_back(line.substr(0, line.size() - 1));
    }
  }
  while (!listing.statements.empty() && listing.statements.back().text == "NOP") listing.statements.pop_back();
  return listing;
}

}  // namespace warpsim::isa::sass
