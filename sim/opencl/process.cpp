// The life of the platform in a process: its start and end, its callbacks and its waits.
#include "sim/opencl/process.h"

#include <fmt/core.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <utility>

namespace warpsim::opencl {
namespace {

struct Process {
  session::Host host;
  std::condition_variable_any call_ended;
  std::unique_ptr<Runtime> runtime;
};

Process process;

// False if none was due.
bool run_callbacks() {
  process.runtime->scheduler.update();
  const std::deque<std::function<void()>> due = process.runtime->scheduler.take_callbacks();
  if (due.empty()) return false;
  process.host.unlock();
  for (const std::function<void()>& callback : due) callback();
  process.host.lock();
  return true;
}

// The failures that a program can be told of.
cl_int run_for_code(const std::function<void(Runtime&)>& body, const char* name) try {
  if (!process.runtime) process.runtime = std::make_unique<Runtime>(process.host);
  body(*process.runtime);
  return CL_SUCCESS;
} catch (const Failure& failure) {
  if (!failure.reason.empty())
    process.host.gpu().note(fmt::format("{} failed with error {}: {}", name, failure.code, failure.reason));
  return failure.code;
} catch (const exec::Fault& fault) {
  process.runtime->fail(fault);
  return CL_OUT_OF_RESOURCES;
}

// After the program's own destructors, which may still queue work. It is too late for callbacks.
__attribute__((destructor)) void finish_at_exit() {
  if (session::Host::forked()) return;
  const std::lock_guard lock(process.host);
  if (!process.runtime) return;
  process.runtime->exiting = true;
  process.host.guard([] { return run_for_code([](Runtime& runtime) { runtime.device.synchronize(); }, "exit"); });
  process.runtime->exiting = false;  // A library that is unloaded later may yet make calls.
  process.host.finish();
}

}  // namespace

cl_int call(const std::function<void(Runtime&)>& body, const char* name) {
  if (session::Host::forked()) return CL_OUT_OF_RESOURCES;
  const std::lock_guard lock(process.host);
  const cl_int code = process.host.guard([&] { return run_for_code(body, name); });
  process.call_ended.notify_all();
  while (run_callbacks()) {
  }
  return code;
}

void wait_until(const std::function<bool()>& done) {
  using namespace std::chrono_literals;
  for (bool warned = false; !done();) {
    if (!process.runtime->device.idle()) {
      process.host.run_until(done);
    } else if (!run_callbacks()) {
      // With the device idle, only a user event can be in the way.
      const bool timed_out = process.call_ended.wait_for(process.host, 5s) == std::cv_status::timeout;
      if (timed_out && !std::exchange(warned, true))
        fmt::print(stderr, "warpsim: {} is waiting for a user event that no thread has set\n", program_invocation_name);
    }
  }
}

}  // namespace warpsim::opencl
