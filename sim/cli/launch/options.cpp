#include "sim/cli/launch/options.h"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/cli/launch/launch_file.h"
#include "sim/cli/launch/packing.h"
#include "sim/cli/launch/sampler.h"
#include "sim/cli/launch/shader_arguments.h"
#include "sim/cli/launch/shape.h"
#include "sim/cli/source/shaders.h"
#include "sim/config/input.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

using config::at_place;

template <class T>
T read(const Arguments& arguments, const std::string& name, T (*parse)(const std::string&)) {
  const std::optional<std::string> text = arguments.text(name);
  return text ? at_place(name, [&] { return parse(*text); }) : T{};
}

std::pair<std::string, std::string> target_and_value(const std::string& text, const std::string& place) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size())
    throw std::invalid_argument(place + ": expected N=FILE.npy");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace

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

void add_result_options(const Arguments& arguments, Plan& plan) {
  if ((arguments.has("--rtol") || arguments.has("--atol")) && !arguments.has("--expect")) {
    throw std::invalid_argument("--rtol and --atol need an --expect to apply to");
  }
  const Tolerance tolerance{read(arguments, "--rtol", parse_tolerance), read(arguments, "--atol", parse_tolerance)};
  for (const std::string& text : arguments.all("--print")) {
    const Printing& printing = plan.printings.emplace_back(Printing::parse(text, "--print " + text));
    if (!is_launch_file(arguments.file()) && !config::parse_number(printing.target))
      throw std::invalid_argument(printing.place + ": expected an argument's number, from 0, as in 2 or 2:COUNT");
  }
  for (const std::string& text : arguments.all("--save")) {
    const std::string place = "--save " + text;
    const auto [target, path] = target_and_value(text, place);
    if (path == "-") throw std::invalid_argument(place + ": standard output is for text; name a file");
    plan.savings.push_back({place, target, path});
  }
  for (const std::string& text : arguments.all("--expect")) {
    const std::string place = "--expect " + text;
    const std::pair<std::string, std::string> parts = target_and_value(text, place);
    plan.expectations.push_back(
        {place, parts.first, at_place(place, [&] { return parse_data(parts.second, "", 0); }), tolerance});
  }
}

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

void require_shape(const isa::Program& program, const Plan& plan) {
  const LaunchPlan& launch = plan.launches.front();
  const bool has_block = launch.block.x != 0 || is_shader(plan.source.path);
  if (launch.global.x != 0 || (launch.grid.x != 0 && has_block)) return;

  const size_t index =
      at_place(plan.source.path, [&] { return session::find_kernel(program.kernels(), launch.kernel); });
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

}  // namespace warpsim::cli
