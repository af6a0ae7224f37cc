// The program's own functions, queued on its streams.
//
// Each runs on a thread of its own, as on a real GPU. The device stands still meanwhile, so that runs repeat. But one
// may be waiting for a thread that is in the runtime or wants to be, so after a while only its own stream is held.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <memory>

#include "sim/session/gpu.h"

namespace warpsim::cuda {

class Callbacks {
 public:
  explicit Callbacks(session::Gpu& gpu) : gpu_(gpu) {}

  [[nodiscard]] static bool running_on_this_thread();

  void enqueue(gpu::StreamId queue, std::function<void()> callback);
  [[nodiscard]] bool ever_used() const { return ever_used_; }
  // Lets go of the streams whose callbacks have returned, or do so within `wait`.
  void collect(std::chrono::milliseconds wait = {});

 private:
  struct Blocked {
    std::future<void> result;
    std::shared_ptr<gpu::Marker> returned;  // Its stream waits for this.
  };

  void run(const std::function<void()>& callback, const std::shared_ptr<gpu::Marker>& returned);

  session::Gpu& gpu_;
  std::list<Blocked> blocked_;
  bool ever_used_ = false;
  bool ever_blocked_ = false;
};

}  // namespace warpsim::cuda
