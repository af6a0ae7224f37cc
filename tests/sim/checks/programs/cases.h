// Test programs for the checker. A kernel `k<false>` has a bug, and its twin `k<true>` is correct. A comment that
// starts with "<-" gives the kind of what must be reported at its line, and words of the message.
#pragma once

#include <functional>
#include <map>
#include <string>

// Each has 4,096 elements. `out` holds zeros, `in` counts from 0, and `fresh` has never been written.
struct Buffers {
  int* out;
  int* in;
  int* fresh;
};

inline constexpr int elements = 4096;
inline constexpr int block_threads = 64;

using Program = std::function<void(Buffers)>;
using Kernel = void (*)(int* out, int* in, int* fresh);

inline std::map<std::string, Program> buggy_programs;
inline std::map<std::string, Program> correct_programs;

inline Program launching(Kernel kernel, int blocks = 2) {
  return [=](Buffers buffers) { kernel<<<blocks, block_threads>>>(buffers.out, buffers.in, buffers.fresh); };
}

struct Case {
  Case(const char* name, Program buggy, Program correct) {
    if (buggy) buggy_programs[name] = buggy;
    correct_programs[name] = correct;
  }
};

// Each declares a kernel, whose body follows. It is launched as 2 blocks of 64 threads.
#define TWINS(name)                                                             \
  template <bool fixed>                                                         \
  __global__ void name(int* out, int* in, int* fresh);                          \
  const Case name##_case{#name, launching(name<false>), launching(name<true>)}; \
  template <bool fixed>                                                         \
  __global__ void name(int* out, int* in, int* fresh)
#define CORRECT(name)                                      \
  __global__ void name(int* out, int* in, int* fresh);     \
  const Case name##_case{#name, nullptr, launching(name)}; \
  __global__ void name(int* out, int* in, int* fresh)
// The same for a host function.
#define HOST_TWINS(name)                                  \
  template <bool fixed>                                   \
  void name(Buffers buffers);                             \
  const Case name##_case{#name, name<false>, name<true>}; \
  template <bool fixed>                                   \
  void name(Buffers buffers)

__device__ inline int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
