#include "sim/session/host.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>
#include <thread>

#include "sim/session/folder.h"

namespace warpsim::session {
namespace {

bool in_forked_child = false;

}  // namespace

void Host::lock() {
  ++waiting_;
  mutex_.lock();
  --waiting_;
  ++taken_;
  wanted_since_.reset();
}

bool Host::due() {
  if (waiting_ == 0) return false;
  const auto now = std::chrono::steady_clock::now();
  if (!wanted_since_) wanted_since_ = now;
  return now - *wanted_since_ > std::chrono::milliseconds(1);
}

void Host::share() {
  if (!due()) return;
  const uint64_t taken = taken_;
  unlock();
  while (taken_ == taken) std::this_thread::yield();
  lock();
}

bool Host::forked() { return in_forked_child; }

Gpu& Host::gpu() {
  if (!gpu_) {
    gpu_ = join_session();
    pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  }
  return *gpu_;
}

void Host::stop(const std::exception& error) {
  const int status = dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  std::fflush(stdout);
  try {
    if (gpu_) {
      gpu_->fail(error);
      gpu_->finish();
      _exit(status);
    }
  } catch (const std::exception& unwritable) {
    fmt::print(stderr, "warpsim: {}\n", unwritable.what());
  }
  fmt::print(stderr, "warpsim: {}\n", error.what());
  _exit(status);
}

void Host::run_until(const std::function<bool()>& done) {
  gpu::Device& device = gpu().device;
  for (;; share()) {
    device.run_until([&] { return done() || due(); });
    if (done() || device.idle()) return;
  }
}

void Host::report(const exec::Fault& fault) {
  using Kind = exec::Fault::Kind;
  if (fault.kind == Kind::deadlock || fault.kind == Kind::stuck || fault.kind == Kind::limit) stop(fault);
  gpu().fail(fault);
}

void Host::finish() {
  try {
    if (gpu_) gpu_->finish();
  } catch (const std::exception& error) {
    stop(error);
  }
}

}  // namespace warpsim::session
