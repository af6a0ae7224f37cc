#include "sim/cli/workload.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "sim/cli/launch/launch_file.h"
#include "sim/cli/launch/npy.h"
#include "sim/cli/launch/options.h"
#include "sim/cli/launch/runner.h"
#include "sim/cli/source/nvcc.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/session/folder.h"
#include "sim/session/process.h"
#include "traces/capture/file.h"

namespace warpsim::cli {
namespace {

void check_outputs(const Plan& plan, const Simulation& simulation) {
  std::vector<std::string> inputs(plan.input_files.begin(), plan.input_files.end());
  inputs.push_back(plan.source.path);
  if (!plan.source.fat_binary.empty()) inputs.push_back(plan.source.fat_binary);
  for (const Expectation& expectation : plan.expectations) {
    if (!expectation.data.file.empty()) inputs.push_back(expectation.data.file);
  }
  std::vector<Simulation::Output> saved;
  for (const Saving& saving : plan.savings) saved.push_back({saving.path, npy_output});
  simulation.check_outputs(inputs, saved);
}

int execute(const Simulation& simulation, const std::vector<std::string>& argv, report::Report& report) {
  const session::ProcessEnd end = session::run_process({argv, session::open_session(simulation.settings)});
  session::collect_session(simulation.settings.folder, report);
  if (end.signal != 0) report.note(fmt::format("{} was ended by a signal: {}.", argv.front(), strsignal(end.signal)));
  if (end.status != 0) report.set_program_failed();
  return end.status;
}

}  // namespace

std::vector<OptionGroup> workload_options() {
  std::vector groups{launch_options(), result_options(), source_options()};
  for (OptionGroup& group : simulation_options()) groups.push_back(std::move(group));
  return groups;
}

bool is_whole_program(const Arguments& arguments) {
  return extension_of(arguments.file()) == ".cu" && arguments.first_given(launch_options()).empty() &&
         has_main(config::read_text_file(arguments.file()));
}

Workload::Workload(const Simulation& simulation) : argv_(simulation.settings.arguments.passed_on) {
  const Arguments& arguments = simulation.settings.arguments;
  if (arguments.operands.empty() && !argv_.empty()) {
    for (const OptionGroup& group : {launch_options(), result_options(), source_options()}) {
      if (const std::string option = arguments.first_given(group); !option.empty())
        throw std::invalid_argument(fmt::format("{} is for a kernel's file, not for the program after --", option));
    }
  } else if (is_whole_program(arguments)) {
    compile_main(simulation);
  } else {
    read_kernels(simulation);
  }
}

void Workload::compile_main(const Simulation& simulation) {
  const Arguments& arguments = simulation.settings.arguments;
  Source source{.path = arguments.file()};
  if (const std::string option = arguments.first_given(result_options()); !option.empty()) {
    throw std::invalid_argument(fmt::format(
        "{}: its main is run, and owns the buffers. For {}, launch one kernel with --grid, --block and --arg",
        source.path, option));
  }
  source.add_options(arguments);
  argv_.insert(argv_.begin(), compile_program(source, simulation.folder));
}

void Workload::read_kernels(const Simulation& simulation) {
  const Arguments& arguments = simulation.settings.arguments;
  const std::string& path = arguments.file();
  const bool from_file = is_launch_file(path);
  if (!argv_.empty()) throw std::invalid_argument(path + ": only a .cu file's main takes arguments after --");

  Plan& plan = plan_.emplace(from_file ? read_launch_file(path) : plan_of_one_launch(arguments, path));
  if (from_file && capture::is_capture_file(plan.source.path))
    throw std::invalid_argument(path + ": a capture cannot be its `source`; run the capture itself");
  plan.source.add_options(arguments);
  add_result_options(arguments, plan);
  check_outputs(plan, simulation);
  SourceProgram& source = source_.emplace(plan.source, simulation.settings.code);
  if (source.capture()) {
    plan.capture = source.capture();
    const exec::LaunchRequest& request = plan.capture->request;
    plan.launches = {
        {.place = path, .grid = request.grid, .block = request.block, .shared_bytes = request.dynamic_shared_bytes}};
  }
  if (from_file || plan.capture) return reshape_launches(arguments, plan);
  require_shape(*source.program(), plan);
}

int Workload::run(const Simulation& simulation, report::Report& report) {
  try {
    if (!plan_ || !source_) return execute(simulation, argv_, report);
    run_plan(*plan_, std::move(source_->program()), simulation, report);
  } catch (const report::BadOutputPath&) {
    throw;
  } catch (const std::exception& error) {
    report.fail(error);
  }
  return 0;
}

int simulate(const Arguments& arguments, std::FILE* out) {
  const Simulation simulation(arguments);
  report::Report report(simulation.settings.config);
  int program_status = 0;
  try {
    program_status = Workload(simulation).run(simulation, report);
  } catch (const report::BadOutputPath&) {
    throw;
  } catch (const std::exception& error) {
    report.fail(error);
  }
  const int status = simulation.conclude(report, out);
  return status != 0 ? status : program_status;
}

}  // namespace warpsim::cli
