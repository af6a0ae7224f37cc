#include "sim/config/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>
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
  const std::string lowered = lower_case(key);
  const auto found = std::ranges::find_if(
      Parameter::all(), [&](const Parameter* parameter) { return parameter->key == key || parameter->key == lowered; });
  return found == Parameter::all().end() ? nullptr : *found;
}

[[noreturn]] void refuse_key(std::string_view key, const std::string& place, bool in_file) {
  std::vector<std::string> keys;
  if (in_file) keys = {"base", "name"};
  for (const Parameter* known : Parameter::all()) keys.emplace_back(known->key);

  std::string hint = did_you_mean(key, keys);
  // In TOML, all that follows a [section] belongs to it.
  const auto misplaced =
      std::ranges::find_if(keys, [&](const std::string& known) { return key.ends_with("." + known); });
  if (in_file && misplaced != keys.end()) hint = fmt::format("; put '{}' above the first [section]", *misplaced);
  throw std::invalid_argument(
      fmt::format("{}: unknown key '{}'{}", place, key, hint.empty() ? "; `warpsim config` lists them" : hint));
}

// A change may be pasted from `warpsim config` or from a page, with its brackets and any kind of quotes.
std::string without_quotes(std::string text) {
  for (const std::string_view mark : {"[", "]", "\"", "'", "“", "”", "‘", "’"}) {
    for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) text.erase(at, mark.size());
  }
  return text;
}

std::string hint_for(const Parameter& parameter, std::string_view bad_value) {
  if (bad_value.find('=') != std::string_view::npos) return "; each change needs a --set of its own";
  if (parameter.choices) return did_you_mean(bad_value, parameter.choices());
  const bool has_comma = parameter.kind != Parameter::Kind::list && bad_value.find(',') != std::string_view::npos;
  return has_comma ? "; write one number, with no commas" : "";
}

std::optional<Value> fallback_of(const Parameter& parameter) {
  if (!parameter.fallback) return std::nullopt;
  if (parameter.kind == Parameter::Kind::integer) return static_cast<uint64_t>(*parameter.fallback);
  if (parameter.kind == Parameter::Kind::flag) return *parameter.fallback != 0;
  return *parameter.fallback;
}

[[noreturn]] void refuse_gpu(const std::string& path, const std::string& place) {
  std::vector<std::string> names;
  for (const auto& preset : presets()) names.emplace_back(preset.first);
  throw std::invalid_argument(fmt::format("{}: '{}' is neither a file nor a preset ({}){}", place, path,
                                          fmt::join(names, ", "),
                                          did_you_mean(fs::path(path).filename().string(), names)));
}

// The text of a preset or of a file.
struct Source {
  std::string path;
  std::string text;
  bool is_preset = false;
};

// A preset's exact name comes first, then a file found from `folder`, then a preset's name in any case.
Source find_gpu(const std::string& gpu, const fs::path& folder, const std::string& place) {
  const std::string path = (folder / gpu).string();
  std::error_code unreadable;
  if (!presets().contains(gpu) && fs::exists(path, unreadable)) return {path, read_text_file(path)};
  const auto preset = presets().find(presets().contains(gpu) ? gpu : lower_case(trim(gpu)));
  if (preset == presets().end()) refuse_gpu(path, place);
  return {std::string(preset->first), std::string(preset->second), true};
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
    const Source source = find_gpu(gpu, folder, place);
    toml::table table = parse_toml(source.text, source.path);

    if (const toml::node* base = table.get("base")) {
      add(text_of(*base), fs::path(source.path).parent_path(), place_of(*base), depth + 1);
    }
    std::string name = table.contains("name") ? text_of(*table.get("name")) : fs::path(source.path).stem().string();
    table.erase("base");
    table.erase("name");
    set_by_source_.clear();
    add_table(table, "", source.is_preset);
    return name;
  }

  void change(const std::string& assignment) {
    const std::string place = "--set " + assignment;
    const std::string text = without_quotes(assignment);
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw std::invalid_argument(place + ": expected key=value, as in l2.size=25MiB");
    const std::string_view key = trim(std::string_view(text).substr(0, equals));
    const Parameter* parameter = find_parameter(key);
    if (parameter == nullptr) refuse_key(key, place, false);
    set(*parameter, text.substr(equals + 1), place);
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
  // A preset may name a policy that this program has not linked, and may hold its keys.
  void add_table(const toml::table& table, const std::string& prefix, bool is_preset) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      const Parameter* parameter = find_parameter(key);
      if (parameter == nullptr && node.is_table()) {
        add_table(*node.as_table(), key + ".", is_preset);
      } else if (parameter == nullptr) {
        if (!is_preset) refuse_key(key, place_of(node), true);
      } else if (!set_by_source_.insert(parameter).second) {
        throw std::invalid_argument(fmt::format("{}: {} is set twice", place_of(node), parameter->key));
      } else if (is_preset && parameter->kind == Parameter::Kind::choice) {
        values_[parameter->id] = text_of(node);
      } else {
        set(*parameter, text_of(node), place_of(node));
      }
    }
  }

  void set(const Parameter& parameter, std::string_view text, const std::string& place) {
    text = trim(text);
    values_[parameter.id] = parse_value(parameter, text);
    if (values_[parameter.id]) return;
    throw std::invalid_argument(fmt::format("{}: {} must be {}, not '{}'{}", place, parameter.key,
                                            allowed_values(parameter), text, hint_for(parameter, text)));
  }

  std::vector<std::optional<Value>> values_;
  std::set<const Parameter*> set_by_source_;  // By the file at hand, which TOML lets spell one key in two ways.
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
