#include "sim/report/kernel_name.h"

#include <cctype>

#include "sim/exec/fault.h"
#include "sim/report/wording.h"

namespace warpsim::report {
namespace {

// Drops a bracketed group, with those nested in it, from the end.
std::string_view without_last_group(std::string_view text, char open, char close) {
  if (!text.ends_with(close)) return text;
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    if (text[i] == close) ++depth;
    if (text[i] == open && --depth == 0) return text.substr(0, i);
  }
  return text;
}

std::string without_spaces(std::string_view text) {
  std::string result(text);
  std::erase(result, ' ');
  return result;
}

// "sort<less>", of "a::b::sort<std::less>".
std::string without_namespaces(std::string_view name) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  for (const char c : name) {
    result += c;
    if (result.size() < 3 || !result.ends_with("::") || !in_word(result[result.size() - 3])) continue;
    result.resize(result.size() - 2);
    while (!result.empty() && in_word(result.back())) result.pop_back();
  }
  return result;
}

}  // namespace

std::string short_name(const std::string& mangled) {
  const std::string full = exec::demangled(mangled);
  std::string_view name = without_last_group(full, '(', ')');
  for (const std::string_view prefix : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return std::string(name);
}

std::string fitted_name(const std::string& mangled, size_t width) {
  const std::string name = short_name(mangled);
  return fitted(name.size() > width ? without_namespaces(name) : name, width);
}

bool names_kernel(std::string_view typed, const std::string& mangled) {
  const std::string wanted = without_spaces(typed);
  const std::string full = exec::demangled(mangled);
  if (wanted == mangled || wanted == without_spaces(full) || "void" + wanted == without_spaces(full)) return true;

  const std::string name = "::" + without_spaces(short_name(mangled));
  return name.ends_with("::" + wanted) || without_last_group(name, '<', '>').ends_with("::" + wanted);
}

}  // namespace warpsim::report
