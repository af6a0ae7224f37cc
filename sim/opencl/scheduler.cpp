#include "sim/opencl/scheduler.h"

#include <algorithm>

namespace warpsim::opencl {
namespace {

using Command = std::shared_ptr<Event>;

bool is_held(const Command& event) { return !event->outcome && !event->ended; }

}  // namespace

void Scheduler::add(const Command& command) {
  Queue& queue = *command->queue;
  const bool in_order = (queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  const bool gathers = command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER;
  if (!in_order && gathers && command->wait_list.empty()) {
    command->follows.assign(queue.unfinished.begin(), queue.unfinished.end());
  } else if (const Command barrier = queue.barrier.lock()) {
    command->follows = {barrier};
  }
  if (in_order || command->type == CL_COMMAND_BARRIER) queue.barrier = command;
  command->place_in_queue = queue.unfinished.insert(queue.unfinished.end(), command);
  command->stream = queue.next_stream();
  command->queued = device_.host_cycle();

  held_.push_back(command);
  if (try_to_submit(command)) held_.pop_back();
}

bool Scheduler::try_to_submit(const Command& command) {
  if (std::ranges::any_of(command->follows, is_held) || std::ranges::any_of(command->wait_list, is_held)) return false;
  if (std::ranges::any_of(command->wait_list, [](const Command& event) { return event->status() < 0; })) {
    finish(*command, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return true;
  }
  for (const auto* events : {&command->follows, &command->wait_list}) {
    for (const Command& event : *events) {
      if (event->ended && event->stream != command->stream) device_.wait(command->stream, event->ended);
    }
  }
  command->started = device_.mark(command->stream);
  if (command->work) command->work(command->stream);
  command->submitted = device_.host_cycle();
  command->ended = device_.mark(command->stream);
  submitted_.push_back(command);
  return true;
}

// A command waits only for older ones, so one pass submits all that can be.
void Scheduler::set_user_event(Event& event, cl_int status) {
  finish(event, status);
  for (auto command = held_.begin(); command != held_.end();)
    command = try_to_submit(*command) ? held_.erase(command) : std::next(command);
}

void Scheduler::update() {
  submitted_.remove_if([this](const Command& command) {
    if (command->ended->cycle) finish(*command, CL_COMPLETE);
    return command->outcome.has_value();
  });
}

void Scheduler::fail_all(cl_int status) {
  submitted_.splice(submitted_.end(), held_);
  for (const Command& command : std::exchange(submitted_, {})) finish(*command, status);
}

void Scheduler::finish(Event& event, cl_int outcome) {
  event.outcome = outcome;
  note_callbacks(event);
  if (event.queue) event.queue->unfinished.erase(event.place_in_queue);
  event.follows.clear();
  event.wait_list.clear();
  event.work = nullptr;
  event.buffers.clear();
}

void Scheduler::note_callbacks(Event& event) {
  const cl_int status = event.status();
  std::ranges::stable_sort(event.callbacks, std::greater(), &Event::Callback::status);
  std::erase_if(event.callbacks, [&](const Event::Callback& callback) {
    if (status > callback.status) return false;
    call_back([call = callback.call, reached = status < 0 ? status : callback.status] { call(reached); });
    return true;
  });
}

bool Scheduler::owes_callbacks() const {
  return std::ranges::any_of(
      submitted_, [](const Command& command) { return !command->callbacks.empty() && !command->finished(); });
}

bool Scheduler::will_write_host() const {
  return std::ranges::any_of(submitted_, [](const Command& command) {
    return !command->finished() &&
           (command->type == CL_COMMAND_READ_BUFFER || command->type == CL_COMMAND_READ_BUFFER_RECT ||
            command->type == CL_COMMAND_MAP_BUFFER);
  });
}

}  // namespace warpsim::opencl
