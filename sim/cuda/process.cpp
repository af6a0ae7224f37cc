// The life of the runtime in a process: its lock, its start and end, and the thread that serves a host that polls.
#include "sim/cuda/process.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include "sim/session/folder.h"

namespace warpsim::cuda {
namespace {

using namespace std::chrono_literals;

// How long the host must leave queued work alone before the device runs unasked: at first, and once it has.
constexpr auto first_patience = 500ms;
constexpr auto later_patience = 5ms;

// A lock that a long holder can share, a slice of time at a time.
class Turns {
 public:
  void lock() {
    ++waiting_;
    mutex_.lock();
    --waiting_;
    ++taken_;
    wanted_since_.reset();
  }
  void unlock() { mutex_.unlock(); }

  // For the holder: whether another thread has waited long enough.
  bool due() {
    if (waiting_ == 0) return false;
    const auto now = std::chrono::steady_clock::now();
    if (!wanted_since_) wanted_since_ = now;
    return now - *wanted_since_ > 1ms;
  }
  // Lets one waiting thread go first.
  void pass() {
    const uint64_t taken = taken_;
    unlock();
    while (taken_ == taken) std::this_thread::yield();
    lock();
  }

 private:
  std::mutex mutex_;
  std::atomic<int> waiting_ = 0;
  std::atomic<uint64_t> taken_ = 0;
  std::optional<std::chrono::steady_clock::time_point> wanted_since_;
};

struct Process {
  Turns turns;
  std::list<Binary> binaries;
  std::unique_ptr<session::Gpu> gpu;
  std::unique_ptr<Runtime> runtime;
  bool forked = false;  // After the runtime started, which leaves the child with no device.
  bool watching = false;
  std::atomic<uint64_t> activity = 0;  // Counts the starts and ends of calls that use the device.
  std::atomic<int> calls_under_way = 0;
  struct sigaction on_segmentation_fault{};
};

Process process;
thread_local Error thread_error = Error::success;
thread_local bool inside_runtime = false;

[[noreturn]] void stop(const std::exception& error, int status) {
  std::fflush(stdout);
  try {
    if (process.gpu) {
      process.gpu->fail(error);
      process.gpu->finish();
      _exit(status);
    }
  } catch (const std::exception& unwritable) {
    fmt::print(stderr, "warpsim: {}\n", unwritable.what());
  }
  fmt::print(stderr, "warpsim: {}\n", error.what());
  _exit(status);
}

// The thread that gets here was running the program's code, and will never go back, so it may allocate.
void explain_device_pointer(int signal, siginfo_t* info, void* context) {
  const exec::Address address = address_of(info->si_addr);
  if (process.runtime->storage.memory().in_device_range(address)) {
    stop(exec::Fault(exec::Fault::Kind::out_of_bounds,
                     fmt::format("{}: host code dereferenced the device pointer {:#x}; copy the data with cudaMemcpy, "
                                 "or allocate it with cudaMallocManaged",
                                 program_invocation_name, address)),
         1);
  }
  const struct sigaction& previous = process.on_segmentation_fault;
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &previous, nullptr);
    std::raise(signal);
  }
}

void start() {
  process.gpu = session::join_session();
  process.runtime = std::make_unique<Runtime>(*process.gpu, process.binaries);
  pthread_atfork(nullptr, nullptr, [] { process.forked = true; });
  struct sigaction action{};
  action.sa_sigaction = explain_device_pointer;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &process.on_segmentation_fault);
}

// The failures that a program can be told of.
Error run_for_code(Body body, const char* name) try {
  body(*process.runtime);
  return Error::success;
} catch (const Failure& failure) {
  if (!failure.reason.empty()) {
    process.gpu->note(fmt::format("{} returned {}: {}", name, name_of(failure.error), failure.reason));
  }
  return failure.error;
} catch (const exec::Fault& fault) {
  // A real GPU would never come back from these.
  if (fault.kind == exec::Fault::Kind::deadlock || fault.kind == exec::Fault::Kind::limit) throw;
  process.gpu->fail(fault);
  return process.runtime->sticky = error_for(fault);
}

// With the lock held. Any other failure ends the process.
Error run_guarded(Body body, const char* name) try {
  inside_runtime = true;
  if (!process.runtime) start();
  const Error error = run_for_code(body, name);
  process.gpu->flush();
  inside_runtime = false;
  return error;
} catch (const Refusal& refusal) {
  stop(std::invalid_argument(fmt::format("{}: {}: {}", program_invocation_name, name, refusal.what())), 2);
} catch (const std::invalid_argument& bad_input) {
  stop(bad_input, 2);
} catch (const std::exception& other) {
  stop(other, 1);
}

// Runs queued work for a host that waits for it in some way that the runtime cannot see.
[[noreturn]] void watch_host() {
  std::chrono::milliseconds patience = first_patience;
  const auto advance = [](Runtime& runtime) { runtime.device.poll(); };
  for (;;) {
    const uint64_t activity = process.activity;
    std::this_thread::sleep_for(patience);
    if (process.calls_under_way != 0) continue;
    const std::lock_guard lock(process.turns);
    while (process.activity == activity && !process.runtime->device.idle()) {
      patience = later_patience;
      process.gpu->note(
          "The host left work queued without calling CUDA, as one that polls mapped memory does, so the GPU ran "
          "unasked. When launches start may differ from run to run.");
      run_guarded(advance, "");
      if (process.turns.due()) process.turns.pass();
    }
  }
}

void watch_host_if_needed() {
  const Runtime& runtime = *process.runtime;
  const bool visible =
      runtime.storage.shared_with_host() || runtime.loader.has_managed() || runtime.streams.has_called_host();
  if (process.watching || !visible || runtime.device.idle()) return;
  process.watching = true;
  std::thread(watch_host).detach();
}

// What one thread waits for may depend on calls that another has yet to make.
void take_turns_until(Runtime& runtime, const std::function<bool()>& done) {
  for (;;) {
    runtime.device.run_until([&] { return done() || process.turns.due(); });
    if (done() || runtime.device.idle()) return;
    process.turns.pass();
    require(runtime.sticky == Error::success, runtime.sticky);
  }
}

void finish(const Binary* binary) {
  if (process.forked || inside_runtime) return;
  const std::lock_guard lock(process.turns);
  if (process.runtime) {
    run_guarded([](Runtime& runtime) { runtime.device.synchronize(); }, "exit");
    if (binary != nullptr) process.runtime->loader.forget(*binary);
    if (binary == nullptr) run_guarded([](Runtime&) { process.gpu->finish(); }, "exit");
  }
  process.binaries.remove_if([&](const Binary& each) { return &each == binary; });
}

// After the program's own destructors, which may still queue work.
__attribute__((destructor)) void finish_at_exit() { finish(nullptr); }

}  // namespace

Error query(Body body, const char* name) {
  Error error = Error::success;
  if (process.forked) {
    error = Error::initialization;
  } else if (inside_runtime) {
    error = Error::not_permitted;  // From a stream's callback.
  } else {
    const std::lock_guard lock(process.turns);
    error = run_guarded(body, name);
    watch_host_if_needed();
  }
  if (error != Error::success && error != Error::not_ready) thread_error = error;
  return error;
}

Error call(Body body, const char* name) {
  ++process.calls_under_way;
  ++process.activity;
  const auto unless_faulted = [&](Runtime& runtime) {
    require(runtime.sticky == Error::success, runtime.sticky);
    body(runtime);
  };
  const Error error = query(unless_faulted, name);
  ++process.activity;
  --process.calls_under_way;
  return error;
}

Error& last_error() { return thread_error; }

void synchronize(Runtime& runtime) {
  runtime.streams.refuse_during_capture();
  take_turns_until(runtime, [&] { return runtime.device.idle(); });
}

void synchronize(Runtime& runtime, gpu::StreamId queue) {
  take_turns_until(runtime, [&] { return runtime.device.idle(queue); });
}

void synchronize(Runtime& runtime, const gpu::Marker& marker) {
  take_turns_until(runtime, [&] { return marker.cycle.has_value(); });
}

Binary& register_binary(const abi::FatBinaryWrapper& wrapper) {
  const std::lock_guard lock(process.turns);
  return process.binaries.emplace_back(Binary{&wrapper});
}

void publish_binary(Binary& binary) {
  const std::lock_guard lock(process.turns);
  binary.complete = true;
}

void unregister_binary(const Binary& binary) { finish(&binary); }

}  // namespace warpsim::cuda

// The device still runs while the program's exit handlers do, so this library's static objects are never destroyed.
// The linker sends their registrations here.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
