#include "sim/cli/simulation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <stdexcept>

#include "sim/config/presets.h"
#include "sim/report/output_file.h"
#include "sim/report/text.h"
#include "sim/session/tool.h"

namespace warpsim::cli {
namespace {

OptionGroup report_options() {
  return {"The report",
          {{"--json", "FILE", "Write it as JSON too; - is standard output", false, &report::json_output},
           {"--require", "TEST", "Fail unless a field is as required, as in 'cycles<=9000'", true},
           {"--quiet", "", "Print no report and no progress"}}};
}

// The files that the command line names.
std::vector<std::string> inputs_of(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.all("--gpu");
  inputs.insert(inputs.end(), arguments.operands.begin(), arguments.operands.end());
  std::ranges::copy_if(arguments.passed_on, std::back_inserter(inputs),
                       [](const std::string& word) { return access(word.c_str(), F_OK) == 0; });
  return inputs;
}

std::vector<Simulation::Output> outputs_of(const Arguments& arguments) {
  std::vector<Simulation::Output> outputs;
  for (const OptionGroup& group : simulation_options()) {
    for (const Option& option : group.options) {
      if (const std::optional<std::string> path = arguments.text(option.name); path && option.output != nullptr)
        outputs.push_back({*path, *option.output});
    }
  }
  if (std::ranges::count(outputs, report::standard_output, &Simulation::Output::path) > 1)
    throw report::BadOutputPath("only one output can go to - (standard output)");
  return outputs;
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

std::vector<OptionGroup> simulation_options() {
  std::vector groups{gpu_options(), session::simulation_options(), report_options()};
  for (const session::Feature::Parts* feature : session::Feature::all()) {
    const auto& [title, options] = feature->options;
    if (options.empty()) continue;
    auto group = std::ranges::find(groups, title, &OptionGroup::title);
    if (group == groups.end()) group = groups.insert(group, {title});
    group->options.insert(group->options.end(), options.begin(), options.end());
  }
  return groups;
}

Simulation::Simulation(const Arguments& arguments) try
    : outputs(outputs_of(arguments)), settings(read_gpu_options(arguments), arguments, folder.path()) {
  check_outputs({});
  for (const std::string& test : arguments.all("--require"))
    requirements.emplace_back(test, settings.config, !settings.device.functional);
  for (const session::Feature::Parts* feature : session::Feature::all()) {
    if (feature->check != nullptr) feature->check(settings);
  }
} catch (const report::BadOutputPath&) {
  throw;
} catch (const std::invalid_argument& error) {
  // An earlier run's JSON must not pass for this one's. The error then goes on to the caller.
  if (const std::optional<std::string> path = arguments.text("--json")) {
    report::check_output_path(*path, report::json_output, inputs_of(arguments));
    report::Report report;
    report.fail(error);
    report.write(*path);
  }
}

void Simulation::check_outputs(std::vector<std::string> inputs, std::vector<Output> more_outputs) const {
  std::vector<std::string> keep = std::move(inputs);
  std::ranges::move(inputs_of(settings.arguments), std::back_inserter(keep));
  std::ranges::copy(outputs, std::back_inserter(more_outputs));
  for (const auto& [path, format] : more_outputs) {
    report::check_output_path(path, format, keep);
    keep.push_back(path);
  }
}

std::FILE* Simulation::text_stream(std::FILE* usual) const {
  return std::ranges::count(outputs, report::standard_output, &Output::path) != 0 ? stderr : usual;
}

int Simulation::conclude(report::Report& report, std::FILE* out) const {
  report.set_mode(settings.device.functional, settings.device.cold_caches);
  if (report.failure().empty()) {
    for (const report::Requirement& requirement : requirements) requirement.test(report);
  }
  // If one file cannot be written, the rest is still done.
  std::exception_ptr unwritten;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const report::BadOutputPath&) {
      unwritten = std::current_exception();
    }
  };
  for (const session::Feature::Parts* feature : session::Feature::all()) {
    if (feature->conclude != nullptr) attempt([&] { feature->conclude(settings, report); });
  }
  if (const std::optional<std::string> json = settings.arguments.text("--json")) attempt([&] { report.write(*json); });
  // The notes outlast the figures, as a call that failed unseen is often why a kernel faults, or is never checked.
  const report::Style style = report::Style::of(text_stream(out));
  const bool shows_figures = !settings.quiet && report.has_useful_figures();
  const bool shows_notes = !settings.quiet || settings.arguments.has("--check");
  const std::string text = shows_figures ? report::to_text(report, style)
                           : shows_notes ? report::notes_text(report)
                                         : "";
  report::say(shows_figures ? text_stream(out) : stderr, text);
  std::fflush(stdout);
  if (!report.failure().empty())
    report::say(stderr, fmt::format("{}warpsim: {}\n", text.empty() ? "" : "\n", report.failure()));
  if (unwritten) std::rethrow_exception(unwritten);
  return report.exit_status();
}

}  // namespace warpsim::cli
