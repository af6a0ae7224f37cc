// A launch's blocks and warps as the page reads them.
#include <algorithm>

#include "sim/config/device_parameters.h"
#include "traces/profile.h"

namespace warpsim::traces {
namespace {

using report::Json;

const char* words_for(exec::Warp::Path::Wait wait) {
  using enum exec::Warp::Path::Wait;
  if (wait == convergence) return "waits to reconverge";
  if (wait == block_barrier) return "waits at the block's barrier";
  return wait == turn || wait == turn_after_yield ? "waits for its turn" : "waits for other lanes of the warp";
}

Json to_json(const WarpRecording::Access& access) {
  using Kind = exec::Access::Kind;
  constexpr std::array spaces{"global", "shared", "local", "constant", "texture"};
  Json fields;
  fields["space"] = spaces.at(static_cast<size_t>(access.space));
  fields["kind"] = access.kind == Kind::load ? "load" : access.kind == Kind::store ? "store" : "atomic";
  fields["bytes"] = access.bytes;
  fields["lanes"] = access.lanes;
  fields["base"] = access.base;
  if (access.offsets.empty()) {
    fields["stride"] = access.stride;
  } else {
    fields["offsets"] = access.offsets;
  }
  return fields;
}

// Null if it has neither paths nor accesses.
Json extra_of(const WarpRecording::Issue& issue) {
  Json extra;
  for (const exec::Warp::Path& path : issue.paths)
    extra["paths"].push_back({path.pc, path.lanes, words_for(path.wait)});
  for (const WarpRecording::Access& access : issue.accesses) extra["accesses"].push_back(to_json(access));
  return extra;
}

Json steps_of(const WarpRecording& recording, const WarpRecording::Warp& warp, Cycle start) {
  Json steps = Json::array();
  std::vector<uint64_t> waits;
  for (const WarpRecording::Stretch& stretch : warp.stretches) {
    if (stretch.reason != stats::Stall::selected) {
      waits.insert(waits.end(), {static_cast<uint64_t>(stretch.reason), stretch.until - stretch.from});
      continue;
    }
    const WarpRecording::Issue& issue = recording.issue_of(stretch);
    steps.push_back({stretch.from - start, stretch.pc, issue.active, issue.enabled, std::exchange(waits, {})});
    if (Json extra = extra_of(issue); !extra.is_null()) steps.back().push_back(std::move(extra));
  }
  if (!waits.empty()) steps.push_back({warp.stretches.back().until - start, warp.stretches.back().pc, 0, 0, waits});
  return steps;
}

}  // namespace

Json to_json(const BlockMap& blocks, Cycle start) {
  Json spans = Json::array();
  size_t most_rows = 0;
  for (size_t sm = 0; sm < blocks.rows_by_sm().size(); ++sm) {
    const std::vector<BlockMap::Row>& rows = blocks.rows_by_sm()[sm];
    most_rows = std::max(most_rows, rows.size());
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const BlockMap::Span& span : rows[row])
        spans.push_back({sm, row, span.start - start, span.end - start, span.first_block, span.blocks});
    }
  }
  return {{"sm_count", blocks.rows_by_sm().size()}, {"rows", most_rows}, {"spans", std::move(spans)}};
}

Json to_json(const config::Config& config, const WarpRecording& recording, Cycle start) {
  Json warps = Json::array();
  Cycle first = memory::never;
  Cycle last = 0;
  for (const auto& [age, warp] : recording.warps()) {
    const Cycle from = warp.stretches.front().from - start;
    const Cycle until = warp.stretches.back().until - start;
    first = std::min(first, from);
    last = std::max(last, until);
    Json& fields = warps.emplace_back(
        Json{{"slot", warp.slot}, {"block", warp.block}, {"warp", warp.index}, {"start", from}, {"end", until}});
    fields["steps"] = steps_of(recording, warp, start);
  }
  Json fields = {{"sm", recording.sm()},
                 {"from", first},
                 {"to", last},
                 {"truncated", recording.truncated()},
                 {"sub_cores", config[config::sm::sub_cores]}};
  for (const stats::StallName& reason : stats::stall_names) fields["reasons"].push_back(reason.name);
  fields["warps"] = std::move(warps);
  return fields;
}

}  // namespace warpsim::traces
