#include "sim/debug/source_tokens.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sim/debug/source.h"
#include "sim/debug/tokens.h"

namespace warpsim::debug {
namespace {

using Declarator = SourceTokens::Declarator;
using Function = SourceTokens::Function;

// `closer` is what ends a part that is being left out, which may have begun on an earlier line.
std::vector<std::string_view> code_in(std::string_view line, std::string_view& closer) {
  std::vector<std::string_view> kept;
  const char* skipped_to = line.data();
  for (const std::string_view token : tokens_of(line)) {
    const std::string_view rest = line.substr(token.data() - line.data());
    if (token.data() < skipped_to) continue;
    if (!closer.empty()) {
      if (rest.starts_with(closer)) skipped_to = rest.data() + std::exchange(closer, {}).size();
    } else if (rest.starts_with("//")) {
      break;
    } else if (rest.starts_with("/*") || token == "__align__" || token == "alignas") {
      closer = token == "/" ? "*/" : ")";
    } else {
      kept.push_back(token);
    }
  }
  return kept;
}

// From `start` to the first of `ends` that is outside brackets, or to a bracket that closes an earlier one.
Tokens up_to(Tokens tokens, size_t start, std::initializer_list<std::string_view> ends = {}) {
  size_t end = start;
  for (int depth = 0; end < tokens.size(); ++end) {
    depth += nesting_of(tokens[end]);
    if (depth < 0 || (depth == 0 && has_any(tokens.subspan(end, 1), ends))) break;
  }
  return tokens.subspan(start, end - start);
}

// The last word of each, before any default.
std::vector<std::string> names_in(Tokens parameters) {
  std::vector<std::string> names(1);
  int depth = 0;
  bool in_default = false;
  for (const std::string_view token : parameters) {
    depth += nesting_of(token) + static_cast<int>(std::ranges::count(token, '<') - std::ranges::count(token, '>'));
    if (depth != 0) continue;
    in_default = token == "=" || (in_default && token != ",");
    if (token == ",") names.emplace_back();
    if (is_name(token) && !in_default) names.back() = token;
  }
  return names;
}

std::vector<Function> functions_in(Tokens tokens) {
  std::vector<Function> functions;
  for (size_t name = 0; name + 1 < tokens.size(); ++name) {
    if (!is_name(tokens[name]) || tokens[name + 1] != "(") continue;
    const Tokens parameters = up_to(tokens, name + 2);
    const size_t body = name + parameters.size() + 4;
    if (body > tokens.size() || tokens[body - 1] != "{") continue;
    functions.push_back({name, body, body + up_to(tokens, body).size(), names_in(parameters)});
    name = functions.back().end;
  }
  return functions;
}

std::optional<Declarator> declarator_at(Tokens tokens, size_t name) {
  if (name == 0 || name + 1 == tokens.size() || !has_any(tokens.subspan(name + 1, 1), {"[", ",", ";", "="}))
    return std::nullopt;
  const std::optional<size_t> opener = opener_before(tokens, name);
  const bool in_brackets = opener && (tokens[*opener] == "(" || tokens[*opener] == "[");
  if (in_brackets && (*opener == 0 || tokens[*opener - 1] != "for")) return std::nullopt;
  const size_t start = opener ? *opener + 1 : 0;
  size_t first = start;
  while (is_name(tokens[first]) && (is_name(tokens[first + 1]) || tokens[first + 1] == "*")) ++first;

  Declarator declarator{name, tokens.subspan(start, first - start), tokens[name - 1] == "*"};
  const size_t begins = name - (declarator.pointer ? 1 : 0);
  if (first == start || has_any(declarator.specifiers, {"return", "else", "do", "goto"}) ||
      (begins != first && tokens[begins - 1] != ","))
    return std::nullopt;
  size_t next = name + 1;
  for (; next < tokens.size() && tokens[next] == "["; next += declarator.extents.back().size() + 2)
    declarator.extents.push_back(up_to(tokens, next + 1));
  if (next < tokens.size() && tokens[next] == "=") declarator.value = up_to(tokens, next + 1, {",", ";"});
  return declarator;
}

}  // namespace

int nesting_of(std::string_view token) {
  return token == "(" || token == "[" || token == "{" ? 1 : token == ")" || token == "]" || token == "}" ? -1 : 0;
}

std::optional<size_t> opener_before(Tokens tokens, size_t at) {
  for (int depth = 0; at-- > 0;) {
    depth += nesting_of(tokens[at]);
    if (depth > 0 || tokens[at] == ";" || tokens[at] == "}") return at;
  }
  return std::nullopt;
}

bool has_any(Tokens tokens, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(tokens, wanted) != tokens.end();
}

std::string text_of(Tokens tokens) { return fmt::format("{}", fmt::join(tokens, " ")); }

const SourceTokens& SourceTokens::of(const std::string& path) {
  static std::map<std::string, SourceTokens> files;
  const auto [entry, is_new] = files.try_emplace(path);
  SourceTokens& file = entry->second;
  if (!is_new) return file;
  uint32_t number = 0;
  std::string_view closer;
  for (const std::string& line : lines_of(path)) {
    const std::vector<std::string_view> code = code_in(line, closer);
    if (!code.empty() && code.front() == "#") {
      file.directives.emplace_back(code.begin() + 1, code.end());
    } else {
      file.tokens.insert(file.tokens.end(), code.begin(), code.end());
    }
    file.lines.resize(file.tokens.size(), ++number);
  }
  file.functions = functions_in(file.tokens);
  return file;
}

std::vector<Declarator> SourceTokens::declarators(std::string_view name) const {
  std::vector<Declarator> found;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != name) continue;
    if (std::optional<Declarator> declarator = declarator_at(tokens, at)) found.push_back(std::move(*declarator));
  }
  return found;
}

}  // namespace warpsim::debug
