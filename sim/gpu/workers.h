// Host threads that share out the items of a loop. The caller works too, and waits only for items that another thread
// has begun, so a helper that the host is slow to run does no harm.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/memory/mailbox.h"

namespace warpsim::gpu {

class Workers {
 public:
  using Job = std::function<void(size_t item, memory::Worker worker)>;

  // With the caller's. 0 means one for each processor that this process may use.
  explicit Workers(unsigned count);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  [[nodiscard]] unsigned count() const { return static_cast<unsigned>(shares_.size()); }
  // `worthwhile` says whether there is enough work to pay for sharing it.
  void for_each(size_t items, bool worthwhile, const Job& job);
  // In a copy of the process made by fork, where the other threads do not exist.
  void forget_threads();

 private:
  // Each worker starts on the same items every time, so that their state stays in its cache.
  struct alignas(64) Share {
    std::atomic<size_t> next;
    size_t end = 0;
  };

  void start_threads();
  void serve(memory::Worker worker);
  void work(memory::Worker worker);

  std::vector<Share> shares_;
  const Job* job_ = nullptr;
  std::atomic<uint32_t> round_ = 0;  // Counts the loops; the threads sleep on it.
  std::atomic<bool> open_ = false;   // While `job_` and `shares_` may be used.
  std::atomic<bool> stopping_ = false;
  std::atomic<unsigned> inside_ = 0;  // Threads that may be using them.
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;  // Started when first needed.
};

}  // namespace warpsim::gpu
