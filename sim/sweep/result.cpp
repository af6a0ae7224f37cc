#include "sim/sweep/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ostream>

#include "sim/config/input.h"
#include "sim/report/document.h"
#include "sim/report/kernel_name.h"
#include "sim/report/output_file.h"
#include "sim/report/report.h"
#include "sim/sweep/csv.h"
#include "sim/sweep/inputs.h"

namespace warpsim::sweep {
namespace {

using report::Json;

constexpr int format = 1;
constexpr const char* result_file = "/result.json";
constexpr const char* rows_file = "/rows.csv";

struct Field {
  std::string column;
  Json::json_pointer pointer;  // Into a launch of the report.
  bool adds_up = false;
};

std::vector<Field> list_fields() {
  std::vector<Field> fields;
  const auto add = [&](const std::string& column, std::string path, bool adds_up) {
    std::ranges::replace(path, '.', '/');
    fields.push_back({column, Json::json_pointer("/" + path), adds_up});
  };
  for (const char* name :
       {"cycles", "nanoseconds", "launch_cycles", "warp_instructions", "thread_instructions", "warp_cycles"})
    add(name, name, true);
  for (const char* name : {"ipc", "start_cycle", "code", "stream"}) add(name, name, false);
  for (const char* shape : {"grid", "block"}) {
    for (int i = 0; i < 3; ++i) add(fmt::format("{}_{}", shape, "xyz"[i]), fmt::format("{}.{}", shape, i), false);
  }
  for (const char* name : {"registers_per_thread", "stack_bytes", "spill_bytes", "shared_bytes_per_block",
                           "shared_carveout_bytes", "occupancy.theoretical_pct", "occupancy.achieved_pct",
                           "occupancy.limiter", "occupancy.blocks_per_sm", "occupancy.warps_per_sm"}) {
    add(name, name, false);
  }
  for (const auto& stall : stats::stall_names)
    add(fmt::format("stalls.{}", stall.name), fmt::format("stalls.{}", stall.name), true);
  // A policy's counter may have a dot in its name.
  const Json::json_pointer counters("/counters");
  for (const stats::Counter* counter : stats::Counter::all())
    fields.push_back({std::string(counter->name), counters / std::string(counter->name), true});
  for (const stats::Metric* metric : stats::Metric::all())
    fields.push_back({std::string(metric->name), counters / std::string(metric->name), false});
  return fields;
}

const std::vector<Field>& fields() {
  static const std::vector<Field> all = list_fields();
  return all;
}

size_t index_of_total(std::string_view column) {
  return std::ranges::find(total_columns(), column) - total_columns().begin();
}

// Returns the launch's row.
std::string add_launch(const Json& launch, size_t number, Result& result) {
  const std::string kernel = launch.at("kernel");
  Words cells{fmt::to_string(number), kernel, report::short_name(kernel)};
  auto total = result.totals.begin();
  *total = static_cast<double>(number + 1);
  for (const Field& field : fields()) {
    const Json value = launch.contains(field.pointer) ? launch[field.pointer] : Json("");
    cells.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    if (!field.adds_up) continue;
    ++total;
    if (value.is_number()) *total = total->value_or(0) + value.get<double>();
  }
  result.routes.insert(launch.at("code").get<std::string>());
  return csv_line(cells);
}

void add_rates(Result& result) {
  const std::optional<double> cycles = result.total("cycles");
  if (!cycles) return;
  stats::Counts counts;
  for (const stats::Counter* counter : stats::Counter::all())
    counts[*counter] = static_cast<uint64_t>(result.total(counter->name).value_or(0));
  for (const stats::Metric* metric : stats::Metric::all())
    result.totals[index_of_total(metric->name)] = metric->of(counts);
  // To the four decimals of a report.
  for (std::optional<double>& total : result.totals) {
    if (total && *total != std::floor(*total)) total = std::round(*total * 1e4) / 1e4;
  }
}

}  // namespace

const Words& launch_columns() {
  static const Words all = [] {
    Words columns{"launch", "kernel", "kernel_name"};
    for (const Field& field : fields()) columns.push_back(field.column);
    return columns;
  }();
  return all;
}

const Words& total_columns() {
  static const Words all = [] {
    Words columns{"launches"};
    for (const Field& field : fields()) {
      if (field.adds_up) columns.push_back(field.column);
    }
    for (const stats::Metric* metric : stats::Metric::all()) columns.emplace_back(metric->name);
    return columns;
  }();
  return all;
}

Result Result::failure(std::string status, std::string_view error) {
  return {.status = std::move(status), .error = std::string(error.substr(0, error.find('\n'))), .settled = false};
}

Result Result::of_report(std::string_view json, std::string& rows) {
  const report::Report report = report::Report::from_line(json);
  const report::Document& document = report.document();
  if (const std::string status = document.head.at("status"); status != "ok") {
    Result result = failure(status, report.failure());
    result.settled =
        status == "check_failed" || (status == "fault" && result.error.find("was interrupted") == std::string::npos);
    return result;
  }
  Result result{.totals = std::vector<std::optional<double>>(total_columns().size())};
  for (size_t number = 0; const report::Launch& launch : document.launches)
    rows += add_launch(launch.fields(), number++, result);
  add_rates(result);
  return result;
}

bool Result::stands(const Paths& sweep_outputs) const { return settled && footprint.is_unchanged(sweep_outputs); }

std::optional<double> Result::total(std::string_view column) const {
  const size_t index = index_of_total(column);
  return index < totals.size() ? totals[index] : std::nullopt;
}

void save_result(const std::string& folder, const Result& result, const std::string& rows) {
  Json saved{{"format", format},
             {"status", result.status},
             {"error", result.error},
             {"settled", result.settled},
             {"routes", result.routes},
             {"rows_digest", digest(rows)},
             {"totals", Json::object()},
             {"reads", result.footprint.found},
             {"code", result.footprint.code},
             {"variables", result.footprint.variables}};
  for (size_t i = 0; i < result.totals.size(); ++i) {
    if (const std::optional<double> total = result.totals[i]) saved["totals"][total_columns()[i]] = *total;
  }
  report::write_output(folder + rows_file, [&](std::ostream& out) { out << rows; });
  report::write_output(folder + result_file, [&](std::ostream& out) { out << report::dump(saved) << '\n'; });
}

void forget_result(const std::string& folder) { std::remove((folder + result_file).c_str()); }

std::optional<Result> load_result(const std::string& folder) try {
  if (stamp_of(folder + result_file).empty()) return std::nullopt;
  const Json saved = Json::parse(config::read_file(folder + result_file));
  if (saved.at("format") != format || saved.at("rows_digest") != digest(load_rows(folder))) return std::nullopt;
  Result result{saved.at("status"), saved.at("error"), saved.at("settled"), saved.at("routes")};
  result.footprint = {saved.at("reads"), saved.value("code", Paths{}), saved.value("variables", "")};
  result.totals.resize(total_columns().size());
  for (const auto& total : saved.at("totals").items()) result.totals.at(index_of_total(total.key())) = total.value();
  return result;
} catch (const std::exception&) {
  return std::nullopt;
}

std::string load_rows(const std::string& folder) { return config::read_file(folder + rows_file); }

}  // namespace warpsim::sweep
