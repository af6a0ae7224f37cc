#include "sim/config/toml_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "sim/config/input.h"

namespace warpsim::config {
namespace {

// toml++ limits the nesting of values, but a key with thousands of parts overflows its stack.
void refuse_deep_keys(const std::string& text, const std::string& path) {
  constexpr size_t most_parts = 256;
  for (size_t i = 1, line = 1, parts = 1; i < text.size(); ++i) {
    line += text[i - 1] == '\n' ? 1 : 0;
    if (text[i] == '\n' || text[i] == ',') parts = 1;
    if (text[i] == '.' && text[i - 1] != '.' && ++parts > most_parts) {
      throw std::invalid_argument(fmt::format("{}:{}: a key has more than {} parts", path, line, most_parts));
    }
  }
}

bool is_toml(const std::string& text) {
  try {
    std::ignore = toml::parse(text);
    return true;
  } catch (const toml::parse_error&) {
    return false;
  }
}

// The usual reasons why a line that looks right is not TOML.
std::string hint_for(const std::string& line) {
  const std::string code = line.substr(0, line.find('#'));
  const auto has = [&](std::string_view part) { return code.find(part) != std::string::npos; };
  if (is_toml(line)) return "";
  if (has("“") || has("”") || has("‘") || has("’")) return "; make its curly quotes straight";
  if (has("\u00A0")) return "; make its no-break space a plain one";

  const size_t equals = code.find('=');
  if (equals == std::string::npos || !is_toml(code.substr(0, equals) + "= 0")) return "";
  const std::string_view value = trim(std::string_view(code).substr(equals + 1));
  if (value.empty() || value.find_first_of("\"'[{") != std::string_view::npos) return "";
  return has(",") ? "; a number has no commas, and a list goes in brackets"
                  : "; text, or a number with a unit, goes in quotes";
}

std::string line_of(const std::string& text, size_t number) {
  std::istringstream lines(text);
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  return line + "\n";
}

}  // namespace

toml::table parse_toml(const std::string& text, const std::string& path) {
  refuse_deep_keys(text, path);
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    const size_t line = error.source().begin.line;
    throw std::invalid_argument(
        fmt::format("{}:{}: {}{}", path, line, error.description(), hint_for(line_of(text, line))));
  }
}

std::string place_of(const toml::node& node) {
  return fmt::format("{}:{}", node.source().path ? *node.source().path : "", node.source().begin.line);
}

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return fmt::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
  if (const auto* array = node.as_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *array) items.push_back(text_of(item));
    return fmt::to_string(fmt::join(items, ", "));
  }
  std::ostringstream text;
  text << toml::toml_formatter(node);
  return text.str();
}

}  // namespace warpsim::config
