#include "traces/trace_events.h"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <utility>

#include "sim/report/document.h"

namespace warpsim::traces {
namespace {

constexpr std::string_view spool_kind = "events";
constexpr uint64_t groups_per_process = 10000;  // There are two for each SM.
constexpr uint64_t rows_per_group = 100000;

// The format counts in microseconds. Perfetto multiplies by 1000 and truncates, so this never comes out below.
double microseconds(uint64_t nanoseconds) {
  const auto exact = static_cast<double>(nanoseconds);
  const double nearest = exact / 1000;
  return nearest * 1000 < exact ? std::nextafter(nearest, exact) : nearest;
}

// To Perfetto, thread 0 is the idle task, and a thread belongs to one process.
uint64_t thread_of(Track track) { return (track.group + 1) * rows_per_group + track.row; }

}  // namespace

std::string json_string(std::string_view text) { return report::dump(text); }

TraceEvents::TraceEvents(const std::string& folder, double cycles_per_nanosecond)
    : spool_(folder, spool_kind), cycles_per_nanosecond_(cycles_per_nanosecond) {}

// Perfetto keeps whole nanoseconds. Rounding each end, rather than a length, keeps neighbours from overlapping.
uint64_t TraceEvents::nanoseconds(uint64_t cycle) const {
  return std::llround(static_cast<double>(cycle) / cycles_per_nanosecond_);
}

// The command makes the group into a `pid` that no other process has.
void TraceEvents::add(uint32_t group, std::string_view members) {
  spool_.add(fmt::format("{},{}}}\n", group, members));
  ++size_;
}

void TraceEvents::name(Track track, std::string_view group, std::string_view row) {
  const auto describe = [&](std::string_view what, std::string_view name, uint32_t place) {
    const std::string start = fmt::format(R"("tid":{},"ph":"M","name":"{})", thread_of(track), what);
    add(track.group, fmt::format(R"({}_name","args":{{"name":{}}})", start, json_string(name)));
    add(track.group, fmt::format(R"({}_sort_index","args":{{"sort_index":{}}})", start, place));
  };
  if (named_groups_.insert(track.group).second) describe("process", group, track.group);
  if (named_rows_.emplace(track.group, track.row).second) describe("thread", row, track.row);
}

void TraceEvents::slice(Track track, std::string_view category, std::string_view name, uint64_t from, uint64_t until,
                        std::string_view arguments) {
  add(track.group, fmt::format(R"("tid":{},"ph":"X","cat":"{}","name":{},"ts":{},"dur":{},"args":{{{}}})",
                               thread_of(track), category, json_string(name), microseconds(nanoseconds(from)),
                               microseconds(nanoseconds(until) - nanoseconds(from)), arguments));
}

void TraceEvents::counter(uint32_t group, std::string_view name, uint64_t cycle, double value) {
  add(group, fmt::format(R"("ph":"C","name":{},"ts":{},"args":{{"value":{:.2f}}})", json_string(name),
                         microseconds(nanoseconds(cycle)), value));
}

void write_trace_events(const std::string& folder, std::ostream& out) {
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  std::string_view separator = "\n";
  uint64_t first_pid = 1;
  for (const std::string& path : spools_in(folder, spool_kind)) {
    std::ifstream spool(path);
    std::string rest;
    // A last line with no end is one that its process did not live to finish.
    for (uint64_t group = 0; spool >> group && std::getline(spool, rest) && !spool.eof();)
      out << std::exchange(separator, ",\n") << R"({"pid":)" << first_pid + group << rest;
    first_pid += groups_per_process;
  }
  out << "\n]}\n";
}

}  // namespace warpsim::traces
