// Sets up the simulated GPU, and resets it.
#include "sim/cuda/runtime.h"

#include <array>
#include <chrono>

namespace warpsim::cuda {

Runtime::Runtime(session::Gpu& gpu, std::list<Binary>& binaries)
    : device(gpu.device), loader(binaries, device, gpu.settings.code), callbacks(gpu) {}

std::optional<uint32_t> Runtime::carveout_of(const Function& function) const {
  if (function.preferred_carveout_pct) return function.preferred_carveout_pct;
  return function.cache_carveout_pct ? function.cache_carveout_pct : carveout_for(objects.cache_preference);
}

Graph* Runtime::keep(std::shared_ptr<Graph> graph) {
  Graph* handle = graph.get();
  graphs[handle] = std::move(graph);
  return handle;
}

void Runtime::poll() {
  // With no pause, a host that spun on a blocked callback would run through hours of simulated time.
  callbacks.collect(std::chrono::milliseconds(1));
  device.poll();
}

void Runtime::reset() {
  for (const auto& [handle, texture] : objects.textures) device.environment().textures.destroy(handle);
  streams.destroy_all();
  storage.free_all();
  loader.reset();
  objects = {};
  device.environment().stack_limit = initial_stack_limit_;
  device.environment().heap_limit = initial_heap_limit_;
  // As on an H100, a process whose kernel has faulted never gets the device back.
  if (sticky != Error::success) sticky = Error::device_unavailable;
}

std::optional<uint32_t> carveout_for(int cache_preference) {
  // None, shared, L1 and equal, as NVIDIA's cuda_occupancy.h translates them.
  constexpr std::array<std::optional<uint32_t>, 4> carveouts{std::nullopt, 100, 0, 50};
  require(static_cast<size_t>(cache_preference) < carveouts.size());
  return carveouts[cache_preference];
}

}  // namespace warpsim::cuda
