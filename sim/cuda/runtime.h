// The state behind the API: one simulated GPU, and all that the program has created on it.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/cuda/abi.h"
#include "sim/cuda/callbacks.h"
#include "sim/cuda/error.h"
#include "sim/cuda/handles.h"
#include "sim/cuda/registry.h"
#include "sim/cuda/storage.h"
#include "sim/cuda/streams.h"
#include "sim/cuda/toolkit.h"
#include "sim/gpu/device.h"
#include "sim/session/gpu.h"

namespace warpsim::cuda {

// As the program described it.
struct TextureObject {
  abi::Resource resource{};
  abi::TextureDescription description{};
  std::optional<abi::ResourceView> view;
};

// What cudaDeviceReset destroys, besides memory and streams.
struct Objects {
  Handles<Event> events;
  Handles<Array> arrays;
  Handles<MipmappedArray> mipmapped_arrays;
  std::map<uint64_t, TextureObject> textures;  // Surfaces too.
  Handles<Pool> pools;
  Pool* default_pool = pools.add({});
  Pool* current_pool = default_pool;
  std::map<int, size_t> limits;  // Those that have been set, by cudaLimit.
  unsigned device_flags = 0;
  int cache_preference = 0;  // A cudaFuncCache.
};

class Runtime {
 public:
  Runtime(session::Gpu& gpu, std::list<Binary>& binaries);

  // The kernel's preference, or else the device's.
  [[nodiscard]] std::optional<uint32_t> carveout_of(const Function& function) const;
  // Owns a graph until the program destroys it.
  Graph* keep(std::shared_ptr<Graph> graph);
  // Advances the device a step, for a host that asks how far it has got.
  void poll();
  void reset();

  gpu::Device& device;
  Loader loader;
  Storage storage{device};
  Callbacks callbacks;
  Streams streams{device, callbacks};
  Objects objects;
  std::vector<uint64_t> retired_textures;  // Destroyed by the program, but perhaps used by queued kernels.
  // Graphs belong to no device.
  std::map<const Graph*, std::shared_ptr<Graph>> graphs;
  Handles<Executable> executables;
  References user_objects;
  Error sticky = Error::success;  // After a fault, nearly every call returns this.

 private:
  const uint32_t initial_stack_limit_ = device.environment().stack_limit;
  const uint64_t initial_heap_limit_ = device.environment().heap_limit;
};

// The carveout that a cudaFuncCache stands for.
std::optional<uint32_t> carveout_for(int cache_preference);

// There is one device.
inline void require_device(int device) { require(device == 0, Error::invalid_device); }

}  // namespace warpsim::cuda
