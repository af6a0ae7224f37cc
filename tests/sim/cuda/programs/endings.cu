// Programs that end badly or oddly, one a case. The tests look at what `warpsim exec` makes of each.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "check.h"

namespace {

__global__ void fail_assertion(int value) { assert(value == 0); }
__global__ void say_hello() { printf("hello from the device\n"); }
__global__ void __cluster_dims__(2, 1, 1) run_in_pairs() {}
__global__ void spin(const volatile int* flag) {
  while (*flag == 0) {
  }
}

void launch_one() {
  append_digit<<<1, 1>>>(to_device(iota(1)), 1);
  OK(cudaDeviceSynchronize());
}

// After a fault, every call that needs the device returns its error.
void check_sticky(cudaError_t error) {
  OK(cudaGetLastError());
  EQUAL(cudaDeviceSynchronize(), error);
  EQUAL(cudaGetLastError(), error);
  OK(cudaGetLastError());
  void* pointer = nullptr;
  EQUAL(cudaMalloc(&pointer, 4), error);
  int count = 0;
  OK(cudaGetDeviceCount(&count));
  OK(cudaDeviceReset());
  EQUAL(cudaMalloc(&pointer, 4), cudaErrorDevicesUnavailable);
  if (failures == 0) std::puts("sticky");
}

const Case wild("wild_pointer", [] {
  launch_one();
  append_digit<<<1, 1>>>(nullptr, 1);
  check_sticky(cudaErrorIllegalAddress);
});

const Case misaligned("misaligned", [] {
  append_digit<<<1, 1>>>(reinterpret_cast<int*>(to_device(std::vector<char>(8)) + 1), 1);
  check_sticky(cudaErrorMisalignedAddress);
});

const Case assertion("assertion", [] {
  fail_assertion<<<1, 1>>>(1);
  check_sticky(cudaErrorAssert);
});

const Case blocking("blocking_launch", [] {
  append_digit<<<1, 1>>>(nullptr, 1);
  std::puts(cudaGetErrorName(cudaGetLastError()));
});

const Case unseen("fault_at_exit", [] { append_digit<<<1, 1>>>(nullptr, 1); });

const Case unchecked("fault_after_ignored_error", [] {
  int* values = nullptr;
  cudaMalloc(&values, size_t{1} << 50U);
  append_digit<<<1, 1>>>(values, 1);
});

const Case print("print_at_exit", [] { say_hello<<<1, 1>>>(); });

const Case endless("endless", [] {
  spin<<<1, 1>>>(to_device(iota(1)));
  cudaDeviceSynchronize();
});

const Case dereference("host_dereference", [] {
  launch_one();
  std::printf("%d\n", *to_device(iota(1)));
});

const Case crash("crash", [] {
  launch_one();
  raise(SIGSEGV);
});

const Case status("own_status", [] {
  launch_one();
  _exit(42);
});

const Case ignored("ignored_error", [] { append_digit<<<1, 2000>>>(nullptr, 1); });

// CUDA leaves this undefined.
const Case stale("destroyed_graph", [] {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaUserObject_t object = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
  OK(cudaUserObjectCreate(&object, &graph, [](void*) {}, 1, cudaUserObjectNoDestructorSync));
  OK(cudaUserObjectRelease(object));
  OK(cudaGraphDestroy(graph));
  cudaGraphExec_t instance = nullptr;
  FAILS(cudaGraphInstantiate(&instance, graph, 0), cudaErrorInvalidValue);
  FAILS(cudaGraphDestroyNode(node), cudaErrorInvalidValue);
  FAILS(cudaUserObjectRetain(object), cudaErrorInvalidValue);
});

const Case forks("fork", [] {
  append_digit<<<1, 1>>>(to_device(iota(1)), 1);
  if (fork() == 0) std::exit(cudaDeviceSynchronize());
  int child = 0;
  wait(&child);
  EQUAL(WEXITSTATUS(child), cudaErrorInitializationError);
});

const Case unsupported("unsupported_call", [] {
  launch_one();
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, nullptr);
});

const Case cluster("cluster", [] {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t configuration{2, 1, 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&configuration, say_hello);
});

const Case clustered("kernel_with_clusters", [] { run_in_pairs<<<2, 1>>>(); });

// The library is loaded, unloaded and loaded again, perhaps at the same address.
const Case library("library", [] {
  for (int round = 0; round < 2; ++round) {
    void* handle = dlopen(std::getenv("LIBRARY"), RTLD_NOW);
    EQUAL(reinterpret_cast<int (*)(int)>(dlsym(handle, "triple_on_device"))(7), 21);
    dlclose(handle);
  }
});

// Each of these calls waits for a kernel, which waits for a thread that must get into the runtime first.
const Case kernel_that_waits("wait_for_a_kernel_that_waits", [] {
  int* flag = nullptr;
  OK(cudaMallocHost(&flag, sizeof(int)));
  int* memory = to_device(iota(1));
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  OK(cudaMallocArray(&array, &format, 4));
  const std::function<cudaError_t()> waits[] = {[&] { return cudaFree(memory); }, [&] { return cudaFreeArray(array); },
                                                cudaDeviceReset};
  for (const auto& wait : waits) {
    *flag = 0;
    spin<<<1, 1>>>(flag);
    std::thread late([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      int count = 0;
      OK(cudaGetDeviceCount(&count));
      *static_cast<volatile int*>(flag) = 1;
    });
    OK(wait());
    late.join();
  }
});

// The device is never idle: each of these kernels is let go only once the next is queued.
const Case endless_launches("wait_beside_endless_launches", [] {
  constexpr int most = 1000;
  int* flags = nullptr;
  OK(cudaMallocHost(&flags, most * sizeof(int)));
  std::fill_n(flags, most, 0);
  int* number = to_device(iota(1));
  cudaStream_t busy = new_stream(cudaStreamNonBlocking);
  cudaStream_t gone = new_stream(cudaStreamNonBlocking);
  append_digit<<<1, 1, 0, gone>>>(flags + most - 1, 7);
  OK(cudaStreamDestroy(gone));
  spin<<<1, 1, 0, busy>>>(flags);
  std::atomic<bool> freed = false;
  std::thread feeder([&] {
    int next = 1;
    for (; !freed && next < most - 1; ++next) {
      spin<<<1, 1, 0, busy>>>(flags + next);
      static_cast<volatile int*>(flags)[next - 1] = 1;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    static_cast<volatile int*>(flags)[next - 1] = 1;
    CHECK(freed);
  });
  OK(cudaFree(number));
  EQUAL(flags[most - 1], 7);
  freed = true;
  feeder.join();
  OK(cudaDeviceSynchronize());
});

// The callback needs a mutex that the host holds during its calls.
const Case blocked_callbacks("blocked_callbacks", [] {
  static std::mutex mutex;
  int* number = nullptr;
  OK(cudaMallocHost(&number, sizeof(int)));
  *number = 0;
  cudaStream_t held = new_stream(cudaStreamNonBlocking);
  cudaStream_t other = new_stream(cudaStreamNonBlocking);
  const auto append_two = [](void* data) {
    const std::lock_guard<std::mutex> lock(mutex);
    *static_cast<int*>(data) = *static_cast<int*>(data) * 10 + 2;
  };
  for (int round = 0; round < 2; ++round) {
    mutex.lock();
    OK(cudaLaunchHostFunc(held, append_two, number));
    append_digit<<<1, 1, 0, held>>>(number, 3);
    EQUAL(cudaStreamQuery(held), cudaErrorNotReady);
    append_digit<<<1, 1, 0, other>>>(number, 1);
    OK(cudaStreamSynchronize(other));
    mutex.unlock();
    OK(cudaStreamSynchronize(held));
  }
  EQUAL(*number, 123123);
});

}  // namespace
