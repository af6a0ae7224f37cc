// As much of the syntax of CUDA, OpenCL C and the shading languages as it takes to find functions and declarations.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::debug {

using Tokens = std::span<const std::string_view>;

// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int nesting_of(std::string_view token);
// The last bracket before `at` that is still open there, or else the end of the statement before.
std::optional<size_t> opener_before(Tokens tokens, size_t at);
bool has_any(Tokens tokens, std::initializer_list<std::string_view> wanted);
std::string text_of(Tokens tokens);

// A file with no comments or alignments.
struct SourceTokens {
  // A definition. Its numbers count tokens.
  struct Function {
    size_t name = 0;
    size_t body = 0;
    size_t end = 0;
    std::vector<std::string> parameters;
  };
  // One name of a declaration, such as the second in `const int a = 1, b[2][3];`.
  struct Declarator {
    size_t name = 0;
    Tokens specifiers;
    bool pointer = false;
    std::vector<Tokens> extents;
    Tokens value;
  };

  // Read once. Empty if the file is not on this machine.
  static const SourceTokens& of(const std::string& path);

  // A function's parameters are not among them.
  [[nodiscard]] std::vector<Declarator> declarators(std::string_view name) const;

  std::vector<std::string_view> tokens;
  std::vector<uint32_t> lines;  // Each token's.
  std::vector<Function> functions;
  std::vector<std::vector<std::string_view>> directives;  // What follows each #, which `tokens` leaves out.
};

}  // namespace warpsim::debug
