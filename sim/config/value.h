// A parameter's value, and how it is written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/config/parameter.h"

namespace warpsim::config {

// In the order of Parameter::Kind.
using Value = std::variant<uint64_t, double, bool, std::string, std::vector<uint64_t>>;

// Nothing if `text` is not one of the values that the parameter allows. A list's items are separated by commas.
std::optional<Value> parse_value(const Parameter& parameter, std::string_view text);
std::string to_toml(const Parameter& parameter, const Value& value);
// Such as "an integer from 1 to 500 cycles" or "one of gto, lrr".
std::string allowed_values(const Parameter& parameter);

}  // namespace warpsim::config
