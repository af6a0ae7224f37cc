// Events, which tell simulated time.
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

constexpr unsigned interprocess_flag = 4;
constexpr unsigned external_flag = 1;

// Null if it was never recorded.
std::shared_ptr<const gpu::Marker> marker_of(Runtime& runtime, Event* handle) {
  const Event& event = runtime.objects.events[handle];
  if (event.captured.open())
    event.captured.capture->invalidate(Error::captured_event, "the event is part of a capture");
  return event.marker;
}

// Asking advances the device a step, so that a host that keeps asking gets there.
uint64_t cycle_reached(Runtime& runtime, const gpu::Marker& marker) {
  if (!marker.cycle) runtime.poll();
  if (!marker.cycle) throw Failure{Error::not_ready};
  return *marker.cycle;
}

uint64_t timed_cycle(Runtime& runtime, Event* event) {
  const auto marker = marker_of(runtime, event);
  require(marker != nullptr, Error::invalid_handle, "the event was never recorded");
  require((event->flags & Event::disable_timing) == 0, Error::invalid_handle, "the event has timing disabled");
  return cycle_reached(runtime, *marker);
}

}  // namespace

extern "C" {

Error cudaEventCreateWithFlags(Event** event, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags < 2 * interprocess_flag &&
            ((flags & interprocess_flag) == 0 || (flags & Event::disable_timing) != 0));
    given(event) = runtime.objects.events.add({flags});
  });
}

Error cudaEventCreate(Event** event) { return cudaEventCreateWithFlags(event, 0); }

Error cudaEventDestroy(Event* event) {
  return call([&](Runtime& runtime) { runtime.objects.events.remove(event); });
}

Error cudaEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags <= external_flag);
    runtime.streams.record(stream, runtime.objects.events.share(event), flags == external_flag);
  });
}
PER_THREAD_TWIN(cudaEventRecordWithFlags, _ptsz);

Error cudaEventRecord(Event* event, Stream* stream) {
  return call([&](Runtime& runtime) { runtime.streams.record(stream, runtime.objects.events.share(event), false); });
}
PER_THREAD_TWIN(cudaEventRecord, _ptsz);

Error cudaStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags <= external_flag);
    runtime.streams.wait(stream, runtime.objects.events.share(event), flags == external_flag);
  });
}
PER_THREAD_TWIN(cudaStreamWaitEvent, _ptsz);

Error cudaEventQuery(Event* event) {
  return call([&](Runtime& runtime) {
    if (const auto marker = marker_of(runtime, event)) cycle_reached(runtime, *marker);
  });
}

Error cudaEventSynchronize(Event* event) {
  return call([&](Runtime& runtime) {
    if (const auto marker = marker_of(runtime, event)) synchronize(runtime, *marker);
  });
}

Error cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return call([&](Runtime& runtime) {
    const double first = runtime.device.nanoseconds(timed_cycle(runtime, start));
    const double last = runtime.device.nanoseconds(timed_cycle(runtime, end));
    given(milliseconds) = static_cast<float>((last - first) / 1e6);
  });
}

Error cudaEventElapsedTime_v2(float* milliseconds, Event* start, Event* end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

}  // extern "C"
}  // namespace warpsim::cuda
