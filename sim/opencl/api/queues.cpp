// Command queues, and the commands that only order others.
#include "sim/opencl/info.h"

namespace warpsim::opencl {

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* error) {
  return create(error, [&](Runtime& runtime) {
    const std::shared_ptr<Context> owner = runtime.contexts.share(context);
    require_device(device);
    require((properties & ~Queue::known_properties) == 0);
    return runtime.queues.create(runtime.device, owner, properties)->handle;
  });
}

// From OpenCL 2.0. Today's headers steer programs to it, whatever the platform's version.
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* pairs, cl_int* error) {
  cl_command_queue_properties properties = 0;
  for (; pairs != nullptr && pairs[0] != 0; pairs += 2)
    properties |= pairs[0] == CL_QUEUE_PROPERTIES ? pairs[1] : ~Queue::known_properties;
  return clCreateCommandQueue(context, device, properties, error);
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return call([&](Runtime& runtime) { runtime.queues.retain(queue); });
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return call([&](Runtime& runtime) { runtime.queues.release(queue); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    const Queue& queue = runtime.queues[handle];
    switch (name) {
      case CL_QUEUE_CONTEXT:
        return Info::of(queue.context->handle);
      case CL_QUEUE_DEVICE:
        return Info::of(the_device());
      case CL_QUEUE_REFERENCE_COUNT:
        return Info::of(runtime.queues.references(handle));
      case CL_QUEUE_PROPERTIES:
        return Info::of(queue.properties);
      default:
        throw Failure{CL_INVALID_VALUE};
    }
  });
}

// Commands are submitted as soon as they can be.
cl_int clFlush(cl_command_queue queue) {
  return call([&](Runtime& runtime) { runtime.queues.check(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return call([&](Runtime& runtime) {
    const std::list<std::shared_ptr<Event>> commands = runtime.queues[queue].unfinished;
    for (const std::shared_ptr<Event>& command : commands) wait_until([&] { return command->finished(); });
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) { runtime.enqueue(queue, {count, wait_list, event}, {CL_COMMAND_MARKER}); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
  return call([&](Runtime& runtime) { runtime.enqueue(queue, {count, wait_list, event}, {CL_COMMAND_BARRIER}); });
}

// OpenCL 1.1's forms of those two.

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return event == nullptr ? CL_INVALID_VALUE : clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue) { return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr); }

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* wait_list) {
  if (count == 0 || wait_list == nullptr) return CL_INVALID_VALUE;
  const cl_int code = clEnqueueBarrierWithWaitList(queue, count, wait_list, nullptr);
  return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}

}  // extern "C"
}  // namespace warpsim::opencl
