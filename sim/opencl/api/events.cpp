// Events: their states, callbacks and simulated times.
#include <algorithm>
#include <cmath>
#include <span>

#include "sim/opencl/info.h"

namespace warpsim::opencl {
namespace {

// The device runs only while the host waits for it, and a program may wait for a callback in ways that we cannot see.
void run_to_callbacks(const Runtime& runtime) {
  wait_until([&] { return !runtime.scheduler.owes_callbacks(); });
}

uint64_t cycle_of(const Event& event, cl_profiling_info name) {
  // Its stream may have been ready before the host had finished submitting it.
  const uint64_t start = std::max(*event.started->cycle, event.submitted);
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return event.queued;
    case CL_PROFILING_COMMAND_SUBMIT:
      return event.submitted;
    case CL_PROFILING_COMMAND_START:
      return start;
    case CL_PROFILING_COMMAND_END:
      return std::max(*event.ended->cycle, start);
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

extern "C" {

cl_event clCreateUserEvent(cl_context context, cl_int* error) {
  return create(error,
                [&](Runtime& runtime) { return runtime.events.create(runtime.contexts.share(context))->handle; });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Event> event = runtime.events.share(handle);
    require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE);
    require(!event->outcome, CL_INVALID_OPERATION);
    runtime.scheduler.set_user_event(*event, status);
    run_to_callbacks(runtime);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void (*notify)(cl_event, cl_int, void*), void* data) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Event> event = runtime.events.share(handle);
    require(notify != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED);
    // The callback keeps its event alive.
    event->callbacks.push_back({status, [=](cl_int reached) { notify(event->handle, reached, data); }});
    runtime.scheduler.note_callbacks(*event);
    run_to_callbacks(runtime);
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return call([&](Runtime& runtime) {
    require(count != 0 && handles != nullptr);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_event handle : std::span(handles, count)) events.push_back(runtime.events.share(handle));
    for (const std::shared_ptr<Event>& event : events)
      require(event->context == events[0]->context, CL_INVALID_CONTEXT);
    runtime.wait_for(events);
  });
}

cl_int clRetainEvent(cl_event event) {
  return call([&](Runtime& runtime) { runtime.events.retain(event); });
}

cl_int clReleaseEvent(cl_event event) {
  return call([&](Runtime& runtime) { runtime.events.release(event); });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Event& event = runtime.events[handle];
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE:
        return Info::of(event.queue ? event.queue->handle : nullptr);
      case CL_EVENT_CONTEXT:
        return Info::of(event.context->handle);
      case CL_EVENT_COMMAND_TYPE:
        return Info::of(event.type);
      case CL_EVENT_REFERENCE_COUNT:
        return Info::of(runtime.events.references(handle));
      case CL_EVENT_COMMAND_EXECUTION_STATUS:
        if (!event.finished() && !runtime.device.idle()) runtime.poll();
        return Info::of(event.status());
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Event& event = runtime.events[handle];
    require(event.queue && (event.queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0, CL_PROFILING_INFO_NOT_AVAILABLE);
    if (!event.finished() && !runtime.device.idle()) runtime.poll();
    require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    return Info::of<cl_ulong>(std::llround(runtime.device.nanoseconds(cycle_of(event, name))));
  });
}

}  // extern "C"
}  // namespace warpsim::opencl
