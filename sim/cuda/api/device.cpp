// Device management: there is one device, and it has no peers.
#include <cstdio>
#include <cstring>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

enum Limit : int { stack, printf_buffer, heap, sync_depth, pending_launches, l2_fetch_granularity, persisting_l2 };

constexpr unsigned map_host_flag = 8;
constexpr unsigned all_device_flags = 0xff;
constexpr const char* pci_bus_id = "0000:00:00.0";

// Only the stack and the heap limit anything here. The rest read as on an H100 until they are set.
size_t default_limit(const exec::Environment& environment, int limit) {
  switch (limit) {
    case stack:
      return environment.stack_limit;
    case printf_buffer:
      return 8650752;
    case heap:
      return environment.heap_limit;
    case pending_launches:
      return 2048;
    case l2_fetch_granularity:
      return 64;
    case persisting_l2:
      return 0;
    default:
      throw Failure{limit == sync_depth ? Error::unsupported_limit : Error::invalid_value};
  }
}

void set_limit(Runtime& runtime, int limit, size_t value) {
  exec::Environment& environment = runtime.device.environment();
  default_limit(environment, limit);
  runtime.streams.refuse_during_capture();
  do synchronize(runtime);
  while (!runtime.device.idle());
  if (limit == stack) {
    constexpr size_t most = size_t{512} << 10U;
    constexpr size_t alignment = 16;
    require(value <= most);
    environment.stack_limit = (value + alignment - 1) / alignment * alignment;
  } else if (limit == heap) {
    require(value <= environment.memory.capacity(), Error::out_of_memory);
    environment.heap_limit = value;
  } else {
    runtime.objects.limits[limit] = value;
  }
}

void set_flags(Runtime& runtime, unsigned flags) {
  require(flags <= all_device_flags);
  runtime.objects.device_flags = flags;
}

}  // namespace

extern "C" {

Error cudaGetDeviceCount(int* count) {
  return query([&](Runtime&) { given(count) = 1; });
}

Error cudaGetDevice(int* device) {
  return query([&](Runtime&) { given(device) = 0; });
}

Error cudaSetDevice(int device) {
  return query([&](Runtime&) { require_device(device); });
}

Error cudaChooseDevice(int* device, const void* /*properties*/) { return cudaGetDevice(device); }

Error cudaSetValidDevices(const int* devices, int count) {
  return query([&](Runtime&) {
    require(count == 0 || count == 1);
    if (count == 1) require_device(given(devices));
  });
}

Error cudaInitDevice(int device, unsigned device_flags, unsigned flags_are_valid) {
  return call([&](Runtime& runtime) {
    require_device(device);
    if (flags_are_valid != 0) set_flags(runtime, device_flags);
  });
}

Error cudaSetDeviceFlags(unsigned flags) {
  return call([&](Runtime& runtime) { set_flags(runtime, flags); });
}

Error cudaGetDeviceFlags(unsigned* flags) {
  return query([&](Runtime& runtime) { given(flags) = runtime.objects.device_flags | map_host_flag; });
}

Error cudaDeviceSynchronize() {
  return call([](Runtime& runtime) {
    runtime.streams.refuse_during_capture();
    synchronize(runtime);
  });
}

Error cudaDeviceReset() {
  call([](Runtime& runtime) { synchronize(runtime); });
  last_error() = Error::success;
  return query([](Runtime& runtime) { runtime.reset(); });
}

Error cudaDeviceSetLimit(int limit, size_t value) {
  return call([&](Runtime& runtime) { set_limit(runtime, limit, value); });
}

Error cudaDeviceGetLimit(size_t* value, int limit) {
  return call([&](Runtime& runtime) {
    const auto& limits = runtime.objects.limits;
    given(value) = limits.contains(limit) ? limits.at(limit) : default_limit(runtime.device.environment(), limit);
  });
}

Error cudaDeviceSetCacheConfig(int preference) {
  return call([&](Runtime& runtime) {
    carveout_for(preference);
    runtime.objects.cache_preference = preference;
  });
}

Error cudaDeviceGetCacheConfig(int* preference) {
  return call([&](Runtime& runtime) { given(preference) = runtime.objects.cache_preference; });
}

// Banks have been four bytes wide since Maxwell, whatever is asked for.
Error cudaDeviceSetSharedMemConfig(unsigned bank_size) {
  return call([&](Runtime&) { require(bank_size <= 2); });
}

Error cudaDeviceGetSharedMemConfig(unsigned* bank_size) {
  return call([&](Runtime&) { given(bank_size) = 1; });
}

Error cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&](Runtime&) {
    store_if_wanted(least, 0);
    store_if_wanted(greatest, Stream::greatest_priority);
  });
}

Error cudaDeviceGetPCIBusId(char* id, int size, int device) {
  return query([&](Runtime&) {
    require_device(device);
    require(size > 0);
    std::snprintf(&given(id), size, "%s", pci_bus_id);
  });
}

Error cudaDeviceGetByPCIBusId(int* device, const char* id) {
  return query([&](Runtime&) {
    require(std::strspn(&given(id), "0:.") == std::strlen(id), Error::invalid_device);
    given(device) = 0;
  });
}

Error cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return query([&](Runtime&) {
    require_device(device);
    require_device(peer);
    given(can) = 0;
  });
}

Error cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return call([](Runtime&) { throw Failure{Error::invalid_device}; });
}

Error cudaDeviceDisablePeerAccess(int peer) {
  return call([&](Runtime&) { throw Failure{peer == 0 ? Error::peer_access_not_enabled : Error::invalid_device}; });
}

Error cudaDeviceGetP2PAttribute(int* /*value*/, int /*attribute*/, int /*from*/, int /*to*/) {
  return query([](Runtime&) { throw Failure{Error::invalid_device}; });
}

// No lines persist in L2, and every launch is reported, so these three have nothing to do.
Error cudaCtxResetPersistingL2Cache() {
  return call([](Runtime&) {});
}

Error cudaProfilerStart() {
  return call([](Runtime&) {});
}

Error cudaProfilerStop() {
  return call([](Runtime&) {});
}

// Older names, which toolkit 12 still has.
Error cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

Error cudaThreadExit() { return cudaDeviceReset(); }

Error cudaThreadSetLimit(int limit, size_t value) { return cudaDeviceSetLimit(limit, value); }

Error cudaThreadGetLimit(size_t* value, int limit) { return cudaDeviceGetLimit(value, limit); }

Error cudaThreadSetCacheConfig(int preference) { return cudaDeviceSetCacheConfig(preference); }

Error cudaThreadGetCacheConfig(int* preference) { return cudaDeviceGetCacheConfig(preference); }

}  // extern "C"
}  // namespace warpsim::cuda
