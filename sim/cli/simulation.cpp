#include "sim/cli/simulation.h"

#include <fmt/core.h>

#include <exception>
#include <stdexcept>

#include "sim/config/presets.h"
#include "sim/report/output_file.h"
#include "sim/report/text.h"

namespace warpsim::cli {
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
  return options;
}

std::optional<std::string> read_json_option(const Arguments& arguments) {
  std::optional<std::string> json = arguments.text("--json");
  if (json) {
    std::vector<std::string> inputs = arguments.all("--gpu");
    inputs.insert(inputs.end(), arguments.operands().begin(), arguments.operands().end());
    if (!arguments.passed_on().empty()) inputs.push_back(arguments.passed_on().front());
    report::check_output_path(*json, inputs);
  }
  return json;
}

}  // namespace

OptionGroup gpu_options() {
  return {"The GPU",
          {{"--gpu", "NAME|FILE", "A preset or a TOML file (default: h100)"},
           {"--set", "KEY=VALUE", "Change a parameter; `warpsim config` lists them", true}}};
}

config::Config read_gpu_options(const Arguments& arguments) {
  return config::Config::load(arguments.text("--gpu").value_or(std::string(config::default_preset)),
                              arguments.all("--set"));
}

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
  return {"Simulation",
          {{"--functional", "", "Compute results only, with no timing: much faster"},
           {"--cold-caches", "", "One launch at a time, caches emptied before each, as Nsight Compute measures"},
           code_option(),
           {"--threads", "N", "Host threads; the outcome is the same for any number"},
           {"--max-cycles", "N", "Fail a launch that takes longer"},
           {"--max-instructions", "N", "Fail a launch that runs more warp instructions"}}};
}

OptionGroup report_options() {
  return {"The report",
          {{"--json", "FILE", "Write it as JSON too; - is standard output"},
           {"--require", "TEST", "Fail unless a field is as required, as in 'cycles<=9000'", true},
           {"--quiet", "", "Print no report and no progress"}}};
}

Simulation::Simulation(const Arguments& arguments) try
    : config(read_gpu_options(arguments)),
      device(read_device_options(arguments)),
      code(read_code_option(arguments)),
      json(read_json_option(arguments)),
      quiet(arguments.has("--quiet")) {
  for (const std::string& test : arguments.all("--require"))
    requirements.emplace_back(test, config, !device.functional);
} catch (const std::invalid_argument& error) {
  // An earlier run's JSON must not pass for this one's. The error then goes on to the caller.
  if (const std::optional<std::string> path = read_json_option(arguments)) {
    report::Report report;
    report.fail(error);
    report.write(*path);
  }
}

std::FILE* Simulation::text_stream(std::FILE* usual) const { return json == report::standard_output ? stderr : usual; }

int Simulation::conclude(report::Report& report, std::FILE* out) const {
  report.set_mode(device.functional, device.cold_caches);
  if (report.failure().empty()) {
    for (const report::Requirement& requirement : requirements) requirement.test(report);
  }
  // The JSON goes first, in case the text's reader has gone. If it cannot be written, the text is still printed.
  std::exception_ptr unwritten;
  try {
    if (json) report.write(*json);
  } catch (const report::BadOutputPath&) {
    unwritten = std::current_exception();
  }
  const bool with_text = !quiet && report.has_useful_figures();
  if (with_text) fmt::print(text_stream(out), "{}", report::to_text(report));
  std::fflush(stdout);
  if (!report.failure().empty()) fmt::print(stderr, "{}warpsim: {}\n", with_text ? "\n" : "", report.failure());
  if (unwritten) std::rethrow_exception(unwritten);
  return report.exit_status();
}

}  // namespace warpsim::cli
