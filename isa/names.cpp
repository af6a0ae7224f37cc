// Names are taken from the enumerators themselves, so that each is spelt once.
#include "isa/names.h"

#include <algorithm>
#include <utility>

#include "isa/program.h"

namespace warpsim::isa {
namespace {

// GCC and Clang both end this function's pretty name with "value = Scope::name]", or with a cast if there is no name.
template <auto value>
constexpr const char* signature() {
  return __PRETTY_FUNCTION__;
}

// Empty for a value that has no enumerator.
constexpr std::string_view spelling(std::string_view signature) {
  std::string_view name = signature.substr(signature.find_last_of(":)") + 1);
  name.remove_suffix(name.ends_with("_]") ? 2 : 1);
  if (name.front() <= '9') return {};
  // An enumerator cannot start with a digit.
  if (name == "d1") return "1d";
  if (name == "d2") return "2d";
  return name == "d3" ? "3d" : name;
}

template <class Enum>
constexpr auto names = []<size_t... value>(std::index_sequence<value...>) {
  return std::array{spelling(signature<static_cast<Enum>(value)>())...};
}(std::make_index_sequence<256>());

}  // namespace

template <class Enum>
std::string_view name_of(Enum value) {
  return names<Enum>[static_cast<size_t>(value)];
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto found = std::ranges::find(names<Enum>, name);
  if (name.empty() || found == names<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - names<Enum>.begin());
}

template std::string_view name_of(Opcode);
template std::string_view name_of(Type);
template std::string_view name_of(Modifier);
template std::string_view name_of(Special);
template std::string_view name_of(Pipe);
template std::string_view name_of(Route);
template std::string_view name_of(Parameter::Role);
template std::optional<Opcode> from_name(std::string_view);
template std::optional<Type> from_name(std::string_view);
template std::optional<Modifier> from_name(std::string_view);
template std::optional<Special> from_name(std::string_view);
template std::optional<Pipe> from_name(std::string_view);
template std::optional<Route> from_name(std::string_view);
template std::optional<Parameter::Role> from_name(std::string_view);

std::vector<Modifier> members_of(const Modifiers& modifiers) {
  std::vector<Modifier> members;
  for (size_t i = 0; i < names<Modifier>.size(); ++i) {
    if (modifiers.has(static_cast<Modifier>(i))) members.push_back(static_cast<Modifier>(i));
  }
  return members;
}

std::string mnemonic_of(const Instruction& instruction) {
  std::string text(name_of(instruction.opcode));
  for (const Modifier modifier : members_of(instruction.modifiers)) (text += '.') += name_of(modifier);
  for (const Type type : instruction.types) {
    if (type != Type::none) (text += '.') += name_of(type);
  }
  return text;
}

}  // namespace warpsim::isa
