// Allocation, copies and fills.
#include "check.h"

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int factor = 7;
__managed__ int shared_total = 5;

namespace {

__global__ void add_one(int* values) { values[threadIdx.x] += 1; }
__global__ void scale_counters() { counters[threadIdx.x] *= factor; }
__global__ void double_total() { shared_total *= 2; }

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

const Case linear("linear_copies", [] {
  int* first = to_device(iota(8));
  int* second = to_device(std::vector<int>(8));
  OK(cudaMemcpy(second, first + 4, 4 * sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemset(second + 4, 0x101, 2 * sizeof(int)));
  OK(cudaMemcpy(second + 7, first + 1, sizeof(int), cudaMemcpyDefault));
  CHECK(to_host(second, 8) == std::vector{4, 5, 6, 7, 0x01010101, 0x01010101, 0, 1});

  // A pageable source may be reused as soon as an asynchronous copy returns.
  std::vector<int> source = iota(8);
  OK(cudaMemcpyAsync(second, source.data(), 8 * sizeof(int), cudaMemcpyHostToDevice, new_stream()));
  source.assign(8, -1);
  CHECK(to_host(second, 8) == iota(8));
  OK(cudaFree(first));
  OK(cudaFree(nullptr));
});

const Case bad_memory("bad_memory_arguments", [] {
  int* device = to_device(iota(8));
  std::vector<int> host(1 << 20);
  void* pointer = &pointer;
  OK(cudaMalloc(&pointer, 0));
  CHECK(pointer == nullptr);
  FAILS(cudaMalloc(&pointer, size_t{1} << 50), cudaErrorMemoryAllocation);
  FAILS(cudaMalloc(nullptr, 4), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host.data(), 4 << 20, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host.data(), device, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host.data(), 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host.data(), 4, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  OK(cudaMemcpy(device, device + 1, 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(device, device + 1, 4, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(host.data(), device, 4, cudaMemcpyHostToHost));
  FAILS(cudaMemcpy(device, host.data(), 4, static_cast<cudaMemcpyKind>(7)), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpy(nullptr, host.data(), 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  FAILS(cudaMemcpy2D(device, 4, host.data(), 8, 8, 2, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
  FAILS(cudaMemset(host.data(), 0, 4), cudaErrorInvalidValue);
  FAILS(cudaMemset(device, 0, 4 << 20), cudaErrorInvalidValue);
  FAILS(cudaFree(host.data()), cudaErrorInvalidValue);
  FAILS(cudaFree(device + 1), cudaErrorInvalidValue);
  FAILS(cudaFreeHost(device), cudaErrorInvalidValue);
  OK(cudaFree(device));
  FAILS(cudaFree(device), cudaErrorInvalidValue);
});

const Case pitched("pitched_copies", [] {
  const std::vector<int> values = iota(5 * 3 * 2);
  cudaPitchedPtr volume{};
  OK(cudaMalloc3D(&volume, make_cudaExtent(5 * sizeof(int), 3, 2)));
  EQUAL(volume.pitch, 512);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(const_cast<int*>(values.data()), 5 * sizeof(int), 5, 3);
  copy.dstPtr = volume;
  copy.extent = make_cudaExtent(5 * sizeof(int), 3, 2);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset3D(volume, 0, make_cudaExtent(2 * sizeof(int), 2, 2)));

  std::vector<int> corner(8);
  copy.srcPtr = volume;
  copy.srcPos = make_cudaPos(sizeof(int), 1, 0);
  copy.dstPtr = make_cudaPitchedPtr(corner.data(), 2 * sizeof(int), 2, 2);
  copy.extent = make_cudaExtent(2 * sizeof(int), 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  CHECK(corner == std::vector{0, 7, 11, 12, 0, 22, 26, 27});

  int* rows = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&rows, &pitch, 513, 2));
  EQUAL(pitch, 1024);
  OK(cudaMemcpy2D(rows, pitch, values.data(), 5 * sizeof(int), 4 * sizeof(int), 2, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + 1, pitch, 0xff, sizeof(int), 2));
  OK(cudaMemcpy2D(corner.data(), 4 * sizeof(int), rows, pitch, 4 * sizeof(int), 2, cudaMemcpyDeviceToHost));
  CHECK(corner == std::vector{0, -1, 2, 3, 5, -1, 7, 8});
});

const Case symbols("symbols", [] {
  const int three = 3;
  OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  OK(cudaMemcpyToSymbolAsync(counters, &three, sizeof three, sizeof(int)));
  scale_counters<<<1, 4>>>();
  std::vector<int> values(4);
  OK(cudaMemcpyFromSymbol(values.data(), counters, sizeof counters));
  CHECK(values == std::vector{3, 9, 9, 12});
  int* address = nullptr;
  size_t size = 0;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), counters));
  OK(cudaGetSymbolSize(&size, counters));
  EQUAL(size, 16);
  CHECK(to_host(address, 4) == values);
  FAILS(cudaMemcpyToSymbol(counters, values.data(), 16, 4), cudaErrorInvalidValue);
  FAILS(cudaMemcpyToSymbol("counters", values.data(), 4), cudaErrorInvalidSymbol);
  FAILS(cudaMemcpyToSymbol(counters, values.data(), 4, 0, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
});

const Case host_memory("host_memory", [] {
  int* pinned = nullptr;
  int* mapped = nullptr;
  OK(cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  std::vector<int> registered = iota(4);
  OK(cudaHostRegister(registered.data(), 4 * sizeof(int), cudaHostRegisterDefault));
  FAILS(cudaHostRegister(registered.data(), 4, cudaHostRegisterDefault), cudaErrorHostMemoryAlreadyRegistered);
  *pinned = 41;
  add_one<<<1, 1>>>(mapped);
  add_one<<<1, 4>>>(registered.data());
  OK(cudaDeviceSynchronize());
  EQUAL(*pinned, 42);
  CHECK(registered == std::vector{1, 2, 3, 4});

  EQUAL(attributes_of(pinned).type, cudaMemoryTypeHost);
  EQUAL(attributes_of(registered.data()).type, cudaMemoryTypeHost);
  EQUAL(attributes_of(to_device(iota(4)) + 1).type, cudaMemoryTypeDevice);
  OK(cudaHostUnregister(registered.data()));
  EQUAL(attributes_of(registered.data()).type, cudaMemoryTypeUnregistered);
  FAILS(cudaHostUnregister(registered.data()), cudaErrorHostMemoryNotRegistered);
  FAILS(cudaFree(pinned), cudaErrorInvalidValue);
  OK(cudaFreeHost(pinned));
});

const Case managed("managed_memory", [] {
  shared_total += 1;
  double_total<<<1, 1>>>();
  int* values = nullptr;
  OK(cudaMallocManaged(&values, 2 * sizeof(int)));
  EQUAL(attributes_of(values).type, cudaMemoryTypeManaged);
  values[1] = 9;
#if CUDART_VERSION >= 13000
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  OK(cudaMemPrefetchAsync(values, 2 * sizeof(int), device, 0));
#else
  const int device = 0;
  OK(cudaMemPrefetchAsync(values, 2 * sizeof(int), device));
#endif
  OK(cudaMemAdvise(values, 2 * sizeof(int), cudaMemAdviseSetPreferredLocation, device));
  add_one<<<1, 2>>>(values);
  OK(cudaDeviceSynchronize());
  EQUAL(values[1], 10);
  EQUAL(shared_total, 12);
  OK(cudaMemcpyFromSymbol(values, shared_total, sizeof(int)));
  EQUAL(values[0], 12);
  OK(cudaFree(values));
});

const Case pools("pools", [] {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool = nullptr;
  OK(cudaMemPoolCreate(&pool, &properties));
  OK(cudaDeviceSetMemPool(0, pool));
  const auto attribute = [&](cudaMemPoolAttr which) {
    unsigned long long value = 0;
    OK(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
  };
  cudaStream_t stream = new_stream();
  int* result = to_device(iota(1));
  int* scratch = nullptr;
  OK(cudaMallocAsync(&scratch, 1024, stream));
  EQUAL(attribute(cudaMemPoolAttrUsedMemCurrent), 1024);
  OK(cudaMemsetAsync(scratch, 0, 1024, stream));
  append_digit<<<1, 1, 0, stream>>>(scratch, 6);
  OK(cudaMemcpyAsync(result, scratch, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamSynchronize(stream));
  EQUAL(to_host(result, 1)[0], 6);
  EQUAL(attribute(cudaMemPoolAttrUsedMemCurrent), 0);
  EQUAL(attribute(cudaMemPoolAttrUsedMemHigh), 1024);
  OK(cudaMemPoolDestroy(pool));
});

const Case reset("reset", [] {
  scale_counters<<<1, 4>>>();
  int* old = to_device(iota(4));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  OK(cudaDeviceReset());
  size_t limit = 0;
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  EQUAL(limit, 1024);
  OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  EQUAL(limit, 8 << 20);
  EQUAL(attributes_of(old).type, cudaMemoryTypeUnregistered);
  std::vector<int> values(4);
  OK(cudaMemcpyFromSymbol(values.data(), counters, sizeof counters));
  CHECK(values == std::vector{1, 2, 3, 4});
});

}  // namespace
