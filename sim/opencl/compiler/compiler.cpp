#include "sim/opencl/compiler/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/binary/cache.h"
#include "sim/config/input.h"
#include "sim/exec/fault.h"

namespace warpsim::opencl {
namespace {

using isa::binary::tool_file;
using Flags = std::vector<std::string>;

#include "builtins.inc"

// Optimisation waits until everything is linked.
Flags language_flags() {
  return {"-x",
          "cl",
          "-cl-std=CL1.2",
          "-finclude-default-header",
          fmt::format("-cl-ext=-all,+{}", fmt::join(config::split(language_extensions, ' '), ",+")),
          "-O3",
          "-disable-llvm-passes"};
}

Compiled compile(const Flags& inputs, const BuildOptions& options, const std::vector<std::string_view>& files) {
  Flags flags = language_flags();
  flags.insert(flags.end(), {"-emit-llvm", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info", "-ferror-limit", "20",
                             "-debug-info-kind=line-directives-only", "-D__OPENCL_VERSION__=120", "-U__CUDA_ARCH__"});
  flags.insert(flags.end(), options.clang_flags.begin(), options.clang_flags.end());
  flags.insert(flags.end(), inputs.begin(), inputs.end());
  isa::binary::ToolRun run = run_clang(flags, "", files);
  return {std::move(run.output), std::move(run.messages)};
}

// Those of halves are many and seldom wanted. `Dh` is a half in a mangled name.
std::string builtins_for(const std::vector<std::string>& objects) {
  const bool halves = std::ranges::any_of(objects, [](const std::string& object) {
    return object.find("Dh") != std::string::npos || object.find("half") != std::string::npos;
  });
  Flags flags = language_flags();
  flags.insert(flags.end(), {"-emit-llvm-bc", "-"});
  return run_clang_cached(flags, fmt::format("{}{}{}{}{}", vectors_source, device_source, math_source,
                                             conversions_source, halves ? half_source : ""));
}

// Mends two things that OpenCL programs count on, and that clang leaves to whoever links them.
std::string prepared(const std::string& object) {
  constexpr std::string_view inline_only = "define available_externally ";
  std::string text;
  for (std::string& line : config::split(object, '\n')) {
    // An `inline` function that is not inlined needs a definition.
    if (line.starts_with(inline_only)) line.replace(0, inline_only.size(), "define linkonce_odr ");
    // A kernel may call another, but PTX's cannot.
    const size_t attributes = line.rfind(") #");
    if (line.starts_with("call spir_kernel ") && attributes != std::string::npos)
      line.insert(attributes + 1, " alwaysinline");
    text += line + '\n';
  }
  return text;
}

// LLVM declares what is missing as `.extern .func (result) name`, and as `.extern .const ... name[size];`.
void check_everything_is_defined(const std::string& ptx) {
  std::string errors;
  for (const std::string& line : config::split(ptx, '\n')) {
    if (!line.starts_with(".extern ")) continue;
    const std::string last_word = line.substr(line.rfind(' ') + 1);
    const std::string name = last_word.substr(0, last_word.find_first_of("[(;"));
    if (name == "printf") continue;  // It is added when the program is loaded.
    const bool of_images = name.find("ocl_image") != std::string::npos || name == "__translate_sampler_initializer";
    errors += fmt::format("error: `{}` is used but never defined{}\n", exec::demangled(name),
                          of_images ? ": the device does not support images" : "");
  }
  if (!errors.empty()) throw CompileError(errors);
}

// For the sine of a large double, libclc loads 48 bytes of this table from as far in as 144, and ignores the excess.
void lengthen_table_of_pi(std::string& ptx) {
  constexpr std::string_view declared = "PIBITS_TBL[158]";
  if (const size_t at = ptx.find(declared); at != std::string::npos)
    ptx.replace(at, declared.size(), "PIBITS_TBL[192]");
}

// clang leaves the attribute out of the PTX, where it also limits the kernel's registers.
void require_block(std::string& ptx, const std::string& kernel, isa::Dim3 block) {
  const size_t body = ptx.find("\n{", ptx.find(fmt::format(".entry {}(", kernel)));
  if (body != std::string::npos) ptx.insert(body, fmt::format("\n.reqntid {}, {}, {}", block.x, block.y, block.z));
}

}  // namespace

Compiled compile_file(const std::string& path, const BuildOptions& options) {
  // Or clang would take it for an option, or a file of them.
  return compile({path.starts_with('-') || path.starts_with('@') ? "./" + path : path}, options, {});
}

Compiled compile_text(std::string_view text, const BuildOptions& options, const std::vector<Header>& headers) {
  const std::string name = "program.cl";
  Flags flags{name, "-I."};
  std::vector<std::string_view> files;
  const auto add_file = [&](const std::string& path, std::string_view contents) {
    flags.insert(flags.end(), {"-remap-file", fmt::format("{};{}", path, tool_file(files.size()))});
    files.push_back(contents);
  };
  add_file(name, text);
  // Of two headers with one name the first counts, and of two flags the last.
  for (auto header = headers.rbegin(); header != headers.rend(); ++header) add_file("./" + header->name, header->text);
  if (const std::optional<std::string> copy = isa::binary::keep_in_cache(name, text))
    flags.push_back(fmt::format("-fdebug-prefix-map={}={}", name, *copy));
  return compile(flags, options, files);
}

Executable link(const std::vector<std::string>& objects) {
  Flags flags{"-x", "ir", "-O3", "-S", "-"};
  std::vector<std::string> modules;
  const auto add_module = [&](const char* flag, std::string bitcode) {
    flags.insert(flags.end(), {flag, tool_file(modules.size())});
    modules.push_back(std::move(bitcode));
  };
  for (size_t i = 1; i < objects.size(); ++i)
    add_module("-mlink-bitcode-file",
               run_clang_cached({"-x", "ir", "-disable-llvm-passes", "-emit-llvm-bc", "-"}, prepared(objects[i])));
  add_module("-mlink-builtin-bitcode", builtins_for(objects));
  flags.insert(flags.end(), {"-mlink-builtin-bitcode", libclc()});

  Executable executable{run_clang_cached(flags, prepared(objects.at(0)), {modules.begin(), modules.end()})};
  check_everything_is_defined(executable.ptx);
  lengthen_table_of_pi(executable.ptx);
  for (const std::string& object : objects) {
    for (KernelInfo& kernel : kernels_in(object)) {
      if (kernel.required_block) require_block(executable.ptx, kernel.name, *kernel.required_block);
      executable.kernels.push_back(std::move(kernel));
    }
  }
  return executable;
}

}  // namespace warpsim::opencl
