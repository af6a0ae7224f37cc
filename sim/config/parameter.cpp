#include "sim/config/parameter.h"

#include <utility>

namespace warpsim::config {
namespace {

std::vector<const Parameter*>& registry() {
  static std::vector<const Parameter*> declared;
  return declared;
}

}  // namespace

const std::vector<const Parameter*>& Parameter::all() { return registry(); }

Parameter::Parameter(Kind parameter_kind, std::string_view parameter_key, std::string_view parameter_meaning, Unit in,
                     Range within, std::optional<double> otherwise)
    : id(registry().size()),
      kind(parameter_kind),
      key(parameter_key),
      meaning(parameter_meaning),
      unit(in),
      range(within),
      fallback(otherwise) {
  registry().push_back(this);
}

Integer::Integer(std::string_view name, Unit in, Range within, std::string_view text, std::optional<double> otherwise)
    : Parameter(Kind::integer, name, text, in, within, otherwise) {}

Real::Real(std::string_view name, Unit in, Range within, std::string_view text, std::optional<double> otherwise)
    : Parameter(Kind::real, name, text, in, within, otherwise) {}

Flag::Flag(std::string_view name, std::string_view text, std::optional<bool> otherwise)
    : Parameter(Kind::flag, name, text, Unit::count, {}, otherwise) {}

Choice::Choice(std::string_view name, std::function<std::vector<std::string>()> among, std::string_view text)
    : Parameter(Kind::choice, name, text) {
  choices = std::move(among);
}

List::List(std::string_view name, Unit in, Range within, std::string_view text)
    : Parameter(Kind::list, name, text, in, within) {}

}  // namespace warpsim::config
