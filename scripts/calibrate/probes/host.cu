// What a program that is not being profiled sees: the device's properties, and the nanoseconds between CUDA events
// that launches and copies take.
#include "probe.cuh"

namespace {

__global__ void empty() {}

__global__ void increment(u32* words) { ++words[blockIdx.x * blockDim.x + threadIdx.x]; }

__global__ void hold() {
  for (int i = 0; i < 1000; ++i) __nanosleep(1000);
}

enum class Queue { idle, backed_up };

// With the queue backed up, the host's own time is hidden.
template <class Call>
double nanoseconds_each(Queue queue, int count, Call call) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  call();
  check(cudaDeviceSynchronize());
  if (queue == Queue::backed_up) hold<<<1, 1>>>();
  check(cudaEventRecord(start));
  for (int i = 0; i < count; ++i) call();
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return 1e6 * milliseconds / count;
}

template <class Call>
void both_ways(const char* name, Call call) {
  probe({"host.%s.queued", name}, [&] { return nanoseconds_each(Queue::backed_up, 100, call); });
  probe({"host.%s.queued_once", name}, [&] { return nanoseconds_each(Queue::backed_up, 1, call); });
  probe({"host.%s.from_host", name}, [&] { return nanoseconds_each(Queue::idle, 100, call); });
}

void copies(const char* kind, void* host, void* device) {
  for (const int bytes : {4, 16 * mebi}) {
    const int count = bytes < mebi ? 100 : 2;
    probe({"host.copy.%s.to_device_%d", kind, bytes}, [&] {
      return nanoseconds_each(Queue::idle, count, [&] { check(cudaMemcpy(device, host, bytes, cudaMemcpyDefault)); });
    });
    probe({"host.copy.%s.to_host_%d", kind, bytes}, [&] {
      return nanoseconds_each(Queue::idle, count, [&] { check(cudaMemcpy(host, device, bytes, cudaMemcpyDefault)); });
    });
  }
}

void properties() {
  const std::pair<const char*, cudaDeviceAttr> attributes[] = {{"device.sms", cudaDevAttrMultiProcessorCount},
                                                               {"device.sm_kilohertz", cudaDevAttrClockRate},
                                                               {"device.l2_bytes", cudaDevAttrL2CacheSize},
                                                               {"device.dram_kilohertz", cudaDevAttrMemoryClockRate},
                                                               {"device.dram_bits", cudaDevAttrGlobalMemoryBusWidth}};
  for (const auto& entry : attributes) {
    probe(entry.first, [&] { return attribute(entry.second); });
  }
}

}  // namespace

void take_readings() {
  properties();
  const int sms = sm_count();
  const Buffer<u32> words(8 * mebi);
  both_ways("nothing", [] {});
  both_ways("empty", [] { empty<<<1, 32>>>(); });
  both_ways("empty_wave", [&] { empty<<<sms, 256>>>(); });
  both_ways("empty_8_waves", [&] { empty<<<8 * sms, 256>>>(); });
  both_ways("increment", [&] { increment<<<sms, 256>>>(words); });
  both_ways("fill_4", [&] { check(cudaMemsetAsync(words, 0, 4)); });
  both_ways("device_copy_4", [&] { check(cudaMemcpyAsync(words + mebi, words, 4, cudaMemcpyDeviceToDevice)); });
  both_ways("empty_and_wait", [] {
    empty<<<1, 32>>>();
    check(cudaDeviceSynchronize());
  });
  std::vector<char> pageable(16 * mebi);
  copies("pageable", pageable.data(), words);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, pageable.size()));
  copies("pinned", pinned, words);
  check(cudaFreeHost(pinned));
}
