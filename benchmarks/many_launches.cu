// Launches a tiny kernel as often as asked, and waits for each: all the time goes in the cost of a launch.
#include "workload.h"

__global__ void increment(int* counts) { ++counts[threadIdx.x]; }

int main(int argc, char** argv) {
  const int launches = argc > 1 ? std::atoi(argv[1]) : 1000;
  int* counts = device_zeros<int>(256);
  for (int i = 0; i < launches; ++i) {
    increment<<<1, 256>>>(counts);
    CHECK(cudaDeviceSynchronize());
  }
  return to_host(counts, 256) == std::vector<int>(256, launches) ? 0 : 1;
}
