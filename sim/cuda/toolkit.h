// What differs between the toolkits, besides the forms of some calls. Each has a library, and a file in toolkits/.
#pragma once

#include "sim/cuda/error.h"

namespace warpsim::cuda {

struct Toolkit {
  int version;
  Error bad_shape;     // For a launch whose grid or block is out of range.
  Error not_a_kernel;  // For the address of something else.
};

extern const Toolkit toolkit;

}  // namespace warpsim::cuda
