// Stream-ordered allocation and its pools.
#include <cstring>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

enum Attribute : int {
  follow_events = 1,
  allow_opportunistic,
  allow_internal,
  release_threshold,
  reserved_now,
  reserved_most,
  used_now,
  used_most,
};

// The three policies are ints, and the rest have 64 bits.
size_t size_of(int attribute) {
  require(attribute >= follow_events && attribute <= used_most);
  return attribute < release_threshold ? sizeof(int) : sizeof(uint64_t);
}

uint64_t value_of(const Pool& pool, int attribute) {
  if (attribute == reserved_now || attribute == used_now) return pool.used_bytes;
  if (attribute == reserved_most || attribute == used_most) return pool.most_bytes;
  const uint64_t initial = attribute == release_threshold ? 0 : 1;
  return pool.settings.contains(attribute) ? pool.settings.at(attribute) : initial;
}

void allocate(Runtime& runtime, void** pointer, size_t bytes, Pool* pool, Stream* stream) {
  void*& result = given(pointer);
  if (runtime.streams[stream].captured.open()) {
    result = runtime.storage.allocate({.bytes = bytes, .in_graph = true});
    runtime.streams.submit(stream, Allocate{{.bytes = bytes, .pointer = result}});
  } else {
    const auto& owner = runtime.objects.pools.share(pool);
    const auto run_queued_frees = [&] { synchronize(runtime); };
    result = runtime.storage.allocate({.kind = owner->kind, .bytes = bytes, .pool = owner}, run_queued_frees);
  }
}

void free(Runtime& runtime, void* pointer, Stream* stream) {
  const Storage::Block* block = runtime.storage.block_at(pointer);
  require(block != nullptr && (block->pool || block->kind == Storage::Kind::device), Error::invalid_value,
          "the pointer is not the start of a live device allocation");
  if (block->in_graph) return runtime.streams.submit(stream, Free{pointer});
  require(!runtime.streams[stream].captured.open(), Error::invalid_value,
          "a graph may free only what a graph allocated");
  const gpu::StreamId queue = runtime.streams.uncaptured(stream).queue;
  runtime.storage.disown(pointer);
  runtime.device.enqueue(queue, {.effect = [&runtime, pointer] { runtime.storage.release(pointer); }});
}

}  // namespace

extern "C" {

Error cudaMallocAsync(void** pointer, size_t bytes, Stream* stream) {
  return call([&](Runtime& runtime) { allocate(runtime, pointer, bytes, runtime.objects.current_pool, stream); });
}
PER_THREAD_TWIN(cudaMallocAsync, _ptsz);

Error cudaMallocFromPoolAsync(void** pointer, size_t bytes, Pool* pool, Stream* stream) {
  return call([&](Runtime& runtime) { allocate(runtime, pointer, bytes, pool, stream); });
}
PER_THREAD_TWIN(cudaMallocFromPoolAsync, _ptsz);

Error cudaFreeAsync(void* pointer, Stream* stream) {
  return call([&](Runtime& runtime) {
    if (pointer != nullptr) free(runtime, pointer, stream);
  });
}
PER_THREAD_TWIN(cudaFreeAsync, _ptsz);

Error cudaMemPoolCreate(Pool** pool, const abi::PoolProperties* properties) {
  return call([&](Runtime& runtime) {
    constexpr int pinned = 1;
    constexpr int managed = 2;
    const auto [type, id] = given(properties).location;
    const bool on_device = type == abi::Location::Type::device;
    require(properties->allocation_type == managed ||
            (properties->allocation_type == pinned && type != abi::Location::Type::none));
    require(!on_device || id == 0);
    Storage::Kind kind = on_device ? Storage::Kind::device : Storage::Kind::pinned;
    if (properties->allocation_type == managed) kind = Storage::Kind::managed;
    given(pool) = runtime.objects.pools.add({.kind = kind, .max_bytes = properties->max_bytes});
  });
}

Error cudaMemPoolDestroy(Pool* pool) {
  return call([&](Runtime& runtime) {
    Objects& objects = runtime.objects;
    require(pool != objects.default_pool);
    objects.pools.remove(pool);
    if (objects.current_pool == pool) objects.current_pool = objects.default_pool;
  });
}

Error cudaDeviceGetDefaultMemPool(Pool** pool, int device) {
  return call([&](Runtime& runtime) {
    require_device(device);
    given(pool) = runtime.objects.default_pool;
  });
}

Error cudaDeviceGetMemPool(Pool** pool, int device) {
  return call([&](Runtime& runtime) {
    require_device(device);
    given(pool) = runtime.objects.current_pool;
  });
}

Error cudaDeviceSetMemPool(int device, Pool* pool) {
  return call([&](Runtime& runtime) {
    require_device(device);
    runtime.objects.current_pool = &runtime.objects.pools[pool];
  });
}

Error cudaMemPoolSetAttribute(Pool* handle, int attribute, const void* value) {
  return call([&](Runtime& runtime) {
    Pool& pool = runtime.objects.pools[handle];
    uint64_t number = 0;
    require(value != nullptr && attribute != reserved_now && attribute != used_now);
    std::memcpy(&number, value, size_of(attribute));
    if (attribute <= release_threshold) {
      pool.settings[attribute] = number;
    } else {
      require(number == 0);
      pool.most_bytes = pool.used_bytes;
    }
  });
}

Error cudaMemPoolGetAttribute(Pool* pool, int attribute, void* value) {
  return call([&](Runtime& runtime) {
    require(value != nullptr);
    const uint64_t number = value_of(runtime.objects.pools[pool], attribute);
    std::memcpy(value, &number, size_of(attribute));
  });
}

// A pool keeps nothing in reserve, and the one device can reach all of it.
Error cudaMemPoolTrimTo(Pool* pool, size_t /*bytes_to_keep*/) {
  return call([&](Runtime& runtime) { runtime.objects.pools[pool]; });
}

Error cudaMemPoolSetAccess(Pool* pool, const void* /*descriptions*/, size_t /*count*/) {
  return call([&](Runtime& runtime) { runtime.objects.pools[pool]; });
}

Error cudaMemPoolGetAccess(int* access, Pool* pool, const abi::Location* location) {
  return call([&](Runtime& runtime) {
    constexpr int read_and_write = 3;
    const bool reachable = given(location).type == abi::Location::Type::device ||
                           runtime.objects.pools[pool].kind != Storage::Kind::device;
    given(access) = reachable ? read_and_write : 0;
  });
}

}  // extern "C"
}  // namespace warpsim::cuda
