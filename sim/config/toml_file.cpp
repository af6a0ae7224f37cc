#include "sim/config/toml_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <stdexcept>
#include <vector>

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

}  // namespace

toml::table parse_toml(const std::string& text, const std::string& path) {
  refuse_deep_keys(text, path);
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw std::invalid_argument(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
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
