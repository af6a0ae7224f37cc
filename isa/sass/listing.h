// The syntax of nvdisasm's output: labels, source lines and instructions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpsim::isa::sass {

// One machine instruction.
struct Statement {
  uint32_t offset = 0;    // Bytes from the start of its function.
  std::string_view text;  // Such as "@!P0 IMAD.WIDE R2, R9, 0x4, R2".
  std::string_view file;  // As it is printed: see `path_in`.
  uint32_t line = 0;
};

struct Listing {
  std::vector<Statement> statements;                      // Without the padding at the end.
  std::unordered_map<std::string_view, uint32_t> labels;  // To offsets.
};

Listing parse_listing(std::string_view text);

// The path that a statement's file stands for.
std::string path_in(std::string_view printed);

std::string_view trim(std::string_view text);

// Removes from `text` all up to and including the first `separator`, and returns what came before it.
std::string_view take_until(std::string_view& text, char separator);

// Removes `prefix` if `text` starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);

// Decimal, or hexadecimal after "0x", and perhaps negative.
int64_t parse_integer(std::string_view text);

}  // namespace warpsim::isa::sass
