#include "sim/config/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "sim/config/input.h"
#include "sim/config/memory_parameters.h"
#include "sim/config/presets.h"
#include "sim/config/toml_file.h"

namespace warpsim::config {
namespace {

namespace fs = std::filesystem;

constexpr int max_base_depth = 32;

std::string_view section_of(const Parameter* parameter) { return parameter->key.substr(0, parameter->key.rfind('.')); }

const Parameter* find_parameter(std::string_view key) {
  const auto found = std::ranges::find(Parameter::all(), key, &Parameter::key);
  return found == Parameter::all().end() ? nullptr : *found;
}

std::optional<Value> fallback_of(const Parameter& parameter) {
  if (!parameter.fallback) return std::nullopt;
  if (parameter.kind == Parameter::Kind::integer) return static_cast<uint64_t>(*parameter.fallback);
  if (parameter.kind == Parameter::Kind::flag) return *parameter.fallback != 0;
  return *parameter.fallback;
}

std::string read_gpu_file(const std::string& path, const std::string& place) {
  std::error_code unreadable;
  if (fs::exists(path, unreadable)) return read_text_file(path);
  std::vector<std::string> names;
  for (const auto& preset : presets()) names.emplace_back(preset.first);
  throw std::invalid_argument(fmt::format("{}: '{}' is neither a file nor a preset ({}){}", place, path,
                                          fmt::join(names, ", "),
                                          did_you_mean(fs::path(path).filename().string(), names)));
}

// Lays presets, files and changes over one another.
class Layers {
 public:
  Layers() {
    for (const Parameter* parameter : Parameter::all()) values_.push_back(fallback_of(*parameter));
  }

  // Adds a preset, or a file found from `folder`, after its bases. Returns its name.
  std::string add(const std::string& gpu, const fs::path& folder, const std::string& place, int depth = 0) {
    if (depth > max_base_depth) throw std::invalid_argument(place + ": the files name each other as `base`");
    const auto preset = presets().find(gpu);
    const bool is_preset = preset != presets().end();
    const std::string path = is_preset ? gpu : (folder / gpu).string();
    toml::table table = parse_toml(is_preset ? std::string(preset->second) : read_gpu_file(path, place), path);

    if (const toml::node* base = table.get("base")) {
      add(text_of(*base), fs::path(path).parent_path(), place_of(*base), depth + 1);
    }
    std::string name = table.contains("name") ? text_of(*table.get("name")) : fs::path(gpu).stem().string();
    table.erase("base");
    table.erase("name");
    add_table(table, "", is_preset);
    return name;
  }

  void change(const std::string& assignment) {
    const std::string place = "--set " + assignment;
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw std::invalid_argument(place + ": expected key=value, as in l2.size=25MiB");
    std::string text = assignment.substr(equals + 1);
    std::erase_if(text, [](char c) { return c == '"' || c == '[' || c == ']'; });  // As `warpsim config` writes it.
    set(trim(assignment.substr(0, equals)), trim(text), place);
  }

  std::vector<Value> finish() {
    std::vector<Value> values;
    for (const Parameter* parameter : Parameter::all()) {
      std::optional<Value>& value = values_[parameter->id];
      if (!value) throw std::logic_error(fmt::format("configs/{}.toml lacks {}", default_preset, parameter->key));
      values.push_back(std::move(*value));
    }
    return values;
  }

 private:
  void add_table(const toml::table& table, const std::string& prefix, bool is_preset) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      const Parameter* parameter = find_parameter(key);
      if (parameter == nullptr && node.is_table()) {
        add_table(*node.as_table(), key + ".", is_preset);
      } else if (is_preset && parameter != nullptr && parameter->kind == Parameter::Kind::choice) {
        values_[parameter->id] = text_of(node);         // A preset may name a policy that this program has not linked,
      } else if (!is_preset || parameter != nullptr) {  // and may hold its keys.
        set(key, text_of(node), place_of(node));
      }
    }
  }

  void set(std::string_view key, std::string_view text, const std::string& place) {
    const Parameter* parameter = find_parameter(key);
    if (parameter == nullptr) {
      std::vector<std::string> keys{"base", "name"};
      for (const Parameter* known : Parameter::all()) keys.emplace_back(known->key);
      std::erase(keys, key);
      const std::string hint = did_you_mean(key, keys);
      throw std::invalid_argument(
          fmt::format("{}: unknown key '{}'{}", place, key, hint.empty() ? "; `warpsim config` lists them" : hint));
    }
    values_[parameter->id] = parse_value(*parameter, text);
    if (!values_[parameter->id]) {
      throw std::invalid_argument(fmt::format("{}: {} must be {}, not '{}'{}", place, key, allowed_values(*parameter),
                                              text,
                                              parameter->choices ? did_you_mean(text, parameter->choices()) : ""));
    }
  }

  std::vector<std::optional<Value>> values_;
};

// The one rule that ties two keys together.
void check_partitions(const Config& config) {
  if (config[l2::slices] % config[l2::partitions] == 0) return;
  throw std::invalid_argument(fmt::format("{}: l2.slices is {}, but must be a multiple of l2.partitions, which is {}",
                                          config.name(), config[l2::slices], config[l2::partitions]));
}

}  // namespace

Config Config::load(const std::string& gpu, const std::vector<std::string>& changes) {
  Layers layers;
  if (gpu != default_preset) layers.add(std::string(default_preset), {}, "--gpu");
  Config config;
  config.name_ = layers.add(gpu, {}, "--gpu");
  for (const std::string& change : changes) layers.change(change);
  config.changes_ = changes;
  config.values_ = layers.finish();
  check_partitions(config);
  return config;
}

uint64_t Config::operator[](const Integer& parameter) const { return std::get<uint64_t>(value(parameter)); }
double Config::operator[](const Real& parameter) const { return std::get<double>(value(parameter)); }
bool Config::operator[](const Flag& parameter) const { return std::get<bool>(value(parameter)); }
const std::string& Config::operator[](const Choice& parameter) const { return std::get<std::string>(value(parameter)); }
const std::vector<uint64_t>& Config::operator[](const List& parameter) const {
  return std::get<std::vector<uint64_t>>(value(parameter));
}

const std::string& Config::name() const { return name_; }

std::string Config::to_toml() const {
  std::ostringstream out;
  out << "name = " << toml::toml_formatter(toml::value(name_), toml::format_flags::allow_unicode_strings) << '\n';
  std::string_view section;
  for (const Parameter* parameter : parameters_by_section()) {
    if (section != section_of(parameter)) {
      section = section_of(parameter);
      out << "\n[" << section << "]\n";
    }
    out << fmt::format("# {} ({})\n{} = {}\n", parameter->meaning, allowed_values(*parameter),
                       parameter->key.substr(section.size() + 1), config::to_toml(*parameter, value(*parameter)));
  }
  return out.str();
}

std::vector<const Parameter*> parameters_by_section() {
  std::vector<const Parameter*> parameters = Parameter::all();
  std::ranges::stable_sort(parameters, {}, section_of);
  return parameters;
}

}  // namespace warpsim::config
