// Runs the conformance suite on a real GPU: record FOLDER SUITE.fatbin VALUES.bin > expected.txt
// VALUES.bin gets every output, for finding out which values a failing case got wrong.
#include <cuda_runtime.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tests/conformance/suite.h"

using namespace warpsim::conformance;

namespace {

void check(cudaError_t status, const std::string& doing) {
  if (status == cudaSuccess) return;
  std::cerr << doing << ": " << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

void* on_device(const std::vector<uint64_t>& values) {
  void* address = nullptr;
  check(cudaMalloc(&address, values.size() * sizeof(uint64_t)), "allocating");
  check(cudaMemcpy(address, values.data(), values.size() * sizeof(uint64_t), cudaMemcpyDefault), "copying");
  return address;
}

std::vector<uint64_t> run(cudaLibrary_t library, const Batch& batch, void* inputs, void* scratch) {
  std::vector<uint64_t> values(batch.output_columns() * threads);
  void* outputs = on_device(values);
  void* arguments[] = {&inputs, &outputs, &scratch};
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, batch.kernel.c_str()), batch.kernel);
  check(cudaLaunchKernel(kernel, threads / block_threads, block_threads, arguments), batch.kernel);
  check(cudaMemcpy(values.data(), outputs, values.size() * sizeof(uint64_t), cudaMemcpyDefault), batch.kernel);
  check(cudaFree(outputs), batch.kernel);
  return values;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return 2;
  const Suite suite(arguments[1]);
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0), "finding a GPU");
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadFromFile(&library, arguments[2], nullptr, nullptr, 0, nullptr, nullptr, 0), arguments[2]);
  void* const inputs = on_device(suite.inputs());
  void* const scratch = on_device(std::vector<uint64_t>(threads * scratch_bytes / sizeof(uint64_t)));

  std::cout << "# Recorded by record/run on an " << device.name << ", with CUDA " << __CUDACC_VER_MAJOR__ << '.'
            << __CUDACC_VER_MINOR__ << ". Each line has a digest of a case's name, then what is kept of its results.\n";
  std::ofstream all_values(arguments[3], std::ios::binary);
  for (const Batch& batch : suite.batches()) {
    const std::vector<uint64_t> values = run(library, batch, inputs, scratch);
    all_values.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(uint64_t));
    std::span rest(values);
    for (const Case& test : batch.cases) {
      std::cout << std::hex << test.key();
      for (const uint64_t value : summarise(test, rest.first(test.outputs.size() * threads))) std::cout << ' ' << value;
      std::cout << '\n';
      rest = rest.subspan(test.outputs.size() * threads);
    }
  }
}
