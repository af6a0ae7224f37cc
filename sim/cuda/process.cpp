// The life of the runtime in a process: its lock, its start and end, and the thread that serves a host that polls.
#include "sim/cuda/process.h"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "sim/session/host.h"

namespace warpsim::cuda {
namespace {

using namespace std::chrono_literals;

// How long the host must leave queued work alone before the device runs unasked: at first, and once it has.
constexpr auto first_patience = 500ms;
constexpr auto later_patience = 5ms;

struct Process {
  session::Host host;
  std::list<Binary> binaries;
  std::unique_ptr<Runtime> runtime;
  bool watching = false;
  std::atomic<uint64_t> activity = 0;  // Counts the starts and ends of calls that use the device.
  std::atomic<int> calls_under_way = 0;
  struct sigaction on_segmentation_fault{};
};

Process process;
thread_local Error thread_error = Error::success;
thread_local bool inside_runtime = false;

// The program's code that the runtime calls may not call it back.
bool called_by_runtime() { return inside_runtime || Callbacks::running_on_this_thread(); }

// Keeps the watcher from running the device unasked.
struct CallUnderWay {
  CallUnderWay() {
    ++process.calls_under_way;
    ++process.activity;
  }
  ~CallUnderWay() {
    ++process.activity;
    --process.calls_under_way;
  }
  CallUnderWay(const CallUnderWay&) = delete;
  CallUnderWay& operator=(const CallUnderWay&) = delete;
};

// The thread that gets here was running the program's code, and will never go back, so it may allocate.
void explain_device_pointer(int signal, siginfo_t* info, void* context) {
  const exec::Address address = address_of(info->si_addr);
  if (process.runtime->storage.memory().in_device_range(address)) {
    process.host.stop(
        exec::Fault(exec::Fault::Kind::out_of_bounds,
                    fmt::format("{}: host code dereferenced the device pointer {:#x}; copy the data with cudaMemcpy, "
                                "or allocate it with cudaMallocManaged",
                                program_invocation_name, address)));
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
  process.runtime = std::make_unique<Runtime>(process.host.gpu(), process.binaries);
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
    process.host.gpu().note(fmt::format("{} returned {}: {}", name, name_of(failure.error), failure.reason));
  }
  return failure.error;
} catch (const exec::Fault& fault) {
  process.host.report(fault);
  return process.runtime->sticky = error_for(fault);
} catch (const Refusal& refusal) {
  throw std::invalid_argument(fmt::format("{}: {}: {}", program_invocation_name, name, refusal.what()));
}

// With the lock held. Any other failure ends the process.
Error run_guarded(Body body, const char* name) {
  return process.host.guard([&] {
    inside_runtime = true;
    if (!process.runtime) start();
    const Error error = run_for_code(body, name);
    inside_runtime = false;
    return error;
  });
}

// Runs queued work for a host that waits for it in some way that the runtime cannot see.
[[noreturn]] void watch_host() {
  pthread_setname_np(pthread_self(), "warpsim:watch");
  std::chrono::milliseconds patience = first_patience;
  const auto advance = [](Runtime& runtime) { runtime.poll(); };
  for (;;) {
    const uint64_t activity = process.activity;
    std::this_thread::sleep_for(patience);
    if (process.calls_under_way != 0) continue;
    const std::lock_guard lock(process.host);
    while (process.activity == activity && !process.runtime->device.idle()) {
      patience = later_patience;
      process.host.gpu().note(
          "The host left work queued without calling CUDA, as one that polls mapped memory does, so the GPU ran "
          "unasked. When launches start may differ from run to run.");
      run_guarded(advance, "");
      process.host.share();
    }
  }
}

void watch_host_if_needed() {
  const Runtime& runtime = *process.runtime;
  const bool visible =
      runtime.storage.shared_with_host() || runtime.loader.has_managed() || runtime.callbacks.ever_used();
  if (process.watching || !visible || runtime.device.idle()) return;
  process.watching = true;
  std::thread(watch_host).detach();
}

// Another thread may meet a fault while this one waits.
void take_turns_until(Runtime& runtime, const std::function<bool()>& done) {
  process.host.run_until([&] {
    runtime.callbacks.collect();
    return done();
  });
  require(runtime.sticky == Error::success, runtime.sticky);
}

void finish_work(Runtime& runtime) {
  synchronize(runtime);
  runtime.device.synchronize();  // What other threads queued meanwhile, giving them no more turns.
}

void finish(const Binary* binary) {
  if (session::Host::forked() || called_by_runtime()) return;
  const CallUnderWay under_way;
  const std::lock_guard lock(process.host);
  if (process.runtime) {
    run_guarded([](Runtime& runtime) { finish_work(runtime); }, "exit");
    if (binary != nullptr) process.runtime->loader.forget(*binary);
    if (binary == nullptr) process.host.finish();
  }
  process.binaries.remove_if([&](const Binary& each) { return &each == binary; });
}

// After the program's own destructors, which may still queue work.
__attribute__((destructor)) void finish_at_exit() { finish(nullptr); }

}  // namespace

Error query(Body body, const char* name) {
  Error error = Error::success;
  if (session::Host::forked()) {
    error = Error::initialization;
  } else if (called_by_runtime()) {
    error = Error::not_permitted;
  } else {
    const std::lock_guard lock(process.host);
    error = run_guarded(body, name);
    watch_host_if_needed();
  }
  if (error != Error::success && error != Error::not_ready) thread_error = error;
  return error;
}

Error call(Body body, const char* name) {
  const CallUnderWay under_way;
  const auto unless_faulted = [&](Runtime& runtime) {
    require(runtime.sticky == Error::success, runtime.sticky);
    body(runtime);
  };
  return query(unless_faulted, name);
}

Error& last_error() { return thread_error; }

void synchronize(Runtime& runtime) {
  const uint64_t activity = process.activity;
  take_turns_until(runtime, [&] { return runtime.device.idle() || process.activity != activity; });
  // Another thread is making calls, and may never let the device fall idle.
  if (!runtime.device.idle()) take_turns_until(runtime, runtime.streams.watch_queued_work());
}

void synchronize(Runtime& runtime, gpu::StreamId queue) {
  take_turns_until(runtime, [&] { return runtime.device.idle(queue); });
}

void synchronize(Runtime& runtime, const gpu::Marker& marker) {
  take_turns_until(runtime, [&] { return marker.cycle.has_value(); });
}

void free_after_queued_work(Runtime& runtime, const void* pointer) {
  runtime.streams.refuse_during_strict_capture();
  runtime.storage.disown(pointer);
  synchronize(runtime);
  runtime.storage.release(pointer);
}

Binary& register_binary(const abi::FatBinaryWrapper& wrapper) {
  const std::lock_guard lock(process.host);
  return process.binaries.emplace_back(Binary{&wrapper});
}

void publish_binary(Binary& binary) {
  const std::lock_guard lock(process.host);
  binary.complete = true;
}

void unregister_binary(const Binary& binary) { finish(&binary); }

}  // namespace warpsim::cuda
