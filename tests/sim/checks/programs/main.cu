// `cases buggy NAME...` or `cases correct [NAME...]`. With no names, it runs them all.
#include <numeric>
#include <vector>

#include "faults.cuh"
#include "masks.cuh"
#include "races.cuh"
#include "unset.cuh"

void run(const Program& program) {
  std::vector<int> counting(elements);
  std::iota(counting.begin(), counting.end(), 0);
  const size_t bytes = elements * sizeof(int);
  Buffers buffers{};
  for (int** buffer : {&buffers.out, &buffers.in, &buffers.fresh}) cudaMalloc(buffer, bytes);
  cudaMemset(buffers.out, 0, bytes);
  cudaMemcpy(buffers.in, counting.data(), bytes, cudaMemcpyHostToDevice);
  program(buffers);
  cudaDeviceSynchronize();
  for (int* buffer : {buffers.out, buffers.in, buffers.fresh}) cudaFree(buffer);
}

int main(int count, char** words) {
  const auto& programs = std::string(words[1]) == "buggy" ? buggy_programs : correct_programs;
  for (int i = 2; i < count; ++i) run(programs.at(words[i]));
  for (const auto& [name, program] : programs) {
    if (count == 2) run(program);
  }
  return cudaGetLastError();
}
