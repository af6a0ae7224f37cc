// The tables of a TOML file that people write, such as a launch file or a study. Errors have the file and line.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/config/input.h"
#include "sim/config/toml_file.h"

namespace warpsim::config {

[[noreturn]] inline void refuse(const toml::node& node, const std::string& message) {
  throw std::invalid_argument(fmt::format("{}: {}", place_of(node), message));
}

// A table with known keys, so that a misspelt one is an error.
class Fields {
 public:
  using Names = std::vector<std::string>;

  Fields(const toml::node& node, const Names& keys) : table_(node.as_table()) {
    if (table_ == nullptr) refuse(node, fmt::format("expected a table, with keys among {}", fmt::join(keys, ", ")));
    for (const auto& [key, value] : *table_) {
      if (std::ranges::count(keys, key.str()) != 0) continue;
      const std::string hint = did_you_mean(key.str(), keys);
      refuse(value, fmt::format("unknown key '{}'{}", key.str(),
                                hint.empty() ? fmt::format("; the keys here are {}", fmt::join(keys, ", ")) : hint));
    }
  }

  [[nodiscard]] const toml::node* find(std::string_view key) const { return table_->get(key); }
  [[nodiscard]] const toml::node& required(std::string_view key) const {
    if (find(key) == nullptr) refuse(*table_, fmt::format("`{}` is missing", key));
    return *find(key);
  }

  // What `parse` makes of the key's text.
  template <class T, class Parser>
  [[nodiscard]] T get(std::string_view key, T otherwise, const Parser& parse) const {
    const toml::node* node = find(key);
    if (node == nullptr) return otherwise;
    return at_place(fmt::format("{}: {}", place_of(*node), key), [&] { return static_cast<T>(parse(text_of(*node))); });
  }
  [[nodiscard]] std::string text(std::string_view key) const { return get(key, std::string(), std::identity{}); }
  [[nodiscard]] uint64_t integer(std::string_view key, uint64_t least, uint64_t most, uint64_t otherwise) const {
    return get(key, otherwise, [&](const std::string& text) { return parse_integer(text, least, most); });
  }
  // The index of the key's value among `names`. The first is the default.
  [[nodiscard]] size_t choice(std::string_view key, const Names& names) const {
    return get(key, size_t{0}, [&](const std::string& text) { return index_among(names, text); });
  }
  [[nodiscard]] bool flag(std::string_view key) const { return choice(key, {"false", "true"}) == 1; }

  // The items of a list. Anything else is a list of one.
  [[nodiscard]] std::vector<const toml::node*> list(std::string_view key) const {
    const toml::node* node = find(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }
  // The entries of a table whose keys are the user's own names, in the order written.
  [[nodiscard]] std::vector<std::pair<std::string, const toml::node*>> entries(std::string_view key) const {
    const toml::node* node = find(key);
    if (node == nullptr) return {};
    if (!node->is_table()) refuse(*node, fmt::format("expected a [{}] table of NAME = ...", key));
    std::vector<std::pair<std::string, const toml::node*>> result;
    for (const auto& [name, value] : *node->as_table()) result.emplace_back(name.str(), &value);
    std::ranges::stable_sort(result, {}, [](const auto& entry) { return entry.second->source().begin.line; });
    return result;
  }

  static size_t index_among(const Names& names, const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end())
      throw std::invalid_argument(fmt::format("expected one of {}, not '{}'", fmt::join(names, ", "), text));
    return static_cast<size_t>(found - names.begin());
  }

 private:
  const toml::table* table_;
};

}  // namespace warpsim::config
