// Khronos's declarations, and how a call fails with one of their codes.
#pragma once

// Only so is the whole of a loader's dispatch table declared.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>

#include <string>

namespace warpsim::opencl {

// Ends an API call, which returns the code.
struct Failure {
  cl_int code;
  std::string reason;  // Where the code alone would leave people guessing. It becomes a note in the report.
};

inline void require(bool condition, cl_int code = CL_INVALID_VALUE) {
  if (!condition) throw Failure{code};
}

}  // namespace warpsim::opencl
