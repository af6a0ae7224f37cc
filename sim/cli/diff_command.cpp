// `warpsim diff`.
#include <stdexcept>

#include "sim/cli/command.h"

namespace warpsim::cli {

Command diff_command() {
  return {.name = "diff", .summary = "Not built yet", .examples = {""}, .run = [](const Arguments&) -> int {
            throw std::invalid_argument("diff is not built yet");
          }};
}

}  // namespace warpsim::cli
