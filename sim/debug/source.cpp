#include "sim/debug/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "isa/text.h"
#include "sim/config/input.h"
#include "sim/debug/tokens.h"
#include "sim/exec/fault.h"
#include "sim/report/kernel_name.h"
#include "sim/report/source_text.h"
#include "sim/report/wording.h"
#include "sim/session/parameters.h"

namespace warpsim::debug {
namespace {

constexpr size_t widest_line = 160;

// The kernel's own file as tokens, with no comments, directives or alignments.
struct Text {
  std::vector<std::string_view> tokens;
  size_t entry = 0;  // The first token after the line of its first instruction.
};

// `closer` is what ends a part that is being left out, which may have begun on an earlier line.
void add_tokens(std::string_view line, std::string_view& closer, std::vector<std::string_view>& kept) {
  const char* skipped_to = line.data();
  for (const std::string_view token : tokens_of(line)) {
    const std::string_view rest = line.substr(token.data() - line.data());
    if (token.data() < skipped_to) continue;
    if (!closer.empty()) {
      if (rest.starts_with(closer)) skipped_to = rest.data() + std::exchange(closer, {}).size();
    } else if (rest.starts_with("//") || token == "#") {
      return;
    } else if (rest.starts_with("/*") || token == "__align__" || token == "alignas") {
      closer = token == "/" ? "*/" : ")";
    } else {
      kept.push_back(token);
    }
  }
}

Text text_of(const isa::Kernel& kernel) {
  Text text;
  const auto first = std::ranges::find_if(kernel.code, [](const auto& each) { return each.source.line != 0; });
  if (first == kernel.code.end()) return text;
  uint32_t number = 0;
  std::string_view closer;
  for (const std::string& line : lines_of(file_of(kernel, first - kernel.code.begin()))) {
    add_tokens(line, closer, text.tokens);
    if (++number <= first->source.line) text.entry = text.tokens.size();
  }
  return text;
}

// The last word of each parameter, if `tokens` start with the parameter list of a function's definition.
std::optional<std::vector<std::string>> defined_parameters(std::span<const std::string_view> tokens) {
  if (tokens.empty() || tokens.front() != "(") return std::nullopt;
  std::vector<std::string> names(1);
  int depth = 0;
  bool in_default = false;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    for (const char c : tokens[i])
      depth += c == '(' || c == '<' || c == '[' ? 1 : c == ')' || c == '>' || c == ']' ? -1 : 0;
    if (depth == 0) return tokens[i + 1] == "{" ? std::optional(names) : std::nullopt;
    if (depth != 1) continue;
    in_default = tokens[i] == "=" || (in_default && tokens[i] != ",");
    if (tokens[i] == ",") names.emplace_back();
    if (is_name(tokens[i]) && !in_default) names.back() = tokens[i];
  }
  return std::nullopt;
}

std::vector<std::string> names_in_source(const isa::Kernel& kernel) {
  const Text text = text_of(kernel);
  std::vector<std::string> names;
  for (size_t i = 0; i < text.entry; ++i) {
    const auto found = defined_parameters(std::span(text.tokens).subspan(i + 1));
    if (found && report::names_kernel(text.tokens[i], kernel.signature.name)) names = *found;
  }
  return names;
}

bool ends_declarator(std::string_view token) { return token == "[" || token == "," || token == ";" || token == "="; }

// What the statement says, if it declares `name` in one of the GPU's spaces.
std::optional<Declaration> declared_by(std::span<const std::string_view> statement, std::string_view name) {
  constexpr std::array spaces{"__shared__", "__device__", "__constant__", "__managed__"};
  constexpr std::array qualifiers{"extern", "static", "volatile", "const"};
  std::vector<std::string_view> type;
  bool in_space = false;
  bool in_type = true;
  for (size_t i = 0; i + 1 < statement.size() && statement[i] != "(" && statement[i] != "="; ++i) {
    const std::string_view token = statement[i];
    if (ends_declarator(statement[i + 1])) in_type = false;
    if (in_space && token == name && ends_declarator(statement[i + 1])) {
      return Declaration{type_named(fmt::format("{}", fmt::join(type, " "))),
                         std::ranges::count(statement, "extern") != 0};
    }
    if (std::ranges::count(spaces, token) != 0) {
      in_space = true;
    } else if (in_type && std::ranges::count(qualifiers, token) == 0) {
      type.push_back(token);
    }
  }
  return std::nullopt;
}

}  // namespace

const std::vector<std::string>& lines_of(const std::string& path) {
  static std::map<std::string, std::vector<std::string>> files;
  const auto [file, is_new] = files.try_emplace(path);
  if (is_new) file->second = report::source_lines(path);
  return file->second;
}

std::string file_of(const isa::Kernel& kernel, uint32_t pc) {
  const isa::SourceLine source = kernel.code[pc].source;
  return source.line != 0 && source.file < kernel.files.size() ? kernel.files[source.file] : "";
}

std::string place_of(const isa::Kernel& kernel, uint32_t pc) {
  const std::string file = file_of(kernel, pc);
  if (file.empty()) return fmt::format("{:#06x}", kernel.code[pc].cost.address);
  return report::place(file, kernel.code[pc].source.line);
}

std::string line_text(const isa::Kernel& kernel, uint32_t pc) {
  const std::string file = file_of(kernel, pc);
  if (file.empty())
    return kernel.files.empty() ? "(no source line; nvcc gives them with -lineinfo)" : "(no source line)";
  const std::vector<std::string>& lines = lines_of(file);
  const uint32_t line = kernel.code[pc].source.line;
  if (line > lines.size()) return place_of(kernel, pc);
  return fmt::format("{}  {}", place_of(kernel, pc), report::fitted(config::trim(lines[line - 1]), widest_line));
}

std::string instruction_text(const isa::Kernel& kernel, uint32_t pc) {
  return fmt::format("{:#06x}  {}", kernel.code[pc].cost.address, isa::to_text(kernel.code[pc]));
}

bool names_file(std::string_view typed, std::string_view path) {
  if (typed.starts_with("./")) typed.remove_prefix(2);
  return path == typed || path.ends_with("/" + std::string(typed));
}

std::string title_of(const isa::Kernel& kernel) {
  constexpr size_t longest = 60;
  const std::string name = report::short_name(kernel.signature.name);
  const size_t arguments = name.find('<');
  return name.size() <= longest || arguments == std::string::npos ? name : name.substr(0, arguments) + "<...>";
}

std::string plain_name(const std::string& mangled) {
  const std::string name = exec::demangled(mangled);
  return name.substr(name.rfind(':') + 1);
}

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

std::vector<std::string> parameter_names(const isa::Kernel& kernel) {
  const std::vector<isa::Parameter>& parameters = kernel.signature.parameters;
  std::vector<std::string> names = names_in_source(kernel);
  if (names.size() == parameters.size()) return names;
  names.clear();
  for (const isa::Parameter& parameter : parameters)
    names.push_back(parameter.name.find("_param_") == std::string::npos ? parameter.name : "");
  return names;
}

// The first within or after the kernel, or else the last before it.
std::optional<Declaration> declaration_of(const isa::Kernel& kernel, std::string_view name) {
  const Text text = text_of(kernel);
  std::optional<Declaration> found;
  for (size_t start = 0, end = 0; end < text.tokens.size(); ++end) {
    if (text.tokens[end] != ";" && text.tokens[end] != "{" && text.tokens[end] != "}") continue;
    const auto declared = declared_by(std::span(text.tokens).subspan(start, end + 1 - start), name);
    if (declared && end >= text.entry) return declared;
    if (declared) found = declared;
    start = end + 1;
  }
  return found;
}

}  // namespace warpsim::debug
