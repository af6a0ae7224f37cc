// Streams, events, callbacks and host threads. This file is built with a default stream for each thread.
#include <chrono>
#include <thread>

#include "check.h"

namespace {

__global__ void spin_for(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__global__ void wait_for(const volatile int* flag) {
  while (*flag == 0) {
  }
}

volatile int* new_flag() {
  int* flag = nullptr;
  OK(cudaMallocHost(&flag, sizeof(int)));
  *flag = 0;
  return flag;
}

const Case order("stream_order", [] {
  int* number = to_device(iota(1));
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream(cudaStreamNonBlocking);
  cudaEvent_t event = new_event(cudaEventDisableTiming);
  spin_for<<<1, 1, 0, first>>>(20000);
  append_digit<<<1, 1, 0, first>>>(number, 1);
  append_digit<<<1, 1, 0, cudaStreamLegacy>>>(number, 2);
  append_digit<<<1, 1, 0, first>>>(number, 3);
  OK(cudaEventRecord(event, first));
  OK(cudaStreamDestroy(first));
  OK(cudaStreamWaitEvent(second, event));
  append_digit<<<1, 1, 0, second>>>(number, 4);
  OK(cudaStreamSynchronize(second));
  EQUAL(to_host(number, 1)[0], 1234);

  int least = 0;
  int greatest = 0;
  int priority = 0;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&first, cudaStreamDefault, -100));
  OK(cudaStreamGetPriority(first, &priority));
  CHECK(least == 0 && greatest == -5 && priority == -5);
});

const Case queries("queries", [] {
  volatile int* flag = new_flag();
  cudaStream_t stream = new_stream();
  cudaEvent_t start = new_event();
  cudaEvent_t end = new_event();
  float milliseconds = 0;
  OK(cudaEventQuery(start));
  FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  OK(cudaEventRecord(start, stream));
  wait_for<<<1, 1, 0, stream>>>(flag);
  OK(cudaEventRecord(end, stream));
  EQUAL(cudaStreamQuery(stream), cudaErrorNotReady);
  EQUAL(cudaEventQuery(end), cudaErrorNotReady);
  EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  OK(cudaGetLastError());
  *flag = 1;
  while (cudaEventQuery(end) == cudaErrorNotReady) {
  }
  OK(cudaStreamQuery(stream));
});

const Case elapsed("elapsed_time", [] {
  int kilohertz = 0;
  OK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  cudaEvent_t start = new_event();
  cudaEvent_t end = new_event();
  spin_for<<<1, 1>>>(1);
  OK(cudaEventRecord(start));
  spin_for<<<1, 1>>>(kilohertz);
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds >= 0.99F && milliseconds < 1.5F);
});

const Case callbacks("callbacks", [] {
  int* number = const_cast<int*>(new_flag());
  cudaStream_t stream = new_stream();
  append_digit<<<1, 1, 0, stream>>>(number, 1);
  OK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 7; }, number));
  append_digit<<<1, 1, 0, stream>>>(number, 3);
  OK(cudaStreamAddCallback(
      stream,
      [](cudaStream_t, cudaError_t status, void* data) {
        OK(status);
        EQUAL(cudaDeviceSynchronize(), cudaErrorNotPermitted);
        *static_cast<int*>(data) += 100;
      },
      number, 0));
  OK(cudaStreamSynchronize(stream));
  EQUAL(*number, 173);
});

const Case polling("host_that_polls", [] {
  volatile int* flag = new_flag();
  append_digit<<<1, 1>>>(const_cast<int*>(flag), 8);
  while (*flag == 0) std::this_thread::yield();
  EQUAL(*flag, 8);
});

const Case per_thread("per_thread_default", [] {
  unsigned long long own = 0;
  unsigned long long named = 0;
  unsigned long long legacy = 0;
  unsigned long long other = 0;
  OK(cudaStreamGetId(nullptr, &own));
  OK(cudaStreamGetId(cudaStreamPerThread, &named));
  OK(cudaStreamGetId(cudaStreamLegacy, &legacy));
  std::thread([&] { OK(cudaStreamGetId(nullptr, &other)); }).join();
  CHECK(own == named && own != legacy && own != other);
});

const Case threads("host_threads", [] {
  std::vector<std::thread> workers;
  for (int digit = 1; digit <= 4; ++digit) {
    workers.emplace_back([digit] {
      int* number = to_device(iota(1));
      for (int count = 0; count < 3; ++count) append_digit<<<1, 1>>>(number, digit);
      EQUAL(to_host(number, 1)[0], 111 * digit);
      EQUAL(cudaSetDevice(-1), cudaErrorInvalidDevice);
    });
  }
  for (std::thread& worker : workers) worker.join();
  OK(cudaGetLastError());
});

// One thread waits for a kernel that waits for another thread's.
const Case blocked("thread_that_waits_for_another", [] {
  int* flag = to_device(iota(1));
  append_digit<<<1, 1>>>(flag, 0);  // A real GPU cannot load a kernel while another runs.
  OK(cudaDeviceSynchronize());
  wait_for<<<1, 1>>>(flag);
  std::thread late([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    append_digit<<<1, 1>>>(flag, 1);
  });
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  late.join();
  EQUAL(to_host(flag, 1)[0], 1);
});

}  // namespace
