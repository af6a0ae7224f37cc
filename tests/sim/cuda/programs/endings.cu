// Programs that end badly or oddly, one a case. The tests look at what `warpsim exec` makes of each.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdlib>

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

}  // namespace
