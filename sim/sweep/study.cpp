#include "sim/sweep/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/config/presets.h"
#include "sim/config/toml_fields.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;
using config::Fields;
using config::place_of;
using config::refuse;
using config::text_of;

constexpr int most_nested_suites = 16;

toml::table parse_file(const std::string& path) { return config::parse_toml(config::read_text_file(path), path); }

Words texts_of(const Fields& fields, std::string_view key) {
  Words texts;
  for (const toml::node* node : fields.list(key)) texts.push_back(text_of(*node));
  return texts;
}

// A list of words, or a string of them with spaces between.
Words words_of(const Fields& fields, std::string_view key) {
  const toml::node* node = fields.find(key);
  if (node == nullptr || !node->is_string()) return texts_of(fields, key);
  const std::string text = text_of(*node);
  if (text.find_first_of("\"'<>|;&$") != std::string::npos) {
    refuse(*node, fmt::format(R"(no shell reads `{}`: give its words as a list, as in ["./program", "two words"], )"
                              "and standard input as `input`",
                              key));
  }
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

// TOML reads `l2.size = 1` as a table within a table.
using Leaves = std::vector<std::pair<std::string, const toml::node*>>;
Leaves leaves_of(const toml::node& node, const std::string& prefix = "") {
  if (!node.is_table()) refuse(node, "expected a table of KEY = VALUE");
  Leaves leaves;
  for (const auto& [name, value] : *node.as_table()) {
    const std::string key = prefix + std::string(name.str());
    const Leaves more = value.is_table() ? leaves_of(value, key + ".") : Leaves{{key, &value}};
    leaves.insert(leaves.end(), more.begin(), more.end());
  }
  std::ranges::stable_sort(leaves, {}, [](const auto& leaf) { return leaf.second->source().begin; });
  return leaves;
}

class Reader {
 public:
  Reader(const std::string& path, int depth) : path_(path), folder_(fs::path(path).parent_path()), depth_(depth) {}

  Study read() {
    const toml::table table = parse_file(path_);
    const Fields top(table, {"title", "description", "suite", "only", "options", "baseline", "plots", "set", "vary",
                             "configurations", "workloads"});
    if (const toml::node* suite = top.find("suite")) add_suite(*suite);
    study_.files.push_back(path_);
    study_.title = top.text("title");
    study_.description = top.text("description");
    add_workloads(top);
    if (const toml::node* set = top.find("set")) add_settings(*set, study_.settings);
    for (const auto& [name, node] : top.entries("configurations"))
      add_settings(*node, study_.configurations.emplace_back(Configuration{name}).settings);
    if (const toml::node* vary = top.find("vary")) add_axes(*vary);
    if (const toml::node* baseline = top.find("baseline")) add_baseline(*baseline);
    for (const toml::node* node : top.list("plots")) study_.plots.push_back({place_of(*node), "", text_of(*node)});
    return std::move(study_);
  }

 private:
  void add_suite(const toml::node& node) {
    if (depth_ == most_nested_suites) refuse(node, "the files name each other as `suite`");
    const std::string path = folder_ / text_of(node);
    if (!fs::exists(path)) refuse(node, fmt::format("there is no file {}", path));
    Study suite = Reader(path, depth_ + 1).read();
    study_ = {.workloads = std::move(suite.workloads), .settings = suite.settings, .files = suite.files};
  }

  void add_workloads(const Fields& top) {
    for (const auto& [name, node] : top.entries("workloads")) {
      if (std::ranges::count(study_.workloads, name, &Workload::name) != 0)
        refuse(*node, fmt::format("the suite already has a workload named {}", name));
      study_.workloads.push_back(workload(name, *node));
    }
    if (const toml::node* only = top.find("only"))
      config::at_place(place_of(*only), [&] { study_.keep_only(words_of(top, "only")); });
    if (study_.workloads.empty())
      throw std::invalid_argument(path_ + ": there is no [workloads.NAME], and no `suite` to take them from");
    const Words options = words_of(top, "options");
    for (Workload& each : study_.workloads) each.words.insert(each.words.begin(), options.begin(), options.end());
  }

  [[nodiscard]] Workload workload(const std::string& name, const toml::node& node) const {
    const Fields fields(node, {"command", "run", "options", "folder", "input", "reads", "environment"});
    Words words = words_of(fields, "options");
    const Words command = words_of(fields, "command");
    const Words run = words_of(fields, "run");
    if (command.empty() == run.empty())
      refuse(node, "give either `command`, a program and its arguments, or `run`, what would follow `warpsim run`");
    if (run.empty()) words.emplace_back("--");
    for (const Words* part : {&command, &run}) words.insert(words.end(), part->begin(), part->end());

    const fs::path folder = fs::current_path() / folder_ / fields.text("folder");
    if (!fs::is_directory(folder)) refuse(node, fmt::format("there is no folder {}", fields.text("folder")));
    Workload workload{place_of(node),           name, words, {}, fs::canonical(folder), fields.text("input"),
                      texts_of(fields, "reads")};
    for (const auto& [variable, value] : fields.entries("environment"))
      workload.environment[variable] = text_of(*value);
    return workload;
  }

  // A GPU file is found from the study's folder.
  [[nodiscard]] std::string located(const std::string& key, const std::string& value) const {
    return kind_of(key) != KeyKind::gpu || config::presets().contains(value) ? value : (folder_ / value).string();
  }

  void add_settings(const toml::node& table, std::vector<Setting>& settings) const {
    for (const auto& [key, node] : leaves_of(table))
      settings.push_back({place_of(*node), key, located(key, text_of(*node))});
  }

  void add_axes(const toml::node& table) {
    for (const auto& [key, node] : leaves_of(table)) {
      Words items;
      if (const toml::array* list = node->as_array()) {
        for (const toml::node& item : *list) items.push_back(text_of(item));
      }
      Axis axis =
          node->is_array() ? Axis::of(key, items, place_of(*node)) : Axis::of({place_of(*node), key, text_of(*node)});
      for (std::string& value : axis.values) value = located(key, value);
      study_.add_axis(std::move(axis));
    }
  }

  void add_baseline(const toml::node& node) {
    if (node.is_table()) return add_settings(node, study_.baseline);
    study_.baseline.push_back({place_of(node), std::string(configuration_key), text_of(node)});
  }

  const std::string& path_;
  fs::path folder_;
  int depth_;
  Study study_;
};

}  // namespace

bool Workload::mentions(const std::string& text) const {
  const auto has_it = [&](const std::string& word) { return word.find(text) != std::string::npos; };
  return std::ranges::any_of(words, has_it) || std::ranges::any_of(overrides, has_it) ||
         std::ranges::any_of(reads, has_it) || has_it(input) ||
         std::ranges::any_of(environment, [&](const auto& entry) { return has_it(entry.second); });
}

void Study::fix(const Setting& setting) {
  std::erase_if(axes, [&](const Axis& axis) { return axis.key == setting.key; });
  std::erase_if(baseline, [&](const Setting& other) { return other.key == setting.key; });
  settings.push_back(setting);
}

void Study::keep_only(const Words& names) {
  Words known;
  for (const Workload& workload : workloads) known.push_back(workload.name);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw std::invalid_argument(fmt::format("there is no workload '{}'{}", name, config::did_you_mean(name, known)));
  }
  std::erase_if(workloads, [&](const Workload& workload) { return std::ranges::count(names, workload.name) == 0; });
}

void Study::add_axis(Axis axis) {
  std::erase_if(baseline, [&](const Setting& setting) {
    return setting.key == axis.key && std::ranges::count(axis.values, setting.value) == 0;
  });
  const auto same = std::ranges::find(axes, axis.key, &Axis::key);
  (same == axes.end() ? axes.emplace_back() : *same) = std::move(axis);
}

bool is_study_file(const std::string& path) {
  if (!config::lower_case(path).ends_with(".toml")) return false;
  const toml::table table = parse_file(path);
  return !table.contains("source") && !table.contains("launch");
}

Study read_study_file(const std::string& path) { return Reader(path, 0).read(); }

}  // namespace warpsim::sweep
