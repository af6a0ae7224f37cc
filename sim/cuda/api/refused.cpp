// Every other symbol of libcudart. The build writes their definitions from refused.txt.
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

auto refusal_of(const char* feature) {
  return [feature](Runtime&) { refuse(feature); };
}

}  // namespace

extern "C" {
#include "refused.inc"
}

}  // namespace warpsim::cuda
