// What `warpsim run` adds to a capture: buffers to print, save or check, and a comparison with the original.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/cli/launch/plan.h"
#include "sim/cli/launch/storage.h"
#include "traces/capture/capture.h"

namespace warpsim::cli {

// For each argument that points into an allocation, the rest of that allocation. Its type is its parameter's, or
// else that of what the plan expects of it, or else bytes.
std::vector<std::optional<Object>> captured_buffers(const Plan& plan, const exec::Memory& memory);

// A sentence or two, on the results and the cycles of the launch when it was captured.
std::string against_original(const capture::Original& original, const exec::Memory& memory);

}  // namespace warpsim::cli
