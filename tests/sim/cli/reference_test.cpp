// docs/parameters.md is made from the declarations of the parameters, counters and stall reasons.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "sim/config/config.h"
#include "sim/config/input.h"
#include "sim/stats/counter.h"
#include "sim/stats/stall.h"

namespace warpsim {
namespace {

// Sorted by name, because the order of declaration depends on the linker.
std::string table(std::string_view heading, const std::map<std::string_view, std::string>& rows) {
  std::string text(heading);
  for (const auto& [name, cells] : rows) text += fmt::format("| `{}` | {} |\n", name, cells);
  return text;
}

std::string reference_page() {
  std::map<std::string_view, std::string> parameters;
  for (const config::Parameter* parameter : config::Parameter::all()) {
    parameters[parameter->key] = fmt::format("{} | {}", parameter->meaning, config::allowed_values(*parameter));
  }
  std::map<std::string_view, std::string> counters;
  for (const stats::Counter* counter : stats::Counter::all()) counters[counter->name] = counter->meaning;
  for (const stats::Metric* metric : stats::Metric::all()) counters[metric->name] = metric->meaning;
  std::map<std::string_view, std::string> stalls;
  for (const stats::StallName& stall : stats::stall_names) stalls[stall.name] = stall.meaning;

  return "# Parameters and counters\n\n"
         "Generated from their declarations by `WARPSIM_UPDATE_DOCS=1 scripts/test`.\n\n"
         "## Parameters\n\n"
         "`--set KEY=VALUE` changes one, and `warpsim config` prints their values. The files in "
         "[`configs/`](../configs)\n"
         "say where each value comes from.\n\n" +
         table("| Key | Meaning | Values |\n|---|---|---|\n", parameters) +
         "\n## Counters\n\nThese are a launch's `counters` in the [JSON report](reports.md#the-json). A sector is 32 "
         "bytes.\n\n" +
         table("| Counter | Meaning |\n|---|---|\n", counters) + "\n## Stall reasons\n\n" +
         table("| Reason | The warp's state |\n|---|---|\n", stalls);
}

TEST(Reference, ThePageIsCurrent) {
  const std::string path = "docs/parameters.md";
  if (std::getenv("WARPSIM_UPDATE_DOCS") != nullptr) std::ofstream(path) << reference_page();
  EXPECT_EQ(config::read_file(path), reference_page()) << "WARPSIM_UPDATE_DOCS=1 rewrites it";
}

}  // namespace
}  // namespace warpsim
