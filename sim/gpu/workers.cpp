#include "sim/gpu/workers.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "sim/exec/core.h"

namespace warpsim::gpu {
namespace {

unsigned usable_processors() {
  constexpr int most_useful = 16;
  cpu_set_t processors;
  CPU_ZERO(&processors);
  sched_getaffinity(0, sizeof processors, &processors);
  return std::clamp(CPU_COUNT(&processors), 1, most_useful);
}

// The next phase is usually microseconds away, and waking from sleep takes longer than that.
template <class T>
void await_change(const std::atomic<T>& value, T old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (value.load() == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

Workers::Workers(unsigned count) : shares_(count != 0 ? count : usable_processors()) {}

Workers::~Workers() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::start_threads() try {
  while (threads_.size() + 1 < count()) threads_.emplace_back(&Workers::serve, this, threads_.size() + 1);
} catch (const std::system_error& error) {
  throw std::invalid_argument(
      fmt::format("cannot start {} host threads: {}; --threads sets fewer", count(), error.code().message()));
}

void Workers::for_each(size_t items, bool worthwhile, const Job& job) {
  if (!worthwhile || count() == 1) {
    for (size_t item = 0; item < items; ++item) job(item, 0);
    return;
  }
  start_threads();
  for (size_t i = 0; i < shares_.size(); ++i) {
    shares_[i].next = items * i / shares_.size();
    shares_[i].end = items * (i + 1) / shares_.size();
  }
  job_ = &job;
  open_ = true;
  ++round_;
  round_.notify_all();
  work(0);
  open_ = false;
  for (unsigned inside = inside_; inside != 0; inside = inside_) await_change(inside_, inside);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::forget_threads() {
  std::construct_at(&threads_);  // They can be neither joined nor destroyed.
  inside_ = 0;
}

void Workers::serve(memory::Worker worker) {
  pthread_setname_np(pthread_self(), "warpsim:worker");
  const exec::FloatingPointScope floating_point;
  for (uint32_t seen = round_; !stopping_; seen = round_) {
    ++inside_;
    if (open_) work(worker);
    --inside_;
    inside_.notify_one();
    await_change(round_, seen);
  }
}

// Does its own share, and then what is left of the others'.
void Workers::work(memory::Worker worker) try {
  for (size_t i = 0; i < shares_.size(); ++i) {
    Share& share = shares_[(worker + i) % shares_.size()];
    for (size_t item = share.next++; item < share.end; item = share.next++) (*job_)(item, worker);
  }
} catch (...) {
  const std::scoped_lock lock(failure_mutex_);
  failure_ = std::current_exception();
}

}  // namespace warpsim::gpu
