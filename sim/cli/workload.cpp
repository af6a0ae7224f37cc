#include "sim/cli/workload.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "sim/cli/launch/launch_file.h"
#include "sim/cli/launch/packing.h"
#include "sim/cli/launch/runner.h"
#include "sim/cli/launch/shader_arguments.h"
#include "sim/cli/launch/shader_images.h"
#include "sim/cli/launch/shape.h"
#include "sim/cli/nvcc.h"
#include "sim/cli/shader_source.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/session/folder.h"
#include "sim/session/interrupt.h"
#include "sim/session/parameters.h"
#include "sim/session/process.h"
#include "traces/capture/file.h"

namespace warpsim::cli {
namespace {

using config::at_place;

OptionGroup launch_options() {
  return {
      "The launch",
      {{"--grid", "X[,Y[,Z]]", "Blocks in the grid"},
       {"--block", "X[,Y[,Z]]", "Threads in a block"},
       {"--global", "X[,Y[,Z]]", "Threads in the grid, as OpenCL counts them, in place of --grid"},
       {"--local", "X[,Y[,Z]]", "OpenCL's name for --block. With --global, it may be left out"},
       {"--kernel", "NAME", "Which kernel, if the file has several"},
       {"--shared", "BYTES", "Dynamic shared memory for each block"},
       {"--cooperative", "", "Let the whole grid synchronise"},
       {"--sampler", "FILTER,EDGE", "For a shader's textures: point or linear; clamp, wrap, mirror or border"},
       {"--arg", "VALUE", "In order: i32=7, f32x1000=iota (or random, or a number), FILE.npy, or local=BYTES", true}}};
}

OptionGroup result_options() {
  return {"Results (N counts the arguments from 0, or is a name in the launch file)",
          {{"--print", "N[:COUNT]", "Print a buffer, or its first elements", true},
           {"--save", "N=FILE.npy", "Save a buffer for NumPy", true},
           {"--expect", "N=VALUE", "Fail unless a buffer equals a .npy file, or the like of f32x2=1,2", true},
           {"--rtol", "X", "Let --expect be off by this share of the expected value"},
           {"--atol", "X", "Let --expect be off by this much more"}}};
}

template <class T>
T read(const Arguments& arguments, const std::string& name, T (*parse)(const std::string&)) {
  const std::optional<std::string> text = arguments.text(name);
  return text ? at_place(name, [&] { return parse(*text); }) : T{};
}

Plan plan_of_one_launch(const Arguments& arguments, const std::string& path) {
  Plan plan{.source = {.path = path}};
  LaunchPlan launch{.place = path,
                    .kernel = arguments.text("--kernel").value_or(""),
                    .shared_bytes = read(arguments, "--shared", parse_shared_bytes),
                    .cooperative = arguments.has("--cooperative"),
                    .sampler = read(arguments, "--sampler", parse_sampler)};
  if (arguments.has("--sampler") && !is_shader(path)) throw std::invalid_argument(path + ": --sampler is for shaders");
  read_shape(launch, [&](const std::string& key) {
    const std::optional<std::string> sides = arguments.text("--" + key);
    return sides ? std::optional<Said>({"--" + key, *sides}) : std::nullopt;
  });
  for (const std::string& text : arguments.all("--arg")) {
    const std::string place = "--arg " + text;
    const Argument& argument = launch.arguments.emplace_back(Argument::parse(text, place, "", launch.arguments.size()));
    // Only a launch file has names, so this is some other mistake, which parse_data describes.
    if (argument.kind == Argument::Kind::reference) at_place(place, [&] { parse_data(text, "", 0); });
    plan.note_input(argument.data);
  }
  plan.add(std::move(launch));
  return plan;
}

std::pair<std::string, std::string> target_and_value(const std::string& text, const std::string& place) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size())
    throw std::invalid_argument(place + ": expected N=FILE.npy");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_result_options(const Arguments& arguments, Plan& plan) {
  if ((arguments.has("--rtol") || arguments.has("--atol")) && !arguments.has("--expect")) {
    throw std::invalid_argument("--rtol and --atol need an --expect to apply to");
  }
  const Tolerance tolerance{read(arguments, "--rtol", parse_tolerance), read(arguments, "--atol", parse_tolerance)};
  for (const std::string& text : arguments.all("--print"))
    plan.printings.push_back(Printing::parse(text, "--print " + text));
  for (const std::string& text : arguments.all("--save")) {
    const std::string place = "--save " + text;
    const auto [target, path] = target_and_value(text, place);
    plan.savings.push_back({place, target, path});
  }
  for (const std::string& text : arguments.all("--expect")) {
    const std::string place = "--expect " + text;
    const std::pair<std::string, std::string> parts = target_and_value(text, place);
    plan.expectations.push_back(
        {place, parts.first, at_place(place, [&] { return parse_data(parts.second, "", 0); }), tolerance});
  }
}

// A buffer may be saved over the file that it came from. Nothing else that the run uses may be overwritten.
void check_outputs(const Plan& plan, const Arguments& arguments, const Simulation& simulation) {
  std::vector<std::string> keep = arguments.all("--gpu");
  keep.insert(keep.end(), {arguments.file(), plan.source.path});
  for (const Expectation& expectation : plan.expectations) {
    if (!expectation.data.file.empty()) keep.push_back(expectation.data.file);
  }
  for (const Saving& saving : plan.savings) {
    report::check_output_path(saving.path, keep);
    keep.push_back(saving.path);
  }
  keep.insert(keep.end(), plan.input_files.begin(), plan.input_files.end());
  simulation.check_outputs(keep);
}

[[noreturn]] void ask_for_shape(const isa::Program& program, const Plan& plan) {
  const std::string& kernel = plan.launches.front().kernel;
  const size_t index = at_place(plan.source.path, [&] { return session::find_kernel(program.kernels(), kernel); });
  if (const isa::spirv::Interface* shader = shader_interface(program, index)) {
    throw std::invalid_argument(
        fmt::format("{}: it needs --grid, which counts workgroups; {}", plan.source.path, describe(*shader)));
  }
  const isa::Signature& signature = program.kernels()[index];
  if (extension_of(plan.source.path) == ".cl") {
    throw std::invalid_argument(
        fmt::format("{}: {} needs --global, and an --arg for each parameter, such as:\n  --global 1024{}",
                    plan.source.path, session::signature_text(signature), example_arguments(signature)));
  }
  throw std::invalid_argument(
      fmt::format("{}: {} needs --grid and --block, and an --arg for each parameter, such as:\n  --grid 4 --block "
                  "256{}\nStructs, textures and __constant__ variables need a launch file.",
                  plan.source.path, session::signature_text(signature), example_arguments(signature)));
}

// A launch file or a capture describes its own launches, but their blocks may be resized. So may a capture's grid and
// shared memory.
void reshape_launches(const Arguments& arguments, Plan& plan) {
  for (const Option& option : launch_options().options) {
    const bool allowed =
        option.name == "--block" || (plan.capture && (option.name == "--grid" || option.name == "--shared"));
    if (allowed || !arguments.has(option.name)) continue;
    throw std::invalid_argument(fmt::format("{}: a {} describes its own launches, so it takes no {}", arguments.file(),
                                            plan.capture ? "capture" : "launch file", option.name));
  }
  for (LaunchPlan& launch : plan.launches) {
    if (arguments.has("--block")) launch.resize_blocks(read(arguments, "--block", parse_shape));
    if (arguments.has("--grid")) launch.grid = read(arguments, "--grid", parse_shape);
    if (arguments.has("--shared")) launch.shared_bytes = read(arguments, "--shared", parse_shared_bytes);
  }
}

int execute(const Simulation& simulation, const std::vector<std::string>& argv, report::Report& report) {
  const session::ProcessEnd end = session::run_process({argv, session::open_session(simulation.settings)});
  session::collect_session(simulation.settings.folder, report);
  if (end.signal != 0) report.note(fmt::format("{} was ended by a signal: {}.", argv.front(), strsignal(end.signal)));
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
  check_outputs(plan, arguments, simulation);
  SourceProgram& source = source_.emplace(plan.source, simulation.settings.code);
  if (source.capture()) {
    plan.capture = source.capture();
    const exec::LaunchRequest& request = plan.capture->request;
    plan.launches = {
        {.place = path, .grid = request.grid, .block = request.block, .shared_bytes = request.dynamic_shared_bytes}};
  }
  if (from_file || plan.capture) return reshape_launches(arguments, plan);
  const bool has_block = plan.launches.front().block.x != 0 || is_shader(path);
  if (!arguments.has("--global") && !(arguments.has("--grid") && has_block)) ask_for_shape(*source.program(), plan);
}

int Workload::run(const Simulation& simulation, report::Report& report) {
  try {
    if (!plan_ || !source_) return execute(simulation, argv_, report);
    session::interrupt_kernels_on_signals();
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
