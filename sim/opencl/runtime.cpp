#include "sim/opencl/runtime.h"

#include <algorithm>
#include <span>

#include "sim/opencl/process.h"

namespace warpsim::opencl {

void Runtime::poll() try { device.poll(); } catch (const exec::Fault& fault) {
  fail(fault);
}

void Runtime::fail(const exec::Fault& fault) {
  host.report(fault);
  scheduler.fail_all(CL_OUT_OF_RESOURCES);
}

void Runtime::enqueue(cl_command_queue queue, const Events& given, Command command) {
  const std::shared_ptr<Context> context = queues[queue].context;
  for (const std::shared_ptr<Buffer>& buffer : command.buffers) require(buffer->context == context, CL_INVALID_CONTEXT);
  require((given.count == 0) == (given.wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  std::vector<std::shared_ptr<Event>> wait_list;
  for (cl_event handle : std::span(given.wait_list, given.count)) {
    require(events.contains(handle), CL_INVALID_EVENT_WAIT_LIST);
    require(wait_list.emplace_back(events.share(handle))->context == context, CL_INVALID_CONTEXT);
  }

  const std::shared_ptr<Event> event = events.create(context, command.type, queues.share(queue));
  events.release(event->handle);  // The program gets a reference only if the call succeeds.
  event->wait_list = std::move(wait_list);
  event->work = std::move(command.work);
  event->buffers = std::move(command.buffers);
  scheduler.add(event);
  if (command.blocking) wait_for({event});
  if (given.result != nullptr) events.retain(*given.result = event->handle);
}

void Runtime::wait_for(const std::vector<std::shared_ptr<Event>>& awaited) {
  for (const std::shared_ptr<Event>& event : awaited) wait_until([&] { return event->finished(); });
  require(std::ranges::none_of(awaited, [](const auto& event) { return event->status() < 0; }),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

}  // namespace warpsim::opencl
