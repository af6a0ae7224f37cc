// Start-up and <<<...>>>: the calls that nvcc writes into a program.
#include <array>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

struct CallConfiguration {
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes = 0;
  Stream* stream = nullptr;
};

// A launch's arguments are worked out after its configuration is pushed, and may themselves launch kernels.
thread_local std::array<CallConfiguration, 32> configurations;
thread_local size_t pushed = 0;

}  // namespace

extern "C" {

Binary* __cudaRegisterFatBinary(const abi::FatBinaryWrapper* wrapper) { return &register_binary(*wrapper); }

void __cudaRegisterFatBinaryEnd(Binary* binary) { publish_binary(*binary); }

void __cudaUnregisterFatBinary(Binary* binary) { unregister_binary(*binary); }

// These three have further arguments, which say nothing that the device code does not.
void __cudaRegisterFunction(Binary* binary, const void* host, const char* /*address*/, const char* name) {
  binary->kernels.push_back({host, name});
}

void __cudaRegisterVar(Binary* binary, const void* host, const char* /*address*/, const char* name) {
  binary->variables.push_back({host, name});
}

void __cudaRegisterManagedVar(Binary* binary, void** pointer, const char* /*address*/, const char* name) {
  binary->managed.push_back({pointer, name});
}

// Host code calls this before it first touches a managed variable.
char __cudaInitModule(Binary* binary) {
  return static_cast<char>(query([&](Runtime& runtime) { runtime.loader.load(*binary); }) == Error::success);
}

Error __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream* stream) {
  if (pushed == configurations.size()) return call([](Runtime&) { refuse("launches nested so deep in arguments"); });
  configurations[pushed++] = {grid, block, shared_bytes, stream};
  return Error::success;
}

Error __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared_bytes, Stream** stream) {
  if (pushed == 0) return call([](Runtime&) { throw Failure{Error::missing_configuration}; });
  const CallConfiguration& last = configurations[--pushed];
  *grid = last.grid;
  *block = last.block;
  *shared_bytes = last.shared_bytes;
  *stream = last.stream;
  return Error::success;
}

}  // extern "C"
}  // namespace warpsim::cuda
