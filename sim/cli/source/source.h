// The file that holds the kernels, and how it is to be compiled.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "isa/binary/fat_binary.h"
#include "sim/cli/command_line.h"

namespace warpsim::capture {
struct Capture;
}

namespace warpsim::cli {

struct Source {
  static constexpr uint32_t least_registers = 16;
  static constexpr uint32_t most_registers = 255;

  // Adds what source_options() say.
  void add_options(const Arguments& arguments);
  // Throws std::invalid_argument if one is not there.
  void check_include_folders() const;

  std::string path;
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;
  std::vector<std::string> compiler_flags;
  uint32_t max_registers = 0;  // 0 leaves it to the compiler.
  std::string fat_binary;      // A file that holds it compiled already, if any.

  // A shader is compiled for the way in which it is launched.
  std::vector<std::string> specialisations;  // As "NAME=VALUE".
  std::vector<std::string> kernels;          // As they were typed.
  isa::Dim3 block{0, 0, 0};
};

// -I, -D, --spec, --max-registers, --compiler-flag and --fatbin.
OptionGroup source_options();

// In lower case, with its dot.
std::string extension_of(const std::string& path);

// The kernels of a file in any language, or of a capture. All bad input is a std::invalid_argument.
class SourceProgram {
 public:
  SourceProgram(const Source& source, isa::CodeChoice code);

  // It may be moved out, but must not outlive this object.
  std::unique_ptr<isa::Program>& program() { return program_; }
  // Null unless the file is one.
  [[nodiscard]] const std::shared_ptr<const capture::Capture>& capture() const { return capture_; }

 private:
  std::string contents_;  // The text or the fat binary, which the program refers to.
  std::unique_ptr<isa::Program> program_;
  std::shared_ptr<const capture::Capture> capture_;
};

}  // namespace warpsim::cli
