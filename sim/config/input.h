// Reading what people type and save: files, numbers, sizes and misspelt names.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::config {

// Returns `read()`. If that finds bad input, the message gets the place in front.
template <class Reader>
auto at_place(const std::string& place, const Reader& read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(place + ": " + error.what());
  }
}

// Throws std::invalid_argument with the path and the system's reason.
std::string read_file(const std::string& path, uint64_t most_bytes = UINT64_MAX);
// Also drops a UTF-8 byte-order mark, and refuses a file that is over 256 MiB, empty, binary, UTF-16 or has old Mac
// line ends.
std::string read_text_file(const std::string& path);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);  // Of white space, no-break spaces too.
// The trimmed parts between separators. Empty text has one empty part.
std::vector<std::string> split(std::string_view text, char separator);

// A finite decimal number and nothing else.
std::optional<double> parse_number(std::string_view text);
// Bytes, as in "4096", "64KB", "64 KiB" or "1.5M". Every suffix is a power of 1024.
std::optional<double> parse_size(std::string_view text);
// Nothing unless it is a whole number, not negative, that fits.
std::optional<uint64_t> whole(std::optional<double> number);
// Throws std::invalid_argument, with no place.
uint64_t parse_integer(std::string_view text, uint64_t least, uint64_t most);
// In the largest unit that keeps it whole: "50 MiB", "100 B".
std::string format_size(uint64_t bytes);

// "; did you mean 'x'?" if one of `known` is close to `word`, or else nothing.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& known);

}  // namespace warpsim::config
