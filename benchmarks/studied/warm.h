// A third size, `./name warm`: many launches, timed by CUDA events with warm caches and no profiler.
#pragma once

#include "../workload.h"

inline bool is_warm(int argc, char** argv) { return argc > 1 && std::strcmp(argv[1], "warm") == 0; }

// Makes the launches. If `warm`, makes them again, and prints how long that took.
template <class Launches>
void run(bool warm, Launches launches) {
  launches();
  if (!warm) return;
  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaEventRecord(start));
  launches();
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  float milliseconds = 0;
  CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  std::printf("warm_microseconds %.1f\n", 1000 * milliseconds);
}
