#include "sim/cli/launch/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/opencl/compiler/launch.h"

namespace warpsim::cli {
namespace {

bool is_given(isa::Dim3 shape) { return shape.x != 0; }

uint32_t groups(uint32_t global, uint32_t local) {
  if (global % local != 0) {
    throw std::invalid_argument(fmt::format("the global size, {}, is not a multiple of the local size, {}; {} is",
                                            global, local, exec::round_up(global, local)));
  }
  return global / local;
}

}  // namespace

void read_shape(LaunchPlan& launch, const std::function<std::optional<Said>(const std::string& key)>& find) {
  for (const auto& [key, twin] : {std::pair("global", "grid"), std::pair("local", "block")}) {
    if (find(key) && find(twin))
      throw std::invalid_argument(fmt::format("{}: give either {} or {}, not both", find(key)->place, key, twin));
  }
  for (const auto& [key, shape] : {std::pair("grid", &launch.grid), std::pair("block", &launch.block),
                                   std::pair("global", &launch.global), std::pair("local", &launch.block)}) {
    const std::optional<Said> sides = find(key);
    if (!sides) continue;
    *shape = config::at_place(sides->place, [&] { return parse_shape(sides->text); });
    launch.dimensions = std::max(launch.dimensions, static_cast<uint32_t>(split_shape(sides->text).size()));
  }
}

void set_shape(const LaunchPlan& launch, exec::LaunchRequest& request) {
  const isa::Dim3& global = launch.global;
  isa::Dim3& block = request.block;
  block = is_given(launch.block) ? launch.block : request.kernel->kernel.required_block;
  if (!is_given(block) && is_given(global)) block = opencl::choose_block({global.x, global.y, global.z});
  if (!is_given(block)) throw std::invalid_argument("`block` is missing");
  request.grid = launch.grid;
  if (is_given(global))
    request.grid = {groups(global.x, block.x), groups(global.y, block.y), groups(global.z, block.z)};
  if (!is_given(request.grid)) throw std::invalid_argument("`grid` is missing");
}

}  // namespace warpsim::cli
