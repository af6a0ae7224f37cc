#include "sim/cli/launch/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/config/toml_fields.h"
#include "sim/session/element.h"

namespace warpsim::cli {
namespace {

using config::Fields;
using AddressMode = exec::Sampler::AddressMode;

// In AddressMode's order.
Fields::Names address_modes() { return {"wrap", "clamp", "mirror", "border"}; }

AddressMode address_mode(const std::string& name) {
  return static_cast<AddressMode>(Fields::index_among(address_modes(), name));
}

// Reads a list by axis or channel. Its last value serves for the rest.
template <class Values, class Parser>
Values spread(const Fields& fields, std::string_view key, Values values, const Parser& parse) {
  return fields.get(key, values, [&](const std::string& text) {
    const Fields::Names items = config::split(text, ',');
    if (items.size() > values.size())
      throw std::invalid_argument(fmt::format("expected at most {} values", values.size()));
    for (size_t i = 0; i < values.size(); ++i) values[i] = parse(items[std::min(i, items.size() - 1)]);
    return values;
  });
}

}  // namespace

exec::Sampler parse_sampler(const std::string& text) {
  exec::Sampler sampler;
  for (const std::string& word : config::split(config::lower_case(text), ',')) {
    if (std::ranges::count(address_modes(), word) != 0) {
      sampler.address_modes.fill(address_mode(word));
    } else if (word == "point" || word == "linear") {
      sampler.linear_filter = word == "linear";
    } else {
      throw std::invalid_argument(
          fmt::format("expected point or linear, and clamp, wrap, mirror or border, not '{}'", word));
    }
  }
  return sampler;
}

exec::Sampler read_sampler(const Fields& fields) {
  exec::Sampler sampler{.linear_filter = fields.choice("filter", {"point", "linear"}) == 1,
                        .normalized_coordinates = fields.flag("normalized_coordinates"),
                        .normalized_values = fields.flag("normalized_values")};
  sampler.border = spread(fields, "border", sampler.border, [](const std::string& text) {
    return static_cast<float>(session::Element::named("f32").parse(text));
  });
  sampler.address_modes = spread(fields, "address", sampler.address_modes, [&](const std::string& text) {
    if ((text == "wrap" || text == "mirror") && !sampler.normalized_coordinates)
      throw std::invalid_argument(text + " needs normalized_coordinates = true, as on a GPU");
    return address_mode(text);
  });
  return sampler;
}

}  // namespace warpsim::cli
