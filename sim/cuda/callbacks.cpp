#include "sim/cuda/callbacks.h"

#include <thread>
#include <utility>

namespace warpsim::cuda {
namespace {

using namespace std::chrono_literals;

// How long the device stands still for a callback: at first, and once one has blocked.
constexpr std::chrono::milliseconds first_patience = 5s;
constexpr std::chrono::milliseconds later_patience = 5ms;

thread_local bool in_callback = false;

// Throws what the callback threw.
bool returns_within(std::future<void>& result, std::chrono::milliseconds wait) {
  if (result.wait_for(wait) != std::future_status::ready) return false;
  result.get();
  return true;
}

}  // namespace

bool Callbacks::running_on_this_thread() { return in_callback; }

void Callbacks::enqueue(gpu::StreamId queue, std::function<void()> callback) {
  ever_used_ = true;
  const auto returned = std::make_shared<gpu::Marker>();
  gpu_.device.enqueue(queue, {.effect = [this, callback = std::move(callback), returned] { run(callback, returned); }});
  gpu_.device.wait(queue, returned);
}

void Callbacks::collect(std::chrono::milliseconds wait) {
  blocked_.remove_if([&](Blocked& callback) {
    if (returns_within(callback.result, wait)) callback.returned->cycle = gpu_.device.host_cycle();
    return callback.returned->cycle.has_value();
  });
}

void Callbacks::run(const std::function<void()>& callback, const std::shared_ptr<gpu::Marker>& returned) {
  std::packaged_task<void()> task([callback] {
    in_callback = true;
    callback();
  });
  std::future<void> result = task.get_future();
  std::thread(std::move(task)).detach();
  if (returns_within(result, ever_blocked_ ? later_patience : first_patience)) {
    returned->cycle = 0;  // It took no simulated time.
    return;
  }
  ever_blocked_ = true;
  blocked_.push_back({std::move(result), returned});
  gpu_.note(
      "A callback did not return for seconds, as one that waits for the host does, so the other streams went on "
      "without it. When launches start may differ from run to run.");
}

}  // namespace warpsim::cuda
