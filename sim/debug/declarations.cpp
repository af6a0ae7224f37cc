#include "sim/debug/declarations.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/source.h"
#include "sim/debug/tokens.h"
#include "sim/report/kernel_name.h"
#include "sim/session/parameters.h"

namespace warpsim::debug {
namespace {

using Function = SourceTokens::Function;

bool is_any(std::string_view token, std::initializer_list<std::string_view> wanted) {
  return has_any({&token, 1}, wanted);
}

bool is_space(std::string_view word) {
  return is_any(word, {"__shared__", "__device__", "__constant__", "__managed__", "shared", "groupshared", "local",
                       "__local", "constant", "__constant", "global", "__global"});
}

bool in_memory(const SourceTokens::Declarator& declarator) {
  return !declarator.pointer && std::ranges::any_of(declarator.specifiers, is_space);
}

// Whether an & after this is a bitwise and. After a ")" it may follow a cast.
bool ends_operand(std::string_view token) { return is_name(token) || is_literal(token) || token == "]"; }

uint32_t first_with_line(const isa::Kernel& kernel) {
  const auto first = std::ranges::find_if(kernel.code, [](const auto& each) { return each.source.line != 0; });
  return first == kernel.code.end() ? 0 : first - kernel.code.begin();
}

// Pairs `template <class T, int N>` before the function with "scale<float, 4>". Nested templates are left alone.
auto template_arguments(Tokens before, const std::string& name) {
  std::map<std::string, std::string, std::less<>> arguments;
  const size_t open = name.find('<');
  if (open == std::string::npos || open != name.rfind('<')) return arguments;
  const std::vector<std::string> values = config::split(name.substr(open + 1, name.size() - open - 2), ',');
  std::vector<std::string_view> names;
  const Tokens header = before.subspan(opener_before(before, before.size()).value_or(0));
  for (size_t i = 1; i < header.size() && header[i - 1] != ">"; ++i) {
    if (is_any(header[i], {",", ">"})) names.push_back(header[i - 1]);
  }
  for (size_t i = 0; i < names.size() && names.size() == values.size(); ++i) arguments.emplace(names[i], values[i]);
  return arguments;
}

}  // namespace

const session::Element* type_named(const std::string& name) {
  static const std::map<std::string_view, std::string_view> synonyms{
      {"unsigned", "u32"}, {"uint", "u32"},   {"uchar", "u8"}, {"ushort", "u16"},
      {"ulong", "u64"},    {"size_t", "u64"}, {"half", "f16"}};
  if (const auto found = synonyms.find(name); found != synonyms.end()) return &session::Element::named(found->second);
  for (const session::Element& element : session::Element::all()) {
    const bool is_signed = element.kind == session::Element::Kind::signed_integer;
    const std::string fixed = fmt::format("{}int{}_t", is_signed ? "" : "u", 8 * element.bytes);
    if (name == element.name || (!element.is_float() && name == fixed)) return &element;
  }
  return session::element_of_cpp(name);
}

Declarations::Declarations(const isa::Kernel& kernel)
    : kernel_(kernel), path_(file_of(kernel, first_with_line(kernel))), file_(SourceTokens::of(path_)) {
  const uint32_t entry = kernel.code[first_with_line(kernel)].source.line;
  for (const Function& each : file_.functions) {
    if (file_.lines[each.name] <= entry && report::names_kernel(file_.tokens[each.name], kernel.signature.name))
      own_ = each;
  }
  template_arguments_ =
      template_arguments(Tokens(file_.tokens).first(own_.name), report::short_name(kernel.signature.name));
}

std::vector<std::string> Declarations::parameters() const {
  const std::vector<isa::Parameter>& parameters = kernel_.signature.parameters;
  if (own_.parameters.size() == parameters.size() && kernel_.route != isa::Route::spirv) return own_.parameters;
  std::vector<std::string> names;
  for (const isa::Parameter& parameter : parameters)
    names.push_back(parameter.name.find("_param_") == std::string::npos ? parameter.name : "");
  return names;
}

std::string Declarations::type_of(const Declarator& declarator) const {
  std::vector<std::string_view> words;
  for (const std::string_view word : declarator.specifiers) {
    if (is_space(word) || is_any(word, {"extern", "static", "volatile", "const", "constexpr"})) continue;
    const auto argument = template_arguments_.find(word);
    words.push_back(argument == template_arguments_.end() ? word : argument->second);
  }
  return text_of(words);
}

Declaration Declarations::declaration_of(const Declarator& declarator) const {
  Declaration declaration{.name = std::string(file_.tokens[declarator.name]),
                          .element = type_named(type_of(declarator)),
                          .external = has_any(declarator.specifiers, {"extern"})};
  for (const Tokens extent : declarator.extents) declaration.extents.push_back(text_of(extent));
  return declaration;
}

std::optional<Declaration> Declarations::variable(std::string_view name) const {
  std::optional<Declaration> found;
  for (const Declarator& each : file_.declarators(name)) {
    if (!in_memory(each)) continue;
    found = declaration_of(each);
    if (each.name >= own_.body) break;
  }
  return found;
}

std::optional<Declaration> Declarations::member_of(std::string_view block) const {
  const std::array<std::string_view, 3> head{"buffer", block, "{"};
  const size_t name = std::ranges::search(file_.tokens, head).end() - file_.tokens.begin() + 1;
  if (name >= file_.tokens.size()) return std::nullopt;
  for (const Declarator& each : file_.declarators(file_.tokens[name])) {
    if (each.name == name) return declaration_of(each);
  }
  return std::nullopt;
}

bool Declarations::is_local(const Declarator& declarator) const {
  return declarator.name >= own_.body && declarator.name < own_.end && !in_memory(declarator);
}

std::vector<std::string> Declarations::locals() const {
  std::vector<std::string> names;
  for (size_t at = own_.body; at < own_.end; ++at) {
    const std::string_view token = file_.tokens[at];
    if (is_name(token) && std::ranges::count(names, token) == 0 &&
        std::ranges::any_of(file_.declarators(token), [&](const Declarator& each) { return is_local(each); }))
      names.emplace_back(token);
  }
  return names;
}

// Whether what comes before a "(" is known to take no references.
bool Declarations::takes_values(std::string_view callee) const {
  if (is_any(callee, {"if", "while", "switch", "min", "max", "printf"}) || callee.starts_with("__") ||
      callee.starts_with("atomic") || type_named(std::string(callee)) != nullptr)
    return true;
  bool defined = false;
  for (const Function& each : file_.functions) {
    if (file_.tokens[each.name] != callee) continue;
    if (has_any(Tokens(file_.tokens).subspan(each.name, each.body - each.name), {"&", "out", "inout"})) return false;
    defined = true;
  }
  return defined;
}

// By an assignment or a step, or through its address or a reference. `at` is within the kernel's body.
bool Declarations::may_change_at(size_t at) const {
  const auto near = [&](ptrdiff_t offset) {
    return at + offset < file_.tokens.size() ? file_.tokens[at + offset] : "";
  };
  const auto is_step = [](std::string_view a, std::string_view b) { return a == b && is_any(a, {"+", "-"}); };
  if (near(1) == "=" || (near(2) == "=" && nesting_of(near(1)) == 0)) return true;
  if (is_step(near(1), near(2)) || is_step(near(-1), near(-2))) return near(1) != "[";
  if (near(-1) == "&" && !ends_operand(near(-2))) return near(1) != "[";
  if (near(-1) == "=" && near(-3) == "&") return true;
  const bool is_argument = is_any(near(-1), {"(", ","}) && is_any(near(1), {",", ")"});
  return is_argument && !takes_values(file_.tokens[opener_before(file_.tokens, at).value_or(at) - 1]);
}

bool Declarations::changes(std::string_view name) const {
  const std::vector<Declarator> declared = file_.declarators(name);
  for (size_t at = own_.body; at < own_.end; ++at) {
    const bool is_use = file_.tokens[at] == name && file_.tokens[at - 1] != "." &&
                        std::ranges::count(declared, at, &Declarator::name) == 0;
    if (is_use && may_change_at(at)) return true;
  }
  return false;
}

// A name means one thing wherever the warp stands, so one that a called function has too means nothing.
bool Declarations::used_by_a_callee(std::string_view name) const {
  const uint32_t file = kernel_.code[first_with_line(kernel_)].source.file;
  for (size_t at = 1; at < file_.tokens.size(); ++at) {
    if (file_.tokens[at] != name || file_.tokens[at - 1] == "." || (at >= own_.name && at < own_.end)) continue;
    if (std::ranges::any_of(kernel_.code, [&](const isa::Instruction& each) {
          return each.source.file == file && each.source.line == file_.lines[at];
        }))
      return true;
  }
  return false;
}

// Floats are left out, since the compiler may round them differently.
std::optional<std::string> Declarations::formula_of(const Declarator& declarator) const {
  const std::string type = type_of(declarator);
  const session::Element* const element = type_named(type);
  const Tokens value = declarator.value;
  const bool exact = type == "auto" || (element != nullptr && (declarator.pointer || !element->is_float()));
  if (!exact || value.empty() || !declarator.extents.empty()) return std::nullopt;
  for (size_t i = 0; i < value.size(); ++i) {
    if ((i == 0 || value[i - 1] != ".") && is_name(value[i]) && changes(value[i])) return std::nullopt;
  }
  if (type == "auto") return text_of(value);
  return fmt::format("({}{})({})", type, declarator.pointer ? "*" : "", text_of(value));
}

std::optional<std::string> Declarations::formula(const std::string& name, const Macros& macros) const {
  std::vector<Declarator> locals;
  std::vector<Declarator> constants;
  for (const Declarator& each : file_.declarators(name)) {
    const auto holds_it = [&](const Function& function) {
      return function.name < each.name && each.name < function.end;
    };
    if (is_local(each)) locals.push_back(each);
    if (has_any(each.specifiers, {"const", "constexpr"}) && std::ranges::none_of(file_.functions, holds_it))
      constants.push_back(each);
  }
  if (!locals.empty()) {
    if (locals.size() > 1 || used_by_a_callee(name)) throw std::invalid_argument("several variables have that name");
    if (changes(name)) throw std::invalid_argument("it changes as the kernel runs");
    if (std::optional<std::string> found = formula_of(locals.front())) return found;
    throw std::invalid_argument("it is not an integer or pointer that follows from the thread and the arguments");
  }
  if (const auto found = template_arguments_.find(name); found != template_arguments_.end()) return found->second;
  return constants.size() == 1 ? formula_of(constants.front()) : macros.value_of(name, file_);
}

std::optional<std::pair<uint32_t, uint32_t>> Declarations::lines_of_function(std::string_view name) const {
  for (const Function& each : file_.functions) {
    if (file_.tokens[each.name] == name) return std::pair(file_.lines[each.name], file_.lines[each.end - 1]);
  }
  return std::nullopt;
}

}  // namespace warpsim::debug
