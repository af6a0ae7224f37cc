// `warpsim run`: one kernel, a launch file, or a whole CUDA program from its source.
#include "sim/cli/command.h"
#include "sim/cli/workload.h"

namespace warpsim::cli {

Command run_command() {
  return {.name = "run",
          .summary = "Simulate a kernel, a shader, a launch file, a capture or a CUDA source file",
          .usage = {"FILE.ptx|.isa|.cu --grid X --block X --arg VALUE ... [options]",
                    "FILE.cl --global X [--local X] --arg VALUE ... [options]",
                    "FILE.comp|.hlsl|.spv --grid X --arg VALUE ... [options]",
                    "LAUNCH_FILE.toml|FILE.capture [options]", "PROGRAM.cu [options] [-- its arguments]"},
          .examples = {"examples/vec_add.ptx --grid 4 --block 256 --print 2:8 \\\n      --arg f32x1000=iota --arg "
                       "f32x1000=0.5 --arg f32x1000=0 --arg i32=1000",
                       "examples/reduction.toml --set sm.count=4 --json report.json",
                       "examples/vector_add.cu --require 'cycles<=9000'"},
          .options = workload_options(),
          .run = [](const Arguments& arguments) { return simulate(arguments, stdout); },
          .passes_words_on = true};
}

}  // namespace warpsim::cli
