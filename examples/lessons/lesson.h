// The host code that the lessons share. It is plain CUDA, so every lesson runs on a real GPU too.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

// Stops the program if a CUDA call has failed.
inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

// Whether the program's argument is "fast" rather than "slow".
inline bool wants_fast(int argc, char** argv) {
  if (argc == 2 && std::strcmp(argv[1], "slow") == 0) return false;
  if (argc == 2 && std::strcmp(argv[1], "fast") == 0) return true;
  std::fprintf(stderr, "Say which kernel to run: warpsim run lesson.cu -- slow (or fast)\n");
  std::exit(2);
}

// Stops the program unless every values[i] equals expected(i).
template <class T, class Formula>
void expect(const T* values, int size, Formula expected) {
  for (int i = 0; i < size; ++i) {
    const T wanted = expected(i);
    if (values[i] == wanted) continue;
    std::printf("Wrong: result %d is %.10g, and should be %.10g\n", i, 1.0 * values[i], 1.0 * wanted);
    std::exit(1);
  }
  std::printf("The results are right.\n\n");
}

// An array in the GPU's global memory. A kernel takes it as a pointer.
template <class T>
class DeviceArray {
 public:
  // Element i starts as initial(i).
  template <class Formula>
  DeviceArray(int size, Formula initial) : size_(size), host_(new T[size]) {
    for (int i = 0; i < size; ++i) host_[i] = initial(i);
    check(cudaMalloc(&device_, size * sizeof(T)));
    check(cudaMemcpy(device_, host_, size * sizeof(T), cudaMemcpyHostToDevice));
  }
  explicit DeviceArray(int size) : DeviceArray(size, [](int) { return T{}; }) {}
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() {
    cudaFree(device_);
    delete[] host_;
  }

  operator T*() const { return device_; }

  // Waits for the kernels, and checks what they have left in it.
  template <class Formula>
  void expect(Formula expected) {
    check(cudaGetLastError());
    check(cudaMemcpy(host_, device_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    ::expect(host_, size_, expected);
  }

 private:
  int size_;
  T* host_;
  T* device_ = nullptr;
};

// The microseconds that the GPU takes over the work that `enqueue` gives it, on any streams.
template <class Work>
float microseconds(Work enqueue) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  enqueue();
  check(cudaEventRecord(end));  // In the default stream, which waits for the others.
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  return 1000 * milliseconds;
}
