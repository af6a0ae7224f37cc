// What the test programs share. Each checks itself, and passes on a real H100 too.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

inline int failures = 0;

inline void check_equal(long long actual, long long expected, const char* text, const char* file, int line) {
  if (actual == expected) return;
  std::printf("%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
  ++failures;
}

#define EQUAL(actual, expected) check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK(...) check_equal(static_cast<bool>(__VA_ARGS__), true, #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) check_equal((__VA_ARGS__), cudaSuccess, #__VA_ARGS__, __FILE__, __LINE__)
// The call fails with `error`, which becomes the last error.
#define FAILS(call, error) (EQUAL(call, error), EQUAL(cudaGetLastError(), error))

// `./program NAME` runs one case, and `./program` lists them.
inline std::map<std::string, void (*)()> cases;

struct Case {
  Case(const char* name, void (*body)()) { cases[name] = body; }
};

inline std::vector<int> iota(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
T* to_device(const std::vector<T>& values) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, values.size() * sizeof(T)));
  OK(cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return pointer;
}

template <class T>
std::vector<T> to_host(const T* pointer, size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreateWithFlags(&event, flags));
  return event;
}

// Appends a decimal digit, so that the result spells the order in which launches ran.
static __global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }
