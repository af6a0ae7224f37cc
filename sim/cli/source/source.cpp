#include "sim/cli/source/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <stdexcept>

#include "isa/ptx/ptx.h"
#include "isa/text.h"
#include "sim/cli/source/nvcc.h"
#include "sim/cli/source/opencl.h"
#include "sim/cli/source/shaders.h"
#include "sim/config/input.h"
#include "traces/capture/file.h"

namespace warpsim::cli {
namespace {

enum class Language : uint8_t { ptx, isa, cuda, opencl, shader, spirv, capture };

Language language_of(const std::string& path) {
  using enum Language;
  static const std::map<std::string_view, Language> by_extension{{".ptx", ptx},   {".isa", isa},
                                                                 {".cu", cuda},   {".cl", opencl},
                                                                 {".spv", spirv}, {capture::file_extension, capture}};
  if (const auto found = by_extension.find(extension_of(path)); found != by_extension.end()) return found->second;
  if (is_shader(path)) return shader;
  throw std::invalid_argument(
      path +
      ": expected a .ptx, .isa, .cu, .cl, .comp, .hlsl or .spv file, a .capture, or a .toml launch "
      "file. To run a compiled program, use `warpsim exec -- PROGRAM`");
}

void refuse_unused_options(const Source& source, Language language, isa::CodeChoice code) {
  using enum Language;
  const auto refuse = [&](bool given, std::initializer_list<Language> languages, const char* reason) {
    if (given && std::ranges::count(languages, language) != 0) throw std::invalid_argument(source.path + ": " + reason);
  };
  const bool for_compiler =
      !source.include_folders.empty() || !source.definitions.empty() || !source.compiler_flags.empty();
  const bool registers = source.max_registers != 0;
  const bool any_code = code != isa::CodeChoice::automatic;
  const bool machine = code == isa::CodeChoice::machine;
  refuse(!source.fat_binary.empty(), {ptx, isa, opencl, shader, spirv, capture}, "--fatbin is for .cu files");
  refuse(!source.specialisations.empty(), {ptx, isa, cuda, opencl, capture}, "--spec is for shaders");
  refuse(for_compiler, {ptx, isa, spirv, capture}, "it is already compiled, so it takes no -I, -D or --compiler-flag");
  refuse(registers, {capture}, "a capture's code is compiled already, so it takes no --max-registers");
  refuse(registers && machine, {ptx}, "--code machine takes no --max-registers; put .maxnreg in the PTX");
  refuse(registers || any_code, {isa}, ".isa code runs as written, so it takes no --max-registers or --code");
  refuse(machine, {opencl}, "OpenCL C is compiled only to PTX, so it takes no --code machine");
  refuse(any_code, {shader, spirv}, "a shader has no PTX or machine code, so it takes no --code");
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

void Source::check_include_folders() const {
  for (const std::string& folder : include_folders) {
    if (std::error_code error; !std::filesystem::is_directory(folder, error))
      throw std::invalid_argument(fmt::format("-I {}: there is no such folder", folder));
  }
}

std::string extension_of(const std::string& path) {
  return config::lower_case(std::filesystem::path(path).extension().string());
}

SourceProgram::SourceProgram(const Source& source, isa::CodeChoice code) {
  const Language language = language_of(source.path);
  refuse_unused_options(source, language, code);
  if (language == Language::shader || language == Language::spirv) {
    program_ = load_shaders(source);
    return;
  }
  if (language == Language::capture) {
    const std::string bytes = config::read_file(source.path);
    config::at_place(source.path, [&] {
      capture_ = std::make_shared<capture::Capture>(capture::from_bytes(bytes));
      program_ = capture::program_of(*capture_, code);
    });
    return;
  }

  contents_ = config::read_text_file(source.path);
  if (language == Language::isa) {
    program_ = isa::parse_text(contents_, source.path);
  } else if (language == Language::opencl) {
    program_ = load_opencl(source);
  } else if (language == Language::cuda) {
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
