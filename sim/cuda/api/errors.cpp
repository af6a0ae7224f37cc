// Errors and versions.
#include <utility>

#include "sim/cuda/process.h"

namespace warpsim::cuda {

extern "C" {

Error cudaGetLastError() { return std::exchange(last_error(), Error::success); }

Error cudaPeekAtLastError() { return last_error(); }

const char* cudaGetErrorName(Error error) { return name_of(error); }

const char* cudaGetErrorString(Error error) { return description_of(error); }

Error cudaRuntimeGetVersion(int* version) {
  return query([&](Runtime&) { given(version) = toolkit.version; });
}

Error cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

}  // extern "C"
}  // namespace warpsim::cuda
