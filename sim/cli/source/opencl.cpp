#include "sim/cli/source/opencl.h"

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/opencl/compiler/compiler.h"

namespace warpsim::cli {

std::unique_ptr<isa::Program> load_opencl(const Source& source) {
  std::vector<std::string> words = source.compiler_flags;
  for (const std::string& folder : source.include_folders) words.insert(words.end(), {"-I", folder});
  for (const std::string& definition : source.definitions) words.insert(words.end(), {"-D", definition});
  const auto options = config::at_place("--compiler-flag", [&] { return opencl::BuildOptions::from_words(words); });
  try {
    const opencl::Compiled compiled = opencl::compile_file(source.path, options);
    std::fputs(compiled.warnings.c_str(), stderr);
    return opencl::load(opencl::link({compiled.object}),
                        source.max_registers != 0 ? source.max_registers : options.max_registers);
  } catch (const opencl::CompileError& error) {
    throw std::invalid_argument(
        fmt::format("{}: clang could not compile it:\n{}", source.path, config::trim(error.what())));
  }
}

}  // namespace warpsim::cli
