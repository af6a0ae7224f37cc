// How a runtime library holds a program's GPU. Threads enter one at a time, the device starts at the first call, and a
// failure that the program cannot be told of ends the process with a report.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "sim/session/gpu.h"

namespace warpsim::session {

// All but lock() and forked() need the lock.
class Host {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }
  // Lets another thread go first, if one has waited for long enough.
  void share();

  // In the child of a process that had started the device, which has none.
  [[nodiscard]] static bool forked();
  [[nodiscard]] bool started() const { return gpu_ != nullptr; }
  Gpu& gpu();

  // Returns `body()`, and reports what it finished. An exception ends the process.
  template <class Body>
  auto guard(const Body& body) try {
    const auto result = body();
    gpu().flush();
    return result;
  } catch (const std::exception& error) {
    stop(error);
  }
  // With exit status 2 for a std::invalid_argument, and 1 for anything else.
  [[noreturn]] void stop(const std::exception& error);

  // Advances the device until `done` or idle. It may wait for calls that other threads have yet to make, so they get
  // turns meanwhile, and may change anything. Throws exec::Fault.
  void run_until(const std::function<bool()>& done);
  // Reports a kernel's fault. One from which a real GPU would never come back ends the process.
  void report(const exec::Fault& fault);
  // At exit, once queued work has been run.
  void finish();

 private:
  bool due();

  std::mutex mutex_;
  std::atomic<int> waiting_ = 0;
  std::atomic<uint64_t> taken_ = 0;
  std::optional<std::chrono::steady_clock::time_point> wanted_since_;
  std::unique_ptr<Gpu> gpu_;
};

}  // namespace warpsim::session
