#include "sim/opencl/compiler/clang.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "isa/binary/cache.h"

namespace warpsim::opencl {
namespace {

std::invalid_argument missing(std::string_view package) {
  return std::invalid_argument(fmt::format(
      "OpenCL C needs {}, which is not installed. On Debian and Ubuntu: sudo apt install clang-19 libclc-19", package));
}

std::string clang() {
  const std::optional<std::string> path = isa::binary::find_tool("clang-19");
  if (!path) throw missing("clang-19");
  return *path;
}

}  // namespace

std::string libclc() {
  std::string path = "/usr/lib/clc/nvptx64--nvidiacl.bc";
  if (access(path.c_str(), R_OK) != 0) throw missing("libclc-19");
  return path;
}

// clang's driver would look for a CUDA toolkit, so this calls the compiler proper.
isa::binary::ToolRun run_clang(const std::vector<std::string>& flags, std::string_view input,
                               const std::vector<std::string_view>& files) {
  std::vector<std::string> arguments{
      "-cc1", "-triple", "nvptx64-unknown-nvidiacl", "-target-cpu", "sm_90", "-target-feature", "+ptx80", "-o", "-"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  isa::binary::ToolRun run = isa::binary::spawn_tool(clang(), arguments, input, files);
  if (!run.succeeded) throw CompileError(run.messages.empty() ? "clang-19 stopped with no message\n" : run.messages);
  return run;
}

std::string run_clang_cached(const std::vector<std::string>& flags, std::string_view input,
                             const std::vector<std::string_view>& files) {
  using isa::binary::version_of;
  std::string key = fmt::format("{} {} {}", version_of(clang()), version_of(libclc()), fmt::join(flags, " "));
  for (const std::string_view file : files) key += fmt::format(" {}", std::hash<std::string_view>()(file));
  key += fmt::format("\n{}", input);
  if (std::optional<std::string> cached = isa::binary::read_cache(key)) return std::move(*cached);
  std::string output = run_clang(flags, input, files).output;
  isa::binary::write_cache(key, output);
  return output;
}

}  // namespace warpsim::opencl
