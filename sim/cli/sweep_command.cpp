// `warpsim sweep`.
#include <stdexcept>

#include "sim/cli/command.h"

namespace warpsim::cli {

Command sweep_command() {
  return {.name = "sweep", .summary = "Not built yet", .examples = {""}, .run = [](const Arguments&) -> int {
            throw std::invalid_argument("sweep is not built yet");
          }};
}

}  // namespace warpsim::cli
