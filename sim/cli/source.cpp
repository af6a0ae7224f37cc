#include "sim/cli/source.h"

#include <fmt/core.h>

#include <filesystem>
#include <span>
#include <stdexcept>

#include "isa/ptx/ptx.h"
#include "isa/text.h"
#include "sim/cli/nvcc.h"
#include "sim/cli/opencl_source.h"
#include "sim/cli/shader_source.h"
#include "sim/config/input.h"
#include "traces/capture/file.h"

namespace warpsim::cli {
namespace {

void refuse_unused_options(const Source& source, const std::string& extension, isa::CodeChoice code) {
  if (extension != ".cu" && !source.fat_binary.empty())
    throw std::invalid_argument(source.path + ": --fatbin is for .cu files");
  if (extension == ".cu" || extension == ".cl") return;
  if (extension == capture::file_extension && source.max_registers != 0)
    throw std::invalid_argument(source.path + ": a capture's code is compiled already, so it takes no --max-registers");
  if (!source.include_folders.empty() || !source.definitions.empty() || !source.compiler_flags.empty()) {
    throw std::invalid_argument(source.path + ": -I, -D and --compiler-flag are for files that a compiler reads");
  }
  if (extension == ".ptx" && source.max_registers != 0 && code == isa::CodeChoice::machine) {
    throw std::invalid_argument(source.path + ": --code machine takes no --max-registers; put .maxnreg in the PTX");
  }
  if (extension == ".isa" && (source.max_registers != 0 || code != isa::CodeChoice::automatic)) {
    throw std::invalid_argument(source.path + ": .isa code runs as written, so it takes no --max-registers or --code");
  }
}

}  // namespace

OptionGroup source_options() {
  return {"Compiling",
          {{"-I", "FOLDER", "Look there for included files", true},
           {"-D", "NAME[=VALUE]", "Define a macro", true},
           {"--spec", "NAME=VALUE", "Set a shader's specialisation constant, by its name or id", true},
           {"--max-registers", "N", "Registers that a thread may have; the rest spill"},
           {"--compiler-flag", "FLAG", "Pass it to the compiler, as in --compiler-flag=--use_fast_math", true},
           {"--fatbin", "FILE", "The kernels as `nvcc -fatbin` has compiled them, so that nvcc is not run"}}};
}

void Source::add_options(const Arguments& arguments) {
  for (const std::string& folder : arguments.all("-I")) include_folders.push_back(folder);
  for (const std::string& definition : arguments.all("-D")) definitions.push_back(definition);
  fat_binary = arguments.text("--fatbin").value_or("");
  for (const std::string& text : arguments.all("--spec")) specialisations.push_back(text);
  compiler_flags = arguments.all("--compiler-flag");
  max_registers = static_cast<uint32_t>(
      arguments.integer("--max-registers", least_registers, most_registers).value_or(max_registers));
}

std::string extension_of(const std::string& path) {
  return config::lower_case(std::filesystem::path(path).extension().string());
}

SourceProgram::SourceProgram(const Source& source, isa::CodeChoice code) {
  if (is_shader(source.path)) {
    program_ = load_shaders(source, code);
    return;
  }
  if (!source.specialisations.empty()) throw std::invalid_argument(source.path + ": --spec is for shaders");
  const std::string extension = extension_of(source.path);
  if (extension == capture::file_extension) {
    refuse_unused_options(source, extension, code);
    const std::string bytes = config::read_file(source.path);
    config::at_place(source.path, [&] {
      capture_ = std::make_shared<capture::Capture>(capture::from_bytes(bytes));
      program_ = capture::program_of(*capture_, code);
    });
    return;
  }
  if (extension != ".ptx" && extension != ".isa" && extension != ".cu" && extension != ".cl") {
    throw std::invalid_argument(
        fmt::format("{}: expected a .ptx, .isa, .cu, .cl, .comp, .hlsl or .spv file, a .capture, or a .toml launch "
                    "file. To run a compiled "
                    "program, use "
                    "`warpsim exec -- PROGRAM`",
                    source.path));
  }
  refuse_unused_options(source, extension, code);
  contents_ = config::read_text_file(source.path);
  if (extension == ".isa") {
    program_ = isa::parse_text(contents_, source.path);
  } else if (extension == ".cl") {
    program_ = load_opencl(source, code);
  } else if (extension == ".cu") {
    contents_ = source.fat_binary.empty() ? compile_fat_binary(source) : config::read_file(source.fat_binary);
    program_ = isa::load_fat_binary({std::as_bytes(std::span(contents_))}, source.path, code);
  } else if (code == isa::CodeChoice::machine) {
    program_ = isa::load_ptx(contents_, source.path, code);
  } else {
    const uint32_t registers = source.max_registers != 0 ? source.max_registers : Source::most_registers;
    program_ = isa::ptx::parse({{contents_, source.path}}, {.max_registers = registers});
  }
}

}  // namespace warpsim::cli
