// The Trace Event format's JSON, which Perfetto reads. A track's slices must nest or be apart, never partly overlap.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <set>
#include <string>
#include <string_view>

#include "traces/spool.h"

namespace warpsim::traces {

// Perfetto's process and thread. Both are listed in the order of their numbers.
struct Track {
  uint32_t group;
  uint32_t row;
};

// One process's events. `arguments` are the members of a JSON object.
class TraceEvents {
 public:
  TraceEvents(const std::string& folder, double cycles_per_nanosecond);

  // Only the first name that a track gets counts.
  void name(Track track, std::string_view group, std::string_view row);
  void slice(Track track, std::string_view category, std::string_view name, uint64_t from, uint64_t until,
             std::string_view arguments);
  // The value holds from `cycle` until the next.
  void counter(uint32_t group, std::string_view name, uint64_t cycle, double value);

  [[nodiscard]] uint64_t size() const { return size_; }
  void flush() { spool_.flush(); }

 private:
  void add(uint32_t group, std::string_view members);
  [[nodiscard]] uint64_t nanoseconds(uint64_t cycle) const;

  Spool spool_;
  double cycles_per_nanosecond_;
  uint64_t size_ = 0;
  std::set<uint32_t> named_groups_;
  std::set<std::pair<uint32_t, uint32_t>> named_rows_;
};

// A JSON string.
std::string json_string(std::string_view text);

// The whole file, from the events of every process of the run.
void write_trace_events(const std::string& folder, std::ostream& out);

}  // namespace warpsim::traces
