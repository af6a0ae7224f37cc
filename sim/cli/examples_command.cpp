// `warpsim examples`: a copy of the examples and the manual to work in, for those who have no checkout.
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/session/installation.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

int run(const Arguments& arguments) {
  const std::string source = session::installed("share/warpsim");
  if (arguments.operands.empty()) {
    fmt::print("{}/examples\n", source);
    return 0;
  }
  const std::string& target = arguments.file();
  std::error_code error;
  if (fs::exists(target, error) && !(fs::is_directory(target, error) && fs::is_empty(target, error))) {
    throw std::invalid_argument(target + ": is in use; name a new folder");
  }
  fs::copy(source, target, fs::copy_options::recursive, error);
  if (error) throw std::invalid_argument(fmt::format("{}: cannot write: {}", target, error.message()));
  fmt::print("The warpsim commands of the manual now work from {0}. Start with {0}/examples/lessons/README.md.\n",
             target);
  return 0;
}

}  // namespace

Command examples_command() {
  return {.name = "examples",
          .summary = "Copy the examples, lessons and manual to a new folder, or say where they are",
          .usage = {"[FOLDER]"},
          .examples = {"gpu-course"},
          .run = run};
}

}  // namespace warpsim::cli
