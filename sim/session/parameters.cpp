#include "sim/session/parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <stdexcept>

#include "isa/names.h"
#include "isa/types.h"
#include "sim/config/input.h"
#include "sim/exec/fault.h"
#include "sim/report/kernel_name.h"

namespace warpsim::session {
namespace {

constexpr size_t most_kernels_listed = 20;

// Each parameter's type, from the end of a demangled name.
std::vector<std::string> cpp_types(const std::string& demangled) {
  std::vector<std::string> types;
  size_t end = demangled.size() - 1;
  int depth = 0;
  for (size_t i = demangled.size(); demangled.ends_with(')') && i-- > 0;) {
    const char c = demangled[i];
    depth += (c == ')' || c == '>' ? 1 : 0) - (c == '(' || c == '<' ? 1 : 0);
    if (depth == 0 || (depth == 1 && c == ',')) {
      types.emplace(types.begin(), config::trim(demangled.substr(i + 1, end - i - 1)));
      end = i;
    }
    if (depth == 0) break;
  }
  return types;
}

ParameterType from_cpp(const std::string& text) { return {text, text.ends_with('*'), element_of_cpp(text)}; }

ParameterType from_declaration(const isa::Parameter& parameter) {
  return {parameter.declared, parameter.role != isa::Parameter::Role::value,
          parameter.element == isa::Type::none ? nullptr : &Element::named(isa::name_of(parameter.element))};
}

ParameterType from_ptx(const isa::Parameter& parameter) {
  const bool plain =
      isa::is_unsigned(parameter.type) || isa::is_signed(parameter.type) || isa::is_float(parameter.type);
  if (!plain || isa::is_pair(parameter.type) || isa::bytes_of(parameter.type) != parameter.size) {
    return {fmt::format("{} bytes", parameter.size)};
  }
  const std::string_view name = isa::name_of(parameter.type);
  return {std::string(name), false, &Element::named(name)};
}

std::string listing(const std::vector<isa::Signature>& kernels, const std::vector<size_t>& chosen) {
  std::string text;
  for (size_t i = 0; i < std::min(chosen.size(), most_kernels_listed); ++i)
    text += "\n  " + signature_text(kernels[chosen[i]]);
  if (chosen.size() > most_kernels_listed) text += fmt::format("\n  and {} more", chosen.size() - most_kernels_listed);
  return text;
}

}  // namespace

const Element* element_of_cpp(std::string_view base) {
  static const std::map<std::string_view, std::string_view> elements{
      {"bool", "u8"},        {"char", "i8"},
      {"signed char", "i8"}, {"unsigned char", "u8"},
      {"short", "i16"},      {"unsigned short", "u16"},
      {"int", "i32"},        {"unsigned int", "u32"},
      {"long", "i64"},       {"unsigned long", "u64"},
      {"long long", "i64"},  {"unsigned long long", "u64"},
      {"__half", "f16"},     {"__nv_bfloat16", "bf16"},
      {"float", "f32"},      {"double", "f64"}};
  for (const std::string_view suffix : {"*", " volatile", " const"}) {
    if (base.ends_with(suffix)) base.remove_suffix(suffix.size());
  }
  const auto found = elements.find(base);
  return found == elements.end() ? nullptr : &Element::named(found->second);
}

std::vector<ParameterType> parameter_types(const isa::Signature& signature) {
  const std::vector<std::string> written = cpp_types(exec::demangled(signature.name));
  std::vector<ParameterType> types;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const isa::Parameter& parameter = signature.parameters[i];
    types.push_back(parameter.role != isa::Parameter::Role::unknown ? from_declaration(parameter)
                    : written.size() == signature.parameters.size() ? from_cpp(written[i])
                                                                    : from_ptx(parameter));
  }
  return types;
}

std::string signature_text(const isa::Signature& signature) {
  std::vector<std::string> types;
  for (const ParameterType& type : parameter_types(signature)) types.push_back(type.text);
  return fmt::format("{}({})", report::short_name(signature.name), fmt::join(types, ", "));
}

size_t find_kernel(const std::vector<isa::Signature>& kernels, const std::string& typed) {
  if (kernels.empty()) throw std::invalid_argument("there is no kernel in it");
  std::vector<size_t> all;
  std::vector<size_t> matches;
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (kernels[i].name == typed) return i;
    all.push_back(i);
    if (typed.empty() || report::names_kernel(typed, kernels[i].name) || typed == signature_text(kernels[i]))
      matches.push_back(i);
  }
  if (matches.size() == 1) return matches.front();
  if (matches.empty())
    throw std::invalid_argument(fmt::format("no kernel is called '{}'; there are:{}", typed, listing(kernels, all)));
  if (typed.empty()) throw std::invalid_argument("there are several kernels; name one:" + listing(kernels, all));
  throw std::invalid_argument(
      fmt::format("'{}' could be any of these; give it in full:{}", typed, listing(kernels, matches)));
}

}  // namespace warpsim::session
