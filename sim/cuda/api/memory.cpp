// Allocation: device, pinned, registered and managed memory.
#include <algorithm>

#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using Kind = Storage::Kind;

constexpr unsigned mapped_flag = 2;

void allocate(Runtime& runtime, void** pointer, Storage::Block block) {
  runtime.streams.refuse_during_strict_capture();
  void*& result = given(pointer);
  result = runtime.storage.allocate(std::move(block));
}

size_t allocate_rows(Runtime& runtime, void** pointer, const abi::Extent& extent) {
  const size_t pitch = (extent.width + texture_alignment - 1) / texture_alignment * texture_alignment;
  size_t bytes = 0;
  require(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          Error::out_of_memory);
  allocate(runtime, pointer, {Kind::device, bytes});
  return pitch;
}

const exec::Allocation& host_allocation(Runtime& runtime, const void* pointer) {
  const exec::Allocation* allocation = runtime.storage.memory().find(address_of(pointer));
  require(allocation != nullptr && allocation->kind != Kind::device, Error::invalid_value,
          "the pointer is not to pinned or registered memory");
  return *allocation;
}

void require_managed(Runtime& runtime, const void* pointer, size_t bytes) {
  const exec::Memory& memory = runtime.storage.memory();
  const exec::Allocation* allocation = memory.find(address_of(pointer));
  require(
      allocation != nullptr && allocation->kind == Kind::managed && !memory.bytes(address_of(pointer), bytes).empty(),
      Error::invalid_value, "the range is not within managed memory");
}

void require_location(const abi::Location& location) {
  using enum abi::Location::Type;
  require(location.type > none && location.type <= host_numa_current);
  if (location.type == device) require_device(location.id);
}

abi::PointerAttributes attributes_of(const exec::Memory& memory, const void* pointer) {
  constexpr int no_device = -2;
  const exec::Allocation* allocation = memory.find(address_of(pointer));
  if (allocation == nullptr) return {abi::MemoryType::unregistered, no_device, nullptr, pointer};
  if (allocation->kind == Kind::device) return {abi::MemoryType::device, 0, pointer, nullptr};
  return {allocation->kind == Kind::managed ? abi::MemoryType::managed : abi::MemoryType::host, 0, pointer, pointer};
}

}  // namespace

extern "C" {

Error cudaMalloc(void** pointer, size_t bytes) {
  return call([&](Runtime& runtime) { allocate(runtime, pointer, {Kind::device, bytes}); });
}

Error cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&](Runtime& runtime) { given(pitch) = allocate_rows(runtime, pointer, {width, height, 1}); });
}

Error cudaMalloc3D(abi::PitchedPointer* memory, abi::Extent extent) {
  return call([&](Runtime& runtime) {
    const size_t pitch = allocate_rows(runtime, &given(memory).pointer, extent);
    *memory = {memory->pointer, pitch, extent.width, extent.height};
  });
}

Error cudaMallocManaged(void** pointer, size_t bytes, unsigned attachment) {
  return call([&](Runtime& runtime) {
    require(attachment == 1 || attachment == 2);
    allocate(runtime, pointer, {Kind::managed, bytes});
  });
}

Error cudaFree(void* pointer) {
  return call([&](Runtime& runtime) {
    if (pointer == nullptr) return;
    const Storage::Block* block = runtime.storage.block_at(pointer);
    require(block != nullptr && (block->kind == Kind::device || block->kind == Kind::managed), Error::invalid_value,
            "the pointer is not the start of a live device allocation");
    if (!block->in_graph) free_after_queued_work(runtime, pointer);
  });
}

Error cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags < 8);
    allocate(runtime, pointer, {Kind::pinned, bytes, flags});
  });
}

Error cudaMallocHost(void** pointer, size_t bytes) {
  return call([&](Runtime& runtime) { allocate(runtime, pointer, {Kind::pinned, bytes}); });
}

Error cudaFreeHost(void* pointer) {
  return call([&](Runtime& runtime) {
    if (pointer == nullptr) return;
    const Storage::Block* block = runtime.storage.block_at(pointer);
    require(block != nullptr && block->kind == Kind::pinned, Error::invalid_value,
            "the pointer is not the start of a live pinned allocation");
    free_after_queued_work(runtime, pointer);
  });
}

Error cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags < 16);
    runtime.storage.register_host(pointer, bytes, flags);
  });
}

Error cudaHostUnregister(void* pointer) {
  return call([&](Runtime& runtime) {
    const Storage::Block* block = runtime.storage.block_at(pointer);
    const bool known = runtime.storage.memory().find(address_of(pointer)) != nullptr;
    require(block != nullptr && block->kind == Kind::registered, known ? Error::invalid_value : Error::not_registered);
    free_after_queued_work(runtime, pointer);
  });
}

Error cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    host_allocation(runtime, host_pointer);
    given(device_pointer) = host_pointer;
  });
}

Error cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Runtime& runtime) {
    const void* start = pointer_to(host_allocation(runtime, pointer).address);
    given(flags) = given(runtime.storage.block_at(start)).flags | mapped_flag;
  });
}

Error cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&](Runtime& runtime) {
    const exec::Memory& memory = runtime.storage.memory();
    store_if_wanted(free, memory.capacity() - std::min(memory.capacity(), memory.allocated()));
    store_if_wanted(total, memory.capacity());
  });
}

Error cudaPointerGetAttributes(abi::PointerAttributes* attributes, const void* pointer) {
  return call([&](Runtime& runtime) { given(attributes) = attributes_of(runtime.storage.memory(), pointer); });
}

Error cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&](Runtime& runtime) { given(pointer) = pointer_to(runtime.loader.variable(symbol).address); });
}

Error cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&](Runtime& runtime) { given(bytes) = runtime.loader.variable(symbol).size; });
}

// Managed memory is resident on both sides at once, so these three hints are checked and change nothing.
Error cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, abi::Location location, unsigned flags,
                              Stream* stream) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    require_location(location);
    require_managed(runtime, pointer, bytes);
    runtime.streams[stream];
  });
}
PER_THREAD_TWIN(cudaMemPrefetchAsync_v2, _ptsz);

Error cudaMemAdvise_v2(const void* pointer, size_t bytes, int advice, abi::Location location) {
  return call([&](Runtime& runtime) {
    enum : uint8_t { set_read_mostly = 1, set_preferred_location = 3, set_accessed_by = 5, unset_accessed_by };
    require(advice >= set_read_mostly && advice <= unset_accessed_by);
    if (advice == set_preferred_location || advice >= set_accessed_by) require_location(location);
    require_managed(runtime, pointer, bytes);
  });
}

Error cudaStreamAttachMemAsync(Stream* stream, void* pointer, size_t bytes, unsigned attachment) {
  return call([&](Runtime& runtime) {
    require(attachment == 1 || attachment == 2 || attachment == 4);
    require_managed(runtime, pointer, std::max<size_t>(bytes, 1));
    runtime.streams.uncaptured(stream);
  });
}
PER_THREAD_TWIN(cudaStreamAttachMemAsync, _ptsz);

}  // extern "C"
}  // namespace warpsim::cuda
