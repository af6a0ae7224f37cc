// `warpsim config`: the resolved configuration.
#include <fmt/core.h>

#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/simulation.h"

namespace warpsim::cli {
namespace {

int print_config(const Arguments& arguments) {
  if (!arguments.operands.empty()) {
    const std::string& word = arguments.operands.front();
    throw std::invalid_argument(fmt::format("unexpected '{0}'; did you mean {1} {0}?", word,
                                            word.find('=') == std::string::npos ? "--gpu" : "--set"));
  }
  fmt::print("{}", read_gpu_options(arguments).to_toml());
  return 0;
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .summary = "Print every hardware parameter with its meaning, as a file that --gpu reads",
          .usage = {"[options]"},
          .examples = {"--gpu tiny", "--set sm.count=66 --set l2.size=25MiB > half.toml"},
          .options = {gpu_options()},
          .run = print_config};
}

}  // namespace warpsim::cli
