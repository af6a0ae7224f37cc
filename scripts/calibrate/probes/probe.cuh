// What the probe programs share: choosing readings by name, printing them, and timing code on the device.
//
// `./program [PREFIX...]` takes the readings whose names start with a prefix (all, if there is none), ROUNDS times.
// It prints `reading NAME VALUE`, `trace NAME VALUE...` for a series to look at, and `launch NAME` before each
// launch that is timed from outside, by Nsight Compute or by the simulator's report.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "instructions.cuh"

constexpr int kibi = 1024;
constexpr int mebi = kibi * kibi;
constexpr int warp_size = 32;
constexpr int line_bytes = 128;
constexpr int sector_bytes = 32;
constexpr unsigned all_lanes = ~0u;

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

inline int sm_count() { return attribute(cudaDevAttrMultiProcessorCount); }

// Device memory, zeroed.
template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count) : count_(count) {
    check(cudaMalloc(&data_, count * sizeof(T)));
    check(cudaMemset(data_, 0, count * sizeof(T)));
  }
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    check(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  operator T*() const { return data_; }
  std::vector<T> read() const {
    check(cudaGetLastError());
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

// A reading's name, formatted as by printf.
struct Name : std::string {
  Name(const char* text) : std::string(text) {}
  template <class... Values>
  Name(const char* format, Values... values) {
    char text[128];
    std::snprintf(text, sizeof text, format, values...);
    assign(text);
  }
};

inline std::vector<std::string> prefixes;

// A probe with several readings runs when any of them is asked for.
inline bool wanted(const std::string& name) {
  const auto matches = [&](const std::string& prefix) {
    return name.find(prefix) == 0 || prefix.find(name + ".") == 0;
  };
  return prefixes.empty() || std::any_of(prefixes.begin(), prefixes.end(), matches);
}

inline void report(const std::string& name, double value) { std::printf("reading %s %.10g\n", name.c_str(), value); }

inline void trace(const std::string& name, const std::vector<u32>& values) {
  std::printf("trace %s", name.c_str());
  for (const u32 value : values) std::printf(" %u", value);
  std::printf("\n");
}

template <class Measure>
void probe(const Name& name, Measure measure) {
  if (wanted(name)) report(name, measure());
}

// `launch` launches exactly one kernel.
template <class Launch>
void profile(const Name& name, Launch launch) {
  if (!wanted(name)) return;
  std::printf("launch %s\n", name.c_str());
  launch();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

inline double mean(const std::vector<u32>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

inline double percentile(std::vector<u32> values, int percent) {
  std::sort(values.begin(), values.end());
  return values[(values.size() - 1) * percent / 100];
}

// Each program defines this.
void take_readings();

int main(int argc, char** argv) {
  prefixes.assign(argv + 1, argv + argc);
  const char* rounds = std::getenv("ROUNDS");
  for (int left = rounds ? std::atoi(rounds) : 1; left > 0; --left) take_readings();
}

// Where a kernel leaves its time, and values that the compiler must not drop.
struct Stopwatch {
  u32* cycles;  // by block
  int rounds;
  u32 zero;  // which the compiler cannot know

  // Runs `body` `rounds` times to warm the caches, then times as many again, until the block's last warp is done.
  template <class Body>
  __device__ void time(Body body) const {
    u32 start = 0;
#pragma unroll 1
    for (u32 pass = zero; pass < 2; ++pass) {
      start = now();
#pragma unroll 1
      for (int round = 0; round < rounds; ++round) body();
      wait_for_block();
    }
    const u32 end = now();
    if (threadIdx.x == 0) cycles[blockIdx.x] = end - start;
  }

  template <class T>
  __device__ void keep(const T& value, int slot = 0) const {
    if (zero) reinterpret_cast<T*>(cycles)[threadIdx.x + slot * zero] = value;
  }
};

// The cycles that one round takes in a kernel whose first parameter is a Stopwatch.
template <class Kernel, class... Arguments>
double cycles_per_round(Kernel kernel, int threads, int rounds, Arguments&&... arguments) {
  const Buffer<u32> cycles(1);
  kernel<<<1, threads>>>(Stopwatch{cycles, rounds, 0}, arguments...);
  return mean(cycles.read()) / rounds;
}
