// `warpsim debug`.
#include <stdexcept>

#include "sim/cli/command.h"

namespace warpsim::cli {

Command debug_command() {
  return {.name = "debug", .summary = "Not built yet", .examples = {""}, .run = [](const Arguments&) -> int {
            throw std::invalid_argument("debug is not built yet");
          }};
}

}  // namespace warpsim::cli
