#include "sim/cli/launch/launch_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "sim/cli/launch/sampler.h"
#include "sim/cli/launch/shape.h"
#include "sim/config/input.h"
#include "sim/config/toml_fields.h"

namespace warpsim::cli {
namespace {

using config::Fields;
using config::place_of;
using config::refuse;
using config::text_of;
using Names = std::vector<std::string>;

constexpr uint64_t most_repeats = 1'000'000;

// Nested lists give the shape.
void collect_values(const toml::node& node, size_t axis, std::vector<uint64_t>& shape, Names& values) {
  const toml::array* list = node.as_array();
  if (list != nullptr && axis == shape.size() && values.empty()) shape.push_back(list->size());
  const bool regular =
      list == nullptr ? axis == shape.size() : axis < shape.size() && list->size() == shape[axis] && !list->empty();
  if (!regular) refuse(node, "the rows of `values` must be of one length, and not empty");
  if (list == nullptr) {
    values.push_back(text_of(node));
    return;
  }
  for (const toml::node& item : *list) collect_values(item, axis + 1, shape, values);
}

bool lists_values(const Fields& fields) { return fields.find("type") != nullptr || fields.find("values") != nullptr; }

class Reader {
 public:
  explicit Reader(const std::string& path) : folder_(std::filesystem::path(path).parent_path()) {}

  Plan read(const toml::table& table) {
    const Fields top(table, {"source", "include", "define", "spec", "max_registers", "print", "buffers", "symbols",
                             "textures", "launch", "expect"});
    read_source(top);
    for (const auto& [name, node] : top.entries("buffers"))
      plan_.buffers.push_back({place_of(*node), name, input(*node, data_fields(*node))});
    for (const auto& [name, node] : top.entries("symbols"))
      plan_.symbols.push_back({place_of(*node), name, input(*node, data_fields(*node))});
    for (const auto& [name, node] : top.entries("textures")) plan_.textures.push_back(texture(name, *node));
    for (const toml::node* node : top.list("launch")) plan_.add(launch(*node));
    if (plan_.launches.empty()) refuse(table, "there is no [[launch]]");
    for (const auto& [name, node] : top.entries("expect")) plan_.expectations.push_back(expectation(name, *node));
    for (const toml::node* node : top.list("print"))
      plan_.printings.push_back(Printing::parse(text_of(*node), place_of(*node)));
    return std::move(plan_);
  }

 private:
  void read_source(const Fields& top) {
    plan_.source.path = folder_ / text_of(top.required("source"));
    for (const toml::node* node : top.list("include")) plan_.source.include_folders.push_back(folder_ / text_of(*node));
    for (const toml::node* node : top.list("define")) plan_.source.definitions.push_back(text_of(*node));
    for (const auto& [name, node] : top.entries("spec"))
      plan_.source.specialisations.push_back(name + "=" + text_of(*node));
    plan_.source.max_registers =
        static_cast<uint32_t>(top.integer("max_registers", Source::least_registers, Source::most_registers, 0));
  }

  // Data is a string, or a table that has `data`, or `type` and `values`.
  static std::optional<Fields> data_fields(const toml::node& node, Names other_keys = {}) {
    if (node.is_string()) return std::nullopt;
    if (!node.is_table())
      refuse(node, R"(expected a string such as "f32x64=iota", or { type = "f32", values = [...] })");
    other_keys.insert(other_keys.begin(), {"data", "type", "values"});
    return Fields(node, other_keys);
  }

  Data data(const toml::node& node, const std::optional<Fields>& fields) {
    if (fields && (fields->find("data") != nullptr) == lists_values(*fields))
      refuse(node, "give either `data`, or `type` and `values`");
    const toml::node* text = fields ? fields->find("data") : &node;
    if (text != nullptr)
      return config::at_place(place_of(*text), [&] { return parse_data(text_of(*text), folder_, ++seed_); });

    Layout layout;
    Names values;
    const toml::node& type = fields->required("type");
    layout.element = config::at_place(place_of(type), [&] { return &Element::named(text_of(type)); });
    collect_values(fields->required("values"), 0, layout.shape, values);
    return config::at_place(place_of(fields->required("values")), [&] { return data_from(layout, values); });
  }

  Data input(const toml::node& node, const std::optional<Fields>& fields) {
    Data result = data(node, fields);
    plan_.note_input(result);
    return result;
  }

  TexturePlan texture(const std::string& name, const toml::node& node) {
    const std::optional<Fields> fields = data_fields(node, {"buffer", "channels", "layered", "filter", "address",
                                                            "border", "normalized_coordinates", "normalized_values"});
    TexturePlan result{place_of(node), name};
    if (fields) {
      result.buffer = fields->text("buffer");
      result.channels = static_cast<uint8_t>(1U << fields->choice("channels", {"1", "2", "4"}));
      result.layered = fields->flag("layered");
      result.sampler = read_sampler(*fields);
    }
    if (!fields || result.buffer.empty()) {
      result.data = input(node, fields);
    } else if (result.layered || fields->find("data") != nullptr || lists_values(*fields)) {
      refuse(node, "a texture that views a `buffer` has no data or layers of its own");
    }
    return result;
  }

  Argument argument(const toml::node& node) {
    if (const toml::array* members = node.as_array()) {
      Argument structure{.kind = Argument::Kind::structure, .place = place_of(node)};
      for (const toml::node& member : *members) structure.members.push_back(argument(member));
      return structure;
    }
    if (node.is_table()) refuse(node, "a struct argument is a list of its members, in order");
    Argument result = Argument::parse(text_of(node), place_of(node), folder_, ++seed_);
    if (node.is_number()) result.kind = Argument::Kind::number;  // As text, inf and nan would be names.
    plan_.note_input(result.data);
    return result;
  }

  LaunchPlan launch(const toml::node& node) {
    const Fields fields(
        node, {"kernel", "grid", "block", "global", "local", "shared", "stream", "repeat", "cooperative", "args"});
    LaunchPlan result{.place = place_of(node),
                      .kernel = fields.text("kernel"),
                      .shared_bytes = fields.get("shared", 0U, parse_shared_bytes),
                      .stream = static_cast<uint32_t>(fields.integer("stream", 0, UINT32_MAX, 0)),
                      .repeat = fields.integer("repeat", 1, most_repeats, 1),
                      .cooperative = fields.flag("cooperative")};
    read_shape(result, [&](const std::string& key) {
      const toml::node* sides = fields.find(key);
      return sides == nullptr ? std::nullopt
                              : std::optional<Said>({fmt::format("{}: {}", place_of(*sides), key), text_of(*sides)});
    });
    for (const toml::node* item : fields.list("args")) result.arguments.push_back(argument(*item));
    return result;
  }

  Expectation expectation(const std::string& name, const toml::node& node) {
    const std::optional<Fields> fields = data_fields(node, {"rtol", "atol"});
    Expectation result{place_of(node), name, data(node, fields)};
    if (fields)
      result.tolerance = {fields->get("rtol", 0.0, parse_tolerance), fields->get("atol", 0.0, parse_tolerance)};
    return result;
  }

  std::filesystem::path folder_;
  Plan plan_;
  uint64_t seed_ = 0;  // Counts the data read so far, so that each gets other random numbers.
};

}  // namespace

bool is_launch_file(const std::string& path) { return extension_of(path) == ".toml"; }

Source source_of(const Arguments& arguments) {
  const std::string& path = arguments.file();
  Source source = is_launch_file(path) ? read_launch_file(path).source : Source{.path = path};
  source.add_options(arguments);
  if (const std::optional<std::string> kernel = arguments.text("--kernel")) source.kernels = {*kernel};
  return source;
}

Plan read_launch_file(const std::string& path) {
  return Reader(path).read(config::parse_toml(config::read_text_file(path), path));
}

}  // namespace warpsim::cli
