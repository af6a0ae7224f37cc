// What a report holds. It brings in the JSON library, so few headers should include it.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/stats/launch_record.h"

namespace warpsim::report {

using Json = nlohmann::ordered_json;

// A launch is kept as text, a tenth of the size of its tree, beside the figures that totals and tables need.
struct Launch {
  explicit Launch(const Json& fields);
  [[nodiscard]] Json fields() const { return Json::parse(text); }
  // Orders launches by their time, or else by their work.
  [[nodiscard]] std::pair<uint64_t, uint64_t> weight() const { return {cycles, warp_instructions}; }

  std::string text;
  std::string profile;  // JSON: the detail that only the page shows. Most launches have none.
  std::string kernel;
  uint64_t warp_instructions = 0;
  double host_seconds = 0;
  uint64_t cycles = 0;  // This and the rest are 0 in a functional run.
  double achieved_occupancy_pct = 0;
  stats::Stalls stalls;
};

struct Document {
  Json head;  // Every field but "launches".
  std::vector<Launch> launches;
  bool program_failed = false;  // Not in the JSON: the program that was run ended with a status other than 0.
};

Json to_json(const stats::LaunchRecord& record);
Json to_json(const stats::Stalls& stalls, bool with_zeros);
// To four decimals, and as an integer if it is whole.
Json figure(double value);
stats::Stalls stalls_from(const Json& by_reason);
// Bytes that are not UTF-8, as a file's name may have, are replaced.
std::string dump(const Json& value, int indent = -1);

}  // namespace warpsim::report
