#include "sim/report/document.h"

#include <cmath>

#include "sim/stats/counters.h"

namespace warpsim::report {

Json figure(double value) {
  const double rounded = std::round(value * 1e4) / 1e4;
  return rounded == std::floor(rounded) && std::abs(rounded) < 0x1p53 ? Json(static_cast<int64_t>(rounded))
                                                                      : Json(rounded);
}

Json to_json(const stats::Stalls& stalls, bool with_zeros) {
  Json fields = Json::object();
  for (size_t i = 0; i < stalls.cycles.size(); ++i) {
    if (with_zeros || stalls.cycles[i] != 0) fields[stats::stall_names[i].name] = stalls.cycles[i];
  }
  return fields;
}

namespace {

using report::to_json;

double ratio(uint64_t part, uint64_t whole) { return stats::percent(part, whole) / 100; }

Json to_json(const stats::Counts& counts) {
  Json fields = Json::object();
  for (const stats::Counter* counter : stats::Counter::all()) fields[counter->name] = counts[*counter];
  for (const stats::Metric* metric : stats::Metric::all()) fields[metric->name] = figure(metric->of(counts));
  return fields;
}

Json to_json(const stats::Occupancy& occupancy, const std::optional<stats::Timing>& timing) {
  Json fields;
  fields["theoretical_pct"] = figure(occupancy.theoretical_pct);
  if (timing) fields["achieved_pct"] = figure(timing->achieved_occupancy_pct);
  fields["limiter"] = occupancy.limiter;
  fields["blocks_per_sm"] = occupancy.blocks_per_sm;
  fields["warps_per_sm"] = occupancy.warps_per_sm;
  for (const stats::Occupancy::Limit& limit : occupancy.limits) fields["block_limits"][limit.resource] = limit.blocks;
  return fields;
}

Json to_json(const stats::LineRecord& line) {
  Json fields;
  fields["file"] = line.file;
  fields["line"] = line.line;
  fields["warp_instructions"] = line.warp_instructions;
  fields["stalls"] = to_json(line.stalls, false);
  return fields;
}

Json to_json(const stats::Finding& finding, uint64_t cycles) {
  Json fields;
  fields["kind"] = name_of(finding.cause).name;
  fields["title"] = name_of(finding.cause).title;
  if (finding.line != 0) {
    fields["file"] = finding.file;
    fields["line"] = finding.line;
  }
  if (finding.pc) fields["pc"] = *finding.pc;
  fields["evidence"] = finding.evidence;
  fields["cure"] = finding.cure;
  if (const auto& explained = finding.explained) {
    Json& without = fields["explained"];
    without["cycles"] = explained->cycles;
    without["saved_cycles"] = static_cast<int64_t>(cycles - explained->cycles);
    without["speedup"] = figure(ratio(cycles, explained->cycles));
    without["simulated"] = explained->simulated;
    without["text"] = explained->text;
  }
  return fields;
}

void add_diagnosis(Json& fields, const stats::Timing& timing) {
  const auto& [utilization, limit, advice] = timing.diagnosis;
  Json& shares = fields["utilization"];
  for (size_t i = 0; i < stats::unit_names.size(); ++i)
    shares[stats::unit_names[i].name] = figure(100 * utilization.shares[i]);
  fields["limit"]["kind"] = limit.kind;
  fields["limit"]["title"] = limit.title;
  fields["limit"]["text"] = limit.text;
  Json& findings = fields["advice"] = Json::array();
  for (const stats::Finding& finding : advice) findings.push_back(to_json(finding, timing.cycles));
}

void add_timing(Json& fields, const stats::Timing& timing, uint64_t warp_instructions) {
  fields["start_cycle"] = timing.start_cycle;
  fields["cycles"] = timing.cycles;
  fields["launch_cycles"] = timing.launch_cycles;
  fields["nanoseconds"] = figure(timing.nanoseconds);
  fields["ipc"] = figure(ratio(warp_instructions, timing.cycles));
  fields["peak"]["ipc"] = figure(timing.peak_ipc);
  fields["peak"]["l2_bytes_per_cycle"] = figure(timing.peak_l2_bytes_per_cycle);
  fields["peak"]["dram_bytes_per_cycle"] = figure(timing.peak_dram_bytes_per_cycle);
  fields["warp_cycles"] = timing.warp_cycles;
  fields["stalls"] = to_json(timing.stalls, true);
  fields["counters"] = to_json(timing.counts);
  Json& lines = fields["lines"] = Json::array();
  for (const stats::LineRecord& line : timing.lines) lines.push_back(to_json(line));
  if (!timing.diagnosis.limit.kind.empty()) add_diagnosis(fields, timing);
}

}  // namespace

Json to_json(const stats::LaunchRecord& record) {
  Json fields;
  fields["kernel"] = record.kernel;
  fields["code"] = record.code;
  fields["code_reason"] = record.code_reason;
  fields["compiler"] = record.compiler;
  fields["stream"] = record.stream;
  fields["grid"] = record.grid;
  fields["block"] = record.block;
  fields["finished"] = record.finished;
  fields["warp_instructions"] = record.warp_instructions;
  fields["thread_instructions"] = record.thread_instructions;
  fields["registers_per_thread"] = record.registers_per_thread;
  fields["stack_bytes"] = record.stack_bytes;
  fields["spill_bytes"] = record.spill_bytes;
  fields["shared_bytes_per_block"] = record.occupancy.shared_bytes_per_block;
  fields["shared_carveout_bytes"] = record.occupancy.shared_carveout_bytes;
  fields["occupancy"] = to_json(record.occupancy, record.timing);
  if (record.timing) add_timing(fields, *record.timing, record.warp_instructions);
  fields["host"]["seconds"] = record.host_seconds;
  return fields;
}

stats::Stalls stalls_from(const Json& by_reason) {
  stats::Stalls stalls;
  for (size_t i = 0; i < stalls.cycles.size(); ++i) {
    const auto found = by_reason.find(stats::stall_names[i].name);
    if (found != by_reason.end()) stalls.cycles[i] = *found;
  }
  return stalls;
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Launch::Launch(const Json& fields)
    : text(dump(fields)),
      kernel(fields.at("kernel")),
      warp_instructions(fields.at("warp_instructions")),
      host_seconds(fields.at("host").at("seconds")) {
  text.shrink_to_fit();
  if (!fields.contains("cycles")) return;
  cycles = fields.at("cycles");
  achieved_occupancy_pct = fields.at("occupancy").at("achieved_pct");
  stalls = stalls_from(fields.at("stalls"));
}

}  // namespace warpsim::report
