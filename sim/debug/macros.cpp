#include "sim/debug/macros.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "sim/config/input.h"
#include "sim/debug/tokens.h"

namespace warpsim::debug {
namespace {

// A launch file may define more macros, and so may a flag. Anything else was compiled elsewhere.
bool has_every_definition(const session::Arguments& arguments) {
  constexpr std::array sources{".cu", ".cl", ".comp", ".hlsl"};
  const auto only_optimises = [](const std::string& flag) { return flag == "-G" || flag.starts_with("-O"); };
  return arguments.operands.size() == 1 && std::ranges::all_of(arguments.all("--compiler-flag"), only_optimises) &&
         std::ranges::count(sources,
                            config::lower_case(std::filesystem::path(arguments.operands[0]).extension().string())) != 0;
}

bool tests_for_absence(Tokens directive, std::string_view name) {
  const std::string text = text_of(directive);
  const std::string word(name);
  return text == "ifndef " + word || text == "if ! defined " + word || text == "if ! defined ( " + word + " )";
}

// The like of `4 + 4` mixes with the operators around it.
std::string whole_value(Tokens value) {
  const bool in_parentheses = !value.empty() && value.back() == ")" && opener_before(value, value.size() - 1) == 0;
  if (!in_parentheses && has_any(value, {"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "?"}))
    throw std::invalid_argument("the macro has operators, and no parentheses around them");
  return text_of(value);
}

// What a file's directives do with one name.
struct Definitions {
  Definitions(std::string_view name, const SourceTokens& file) {
    bool tested = false;
    bool has_header = false;
    Tokens previous;
    for (const Tokens words : file.directives) {
      const Tokens before = std::exchange(previous, words);
      if (words.size() < 2) continue;
      if (words[0] == "define" && words[1] == name) {
        is_default = tests_for_absence(before, name);
        varies |= value.has_value() || (tested && !is_default);
        follows_header = has_header;
        value = words.subspan(2);
      }
      varies |= words[0] == "undef" && words[1] == name;
      tested |= words[0] != "define" && words[0] != "pragma" && has_any(words, {name});
      has_header |= words[0] == "include" && words[1] != "<";
    }
  }

  std::optional<Tokens> value;
  bool is_default = false;  // It is under `#ifndef`.
  bool follows_header = false;
  bool varies = false;
};

}  // namespace

Macros::Macros(const session::Arguments& arguments) : all_given_(has_every_definition(arguments)) {
  for (const std::string& definition : arguments.all("-D")) {
    const size_t equals = definition.find('=');
    given_[definition.substr(0, equals)] = equals == std::string::npos ? "1" : definition.substr(equals + 1);
  }
}

std::optional<std::string> Macros::value_of(std::string_view name, const SourceTokens& file) const {
  const Definitions own(name, file);
  if (own.varies) throw std::invalid_argument("the file may define the macro in more than one way");
  if (own.value && !own.is_default) return whole_value(*own.value);
  if (const auto given = given_.find(name); given != given_.end()) return whole_value(tokens_of(given->second));
  if (!own.value) return std::nullopt;
  if (!all_given_ || own.follows_header) {
    throw std::invalid_argument(
        "the macro's value is only a default, which a header, a launch file or the compiler's options may have set "
        "aside");
  }
  return whole_value(*own.value);
}

}  // namespace warpsim::debug
