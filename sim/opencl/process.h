// How a program enters the platform: from any thread, one at a time, with failures turned into codes and reports.
#pragma once

#include <functional>
#include <type_traits>

#include "sim/opencl/runtime.h"

namespace warpsim::opencl {

// Runs the API call `name` and then the callbacks that are due, and returns the code of the Failure or fault that it
// throws. Any other exception stops the run with a message.
cl_int call(const std::function<void(Runtime&)>& body, const char* name = __builtin_FUNCTION());

// Likewise, for a call that returns what it makes, or else null.
template <class Make>
auto create(cl_int* error, const Make& make, const char* name = __builtin_FUNCTION()) {
  std::invoke_result_t<Make, Runtime&> made = nullptr;
  const cl_int code = call([&](Runtime& runtime) { made = make(runtime); }, name);
  if (error != nullptr) *error = code;
  return made;
}

// For use inside a call. Meanwhile the device runs, and so may callbacks and other threads' calls.
void wait_until(const std::function<bool()>& done);

}  // namespace warpsim::opencl
