// The functions that compiled CUDA calls without defining them, because the driver links them in.
#pragma once

#include <optional>
#include <string_view>

#include "isa/instruction.h"

namespace warpsim::isa {

// The modifier of the `syscall` that stands for the function, if one does.
inline std::optional<Modifier> service_named(std::string_view function) {
  if (function == "vprintf") return Modifier::vprintf;
  if (function == "malloc") return Modifier::malloc;
  if (function == "free") return Modifier::free;
  if (function == "__assertfail") return Modifier::assert_;
  return std::nullopt;
}

// Whether it is one of those by which device code launches kernels or graphs.
inline bool is_device_runtime(std::string_view function) {
  return function.starts_with("cudaLaunchDevice") || function.starts_with("__cudaCDP") ||
         function.starts_with("cudaGetParameterBuffer") || function.starts_with("cudaGraph");
}

}  // namespace warpsim::isa
