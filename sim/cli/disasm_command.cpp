// `warpsim disasm`: kernels as the simulator runs them.
#include <fmt/core.h>

#include "isa/text.h"
#include "sim/cli/command.h"
#include "sim/cli/launch/launch_file.h"
#include "sim/cli/simulation.h"
#include "sim/config/input.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

int disassemble(const Arguments& arguments) {
  SourceProgram source(source_of(arguments), session::read_code_option(arguments));
  const isa::Program& program = *source.program();
  size_t first = 0;
  size_t end = program.kernels().size();
  if (arguments.has("--kernel") || end == 0) {
    first = config::at_place(arguments.file(), [&] {
      return session::find_kernel(program.kernels(), arguments.text("--kernel").value_or(""));
    });
    end = first + 1;
  }
  for (const isa::Variable& variable : program.variables()) fmt::print("{}", isa::to_text(variable));
  for (size_t i = first; i < end; ++i) {
    const isa::Kernel kernel = program.lower(i);
    fmt::print("{}// {}\n{}", i == first && program.variables().empty() ? "" : "\n",
               session::signature_text(kernel.signature), isa::to_text(kernel));
  }
  return 0;
}

}  // namespace

Command disasm_command() {
  return {.name = "disasm",
          .summary = "Print kernels in warpsim's own instruction set, as a .isa file that `run` reads",
          .usage = {"FILE [options]"},
          .examples = {"examples/vec_add.ptx", "examples/vector_add.cu --code machine > vector_add.isa"},
          .options = {{"What to print", {{"--kernel", "NAME", "Only this kernel"}, session::code_option()}},
                      source_options()},
          .run = disassemble};
}

}  // namespace warpsim::cli
