#include "sim/session/settings.h"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/session/selection.h"
#include "sim/session/tool.h"

namespace warpsim::session {
namespace {

constexpr uint64_t most_threads = 1024;

gpu::Options read_device_options(const Arguments& arguments) {
  gpu::Options options;
  options.functional = arguments.has("--functional");
  options.cold_caches = arguments.has("--cold-caches");
  options.threads = static_cast<unsigned>(arguments.integer("--threads", 1, most_threads).value_or(0));
  options.max_cycles = arguments.integer("--max-cycles", 1, UINT64_MAX).value_or(0);
  options.max_instructions = arguments.integer("--max-instructions", 1, UINT64_MAX).value_or(0);
  if (options.functional && options.max_cycles != 0) {
    throw std::invalid_argument("--max-cycles: a --functional run counts no cycles; use --max-instructions");
  }
  if (const Selection timed(arguments, "--time"); !timed.empty()) {
    if (options.functional) throw std::invalid_argument("--time: a --functional run times no launch");
    options.is_timed = [timed](size_t index, const std::string& kernel) { return timed.contains(index, kernel); };
  }
  return options;
}

void conclude(const Settings& settings, report::Report& report) {
  Selection(settings.arguments, "--time").tell_of_misses(report, /*needs_one=*/true);
}

const Feature timing(0, {.conclude = conclude});

}  // namespace

Option code_option() {
  return {"--code", "auto|ptx|machine", "Which of a CUDA program's code to use (default: machine if possible)"};
}

isa::CodeChoice read_code_option(const Arguments& arguments) {
  const std::string choice = arguments.text("--code").value_or("auto");
  if (choice == "auto") return isa::CodeChoice::automatic;
  if (choice == "ptx") return isa::CodeChoice::ptx;
  if (choice == "machine") return isa::CodeChoice::machine;
  throw std::invalid_argument(fmt::format("--code must be auto, ptx or machine, not '{}'", choice));
}

OptionGroup simulation_options() {
  return {
      "Simulation",
      {{"--functional", "", "Compute results only, with no timing: much faster"},
       {"--time", "NAME|N[-M]", "Time only these kernels or launches, counted from 0; run the rest functionally", true},
       {"--cold-caches", "", "One launch at a time, caches emptied before each, as Nsight Compute measures"},
       code_option(),
       {"--threads", "N", "Host threads; the outcome is the same for any number"},
       {"--max-cycles", "N", "Fail a launch that takes longer"},
       {"--max-instructions", "N", "Fail a launch that runs more warp instructions"}}};
}

Settings::Settings(config::Config chosen, Arguments given, std::string scratch)
    : config(std::move(chosen)),
      arguments(std::move(given)),
      folder(std::move(scratch)),
      device(read_device_options(arguments)),
      code(read_code_option(arguments)),
      quiet(arguments.has("--quiet")) {}

}  // namespace warpsim::session
