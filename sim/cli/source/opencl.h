// OpenCL C, through clang and libclc. A missing compiler or a failed compilation is a std::invalid_argument.
#pragma once

#include <memory>

#include "sim/cli/source/source.h"

namespace warpsim::cli {

std::unique_ptr<isa::Program> load_opencl(const Source& source);

}  // namespace warpsim::cli
