// Splits commands, expressions and C++ alike.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

namespace warpsim::debug {

// Names, numbers and operators, as parts of `text`. A name may start with $.
std::vector<std::string_view> tokens_of(std::string_view text);
bool is_name(std::string_view token);
// Whether it starts as a number does.
bool is_literal(std::string_view token);

// The text up to the first space, and the trimmed rest.
std::pair<std::string_view, std::string_view> first_word(std::string_view text);
// The like of "8xw" in "/8xw address", or else nothing, and the trimmed rest.
std::pair<std::string_view, std::string_view> format_and_rest(std::string_view text);

}  // namespace warpsim::debug
