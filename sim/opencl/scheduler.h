// Takes commands from their queues to the device's streams, and sees them finish. The device knows nothing of user
// events, so a command is held here until all that it waits for has been submitted or has finished.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <utility>

#include "sim/gpu/observer.h"
#include "sim/opencl/objects.h"

namespace warpsim::opencl {

class Scheduler final : gpu::Observer {
 public:
  explicit Scheduler(gpu::Device& device) : device_(device) { device.observe(*this); }

  // The command has its queue, type, wait list and work.
  void add(const std::shared_ptr<Event>& command);
  void set_user_event(Event& event, cl_int status);
  // Finishes the commands that the device has got past, and notes the callbacks that are due.
  void update();
  // After a fault, when the device has dropped its work.
  void fail_all(cl_int status);

  // Whether a submitted command has a callback to come.
  [[nodiscard]] bool owes_callbacks() const;
  // Whether a submitted command has yet to write the host's memory.
  [[nodiscard]] bool will_write_host() const;

  void call_back(std::function<void()> callback) { due_.push_back(std::move(callback)); }
  void note_callbacks(Event& event);
  // They are the program's code, so the caller must let go of the platform's lock to run them.
  std::deque<std::function<void()>> take_callbacks() { return std::exchange(due_, {}); }

 private:
  // The device is about to drop its work, and so to reach every marker.
  void failed(const exec::Fault& /*fault*/) override { update(); }
  // False if it has to wait.
  bool try_to_submit(const std::shared_ptr<Event>& command);
  void finish(Event& event, cl_int outcome);

  gpu::Device& device_;
  std::list<std::shared_ptr<Event>> held_;
  std::list<std::shared_ptr<Event>> submitted_;
  std::deque<std::function<void()>> due_;
};

}  // namespace warpsim::opencl
