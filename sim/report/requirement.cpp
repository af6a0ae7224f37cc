#include "sim/report/requirement.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/gpu/occupancy.h"
#include "sim/report/document.h"
#include "sim/report/kernel_name.h"

namespace warpsim::report {
namespace {

struct Field {
  std::string pointer;
  bool per_launch = true;
  bool numeric = true;
};

// By dotted name, as found in the report of an empty launch.
std::map<std::string, Field> known_fields(const config::Config& config, bool timed) {
  stats::LaunchRecord record;
  record.occupancy = gpu::occupancy(config, {.threads = 1, .registers_per_thread = 1, .shared_bytes = 1});
  if (timed) record.timing = {.cycles = 1, .diagnosis = {.limit = {.kind = "launch"}}};
  Report sample(config);
  sample.add({record});

  std::map<std::string, Field> fields;
  for (const bool per_launch : {false, true}) {
    const Json leaves = (per_launch ? to_json(record) : sample.document().head).flatten();
    for (const auto& leaf : leaves.items()) {
      std::string name = leaf.key().substr(1);
      std::ranges::replace(name, '/', '.');
      if (!leaf.value().is_null()) fields[name] = {leaf.key(), per_launch, leaf.value().is_number()};
    }
  }
  return fields;
}

// A launch's field may leave out its group, as in "l1_hit_pct", where no other has that name.
Field find_field(const std::string& name, const config::Config& config, bool timed, const std::string& place) {
  const std::map<std::string, Field> fields = known_fields(config, timed);
  if (fields.contains(name)) return fields.at(name);

  std::vector<std::string> names;
  std::vector<Field> matches;
  for (const auto& [known, field] : fields) {
    names.push_back(known);
    if (field.per_launch && known.ends_with("." + name)) matches.push_back(field);
  }
  if (matches.size() == 1) return matches.front();
  throw std::invalid_argument(fmt::format("{}: a {}report has no field '{}'{}", place, timed ? "" : "--functional ",
                                          name, config::did_you_mean(name, names)));
}

bool holds(const Json& actual, const std::string& comparison, const std::string& wanted) {
  if (!actual.is_number())
    return ((actual.is_string() ? actual.get<std::string>() : dump(actual)) == wanted) != (comparison == "!=");
  const double left = actual;
  const double right = config::parse_number(wanted).value_or(0);
  if (left == right) return comparison.ends_with('=') && comparison != "!=";
  return comparison == "!=" || comparison.starts_with(left < right ? '<' : '>');
}

}  // namespace

double number_of(const Report& report, const config::Config& config, const std::string& name) {
  const Launch& launch = report.document().launches.at(0);
  const Field field = find_field(name, config, launch.cycles != 0, name);
  if (!field.numeric) throw std::invalid_argument(name + " is not a number");
  return (field.per_launch ? launch.fields() : report.document().head).value(Json::json_pointer(field.pointer), 0.0);
}

Requirement::Requirement(const std::string& text, const config::Config& config, bool timed)
    : text_(fmt::format("--require '{}'", text)) {
  // The comparison is sought from the right, because a template kernel's name has angle brackets too.
  constexpr std::string_view signs = "<>=!";
  const size_t value_start = text.find_last_of(signs) + 1;
  const size_t comparison_start = text.substr(0, value_start).find_last_not_of(signs) + 1;
  const size_t field_start = text.substr(0, comparison_start).rfind(':') + 1;
  comparison_ = text.substr(comparison_start, value_start - comparison_start);
  value_ = config::trim(text.substr(value_start));
  if (field_start > 0) kernel_ = config::trim(text.substr(0, field_start - 1));

  constexpr std::array comparisons{"<", "<=", ">", ">=", "=", "==", "!="};
  if (comparison_start == 0 || value_.empty() || std::ranges::count(comparisons, comparison_) == 0) {
    throw std::invalid_argument(text_ +
                                ": expected [KERNEL:]FIELD, one of < <= == != >= >, and a value, all in quotes");
  }
  const std::string name(config::trim(text.substr(field_start, comparison_start - field_start)));
  const Field field = find_field(name, config, timed, text_);
  field_ = field.pointer;
  per_launch_ = field.per_launch;
  if (!per_launch_ && !kernel_.empty())
    throw std::invalid_argument(fmt::format("{}: {} is not a kernel's", text_, name));
  if (field.numeric && !config::parse_number(value_)) {
    throw std::invalid_argument(fmt::format("{}: '{}' is not a number", text_, value_));
  }
  if (!field.numeric && comparison_.find_first_of("<>") != std::string::npos) {
    throw std::invalid_argument(fmt::format("{}: {} is not a number, so it takes only == and !=", text_, name));
  }
}

void Requirement::test(Report& report) const {
  const Json::json_pointer pointer(field_);
  if (!per_launch_) {
    const Json actual = report.document().head.value(pointer, Json(0));
    if (!holds(actual, comparison_, value_)) report.fail_check(fmt::format("{}: it is {}", text_, dump(actual)));
    return;
  }

  size_t tested = 0;
  size_t failed = 0;
  std::string first;
  const std::vector<Launch>& launches = report.document().launches;
  for (size_t i = 0; i < launches.size(); ++i) {
    if (!kernel_.empty() && !names_kernel(kernel_, launches[i].kernel)) continue;
    const Json fields = launches[i].fields();
    if (!fields.contains(pointer)) continue;  // It was not timed.
    ++tested;
    const Json& actual = fields.at(pointer);
    if (!holds(actual, comparison_, value_) && failed++ == 0) {
      first = fmt::format("it is {} in launch {}, {}", dump(actual), i, short_name(launches[i].kernel));
    }
  }
  if (tested == 0) report.fail_check(text_ + ": there was no such launch");
  if (failed > 1) first += fmt::format("; {} of {} launches fail", failed, tested);
  if (failed > 0) report.fail_check(fmt::format("{}: {}", text_, first));
}

}  // namespace warpsim::report
