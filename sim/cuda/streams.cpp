// Queues work on the device, or captures it.
#include "sim/cuda/streams.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "sim/cuda/storage.h"

namespace warpsim::cuda {
namespace {

using abi::CaptureMode;
using abi::CaptureStatus;

constexpr exec::Address legacy_handle = 1;
constexpr exec::Address per_thread_handle = 2;

// `nodes`, and all that they depend on.
std::unordered_set<const Node*> with_ancestors(std::vector<Node*> nodes) {
  std::unordered_set<const Node*> seen;
  while (!nodes.empty()) {
    const Node& node = given(nodes.back());
    nodes.pop_back();
    if (seen.insert(&node).second) nodes.insert(nodes.end(), node.dependencies.begin(), node.dependencies.end());
  }
  return seen;
}

}  // namespace

void Capture::invalidate(Error error, const char* reason) {
  status = CaptureStatus::invalidated;
  throw Failure{error, reason};
}

Stream* Streams::create(unsigned flags, int priority) {
  require(flags <= Stream::non_blocking);
  priority = std::clamp(priority, Stream::greatest_priority, 0);
  return created_.add({device_.create_stream(flags != Stream::non_blocking, priority), flags, priority, ++last_id_});
}

void Streams::destroy(Stream* handle) {
  const Stream& stream = created_[handle];
  if (stream.captured.open() && stream.captured.capture->origin == handle) {
    stream.captured.capture->status = CaptureStatus::none;
    std::erase(captures_, stream.captured.capture);
  }
  while (!draining_.empty() && device_.idle(draining_.front())) draining_.pop_front();
  if (!device_.idle(stream.queue)) draining_.push_back(stream.queue);
  device_.destroy_stream(stream.queue);
  created_.remove(handle);
}

void Streams::destroy_all() {
  while (created_.begin() != created_.end()) destroy(created_.begin()->first);
  per_thread_.clear();
}

Stream& Streams::operator[](Stream* handle) {
  if (address_of(handle) == per_thread_handle || (handle == nullptr && per_thread_default)) {
    Stream*& own = per_thread_[std::this_thread::get_id()];
    if (own == nullptr) own = create(0, 0);
    return *own;
  }
  return address_of(handle) <= legacy_handle ? legacy_ : created_[handle];
}

Stream& Streams::for_work(Stream* handle) {
  Stream& stream = (*this)[handle];
  require(!stream.captured.open() || stream.captured.capture->status == CaptureStatus::active,
          Error::capture_invalidated);
  if (&stream == &legacy_ && !captures_.empty()) {
    for (const auto& [address, other] : created_) {
      if (other->captured.open() && other->flags != Stream::non_blocking) {
        other->captured.capture->invalidate(Error::capture_implicit, "the default stream was used during a capture");
      }
    }
  }
  return stream;
}

Stream& Streams::uncaptured(Stream* handle) {
  Stream& stream = for_work(handle);
  if (stream.captured.open()) {
    stream.captured.capture->invalidate(Error::capture_unsupported, "the stream is being captured");
  }
  return stream;
}

void Streams::submit(Stream* handle, Operation operation) {
  Stream& stream = for_work(handle);
  CapturePoint& point = stream.captured;
  if (point.open()) {
    point.nodes = {&given(point.capture->graph).add(std::move(operation), point.nodes)};
  } else {
    run(stream.queue, operation);
  }
}

void Streams::launch(Stream* handle, Executable& executable) {
  const gpu::StreamId queue = uncaptured(handle).queue;
  if (executable.last_launch) device_.wait(queue, executable.last_launch);
  run(queue, *executable.graph);
  device_.enqueue(queue, {.effect = [kept_until_now = executable.graph->user_objects] {}});
  executable.last_launch = device_.mark(queue);
}

void Streams::record(Stream* handle, const std::shared_ptr<Event>& event, bool external) {
  const Stream& stream = for_work(handle);
  require(stream.captured.open() || !external, Error::illegal_state);
  if (stream.captured.open() && !external) {
    event->captured = stream.captured;
  } else {
    submit(handle, RecordEvent{event});
  }
}

void Streams::wait(Stream* handle, const std::shared_ptr<Event>& event, bool external) {
  Stream& stream = for_work(handle);
  CapturePoint& point = stream.captured;
  if (external || !event->captured.open()) {
    if (point.open() && !external && event->marker) {
      point.capture->invalidate(Error::capture_isolation, "the event was recorded outside the capture");
    }
    if (external || !point.open()) submit(handle, WaitForEvent{event});
    return;
  }
  Capture& capture = *event->captured.capture;
  if (&stream == &legacy_) capture.invalidate(Error::capture_implicit, "the default stream cannot be captured");
  if (!point.open()) point = {event->captured.capture};
  if (point.capture.get() != &capture) capture.invalidate(Error::capture_merge, "the event is of another capture");
  for (Node* node : event->captured.nodes) {
    if (std::ranges::count(point.nodes, node) == 0) point.nodes.push_back(node);
  }
}

void Streams::begin_capture(Stream* handle, Graph* graph, bool own_graph, CaptureMode mode) {
  Stream& stream = (*this)[handle];
  require(mode >= CaptureMode::global && mode <= CaptureMode::relaxed);
  require(&stream != &legacy_, Error::capture_unsupported, "the default stream cannot be captured");
  require(!stream.captured.open(), Error::illegal_state);
  stream.captured = {captures_.emplace_back(
      std::make_shared<Capture>(Capture{graph, own_graph, ++last_id_, mode, std::this_thread::get_id(), &stream}))};
}

std::shared_ptr<Capture> Streams::end_capture(Stream* handle, Error& error) {
  const Stream& stream = (*this)[handle];
  require(stream.captured.open(), Error::illegal_state);
  auto capture = stream.captured.capture;
  if (capture->origin != &stream) capture->invalidate(Error::capture_unmatched, "another stream began the capture");
  require(capture->mode == CaptureMode::relaxed || capture->thread == std::this_thread::get_id(),
          Error::capture_wrong_thread);

  const auto joined = with_ancestors(stream.captured.nodes);
  for (const auto& [address, other] : created_) {
    if (other->captured.capture != capture) continue;
    if (!std::ranges::all_of(other->captured.nodes, [&](const Node* node) { return joined.contains(node); })) {
      error = Error::capture_unjoined;
    }
    other->captured = {};
  }
  if (capture->status == CaptureStatus::invalidated) error = Error::capture_invalidated;
  capture->status = CaptureStatus::none;
  std::erase(captures_, capture);
  return capture;
}

void Streams::refuse_during_capture() {
  if (!captures_.empty()) captures_.front()->invalidate(Error::capture_unsupported, "a stream is being captured");
}

void Streams::refuse_during_strict_capture() {
  if (thread_capture_mode == CaptureMode::relaxed) return;
  for (const auto& capture : captures_) {
    const bool mine = capture->thread == std::this_thread::get_id();
    const bool global = capture->mode == CaptureMode::global && thread_capture_mode == CaptureMode::global;
    if (global || (mine && capture->mode != CaptureMode::relaxed)) {
      capture->invalidate(Error::capture_unsupported, "a stream is being captured");
    }
  }
}

std::function<bool()> Streams::watch_queued_work() {
  // A marker on the default stream itself would make later work wait. One on a new blocking stream follows it.
  const gpu::StreamId follower = device_.create_stream();
  std::vector markers{device_.mark(follower)};
  device_.destroy_stream(follower);
  for (const auto& [handle, stream] : created_) markers.push_back(device_.mark(stream->queue));
  return [this, markers, draining = draining_] {
    return std::ranges::all_of(markers, [](const auto& marker) { return marker->cycle.has_value(); }) &&
           std::ranges::all_of(draining, [&](gpu::StreamId queue) { return device_.idle(queue); });
  };
}

void Streams::run(gpu::StreamId queue, const Operation& operation) {
  if (const auto* launch = std::get_if<KernelLaunch>(&operation)) {
    launch->run(device_, queue);
  } else if (const auto* copy = std::get_if<Copy>(&operation)) {
    device_.enqueue(queue, copy->task(device_.environment().memory));
  } else if (const auto* fill = std::get_if<Fill>(&operation)) {
    device_.enqueue(queue, fill->task(device_.environment().memory));
  } else if (const auto* host = std::get_if<abi::HostParameters>(&operation)) {
    callbacks_.enqueue(queue, [call = *host] { call.function(call.data); });
  } else if (const auto* child = std::get_if<ChildGraph>(&operation)) {
    run(queue, *child->graph);
  } else if (const auto* wait = std::get_if<WaitForEvent>(&operation)) {
    if (wait->event->marker) device_.wait(queue, wait->event->marker);
  } else if (const auto* record = std::get_if<RecordEvent>(&operation)) {
    record->event->marker = device_.mark(queue);
    record->event->captured = {};
  }
}

// Each branch of the graph gets a queue of its own, so that branches overlap.
void Streams::run(gpu::StreamId queue, const Graph& graph) {
  struct Branch {
    gpu::StreamId queue;
    const Node* last;
  };
  const auto start = device_.mark(queue);
  std::vector<Branch> branches;
  std::unordered_map<const Node*, std::shared_ptr<const gpu::Marker>> ends;
  for (const Node* node : graph.in_order()) {
    auto branch = std::ranges::find_first_of(branches, node->dependencies, {}, &Branch::last);
    if (branch == branches.end()) {
      branch = branches.insert(branch, {branches.empty() ? queue : device_.create_stream(false), nullptr});
      device_.wait(branch->queue, start);
    }
    for (const Node* dependency : node->dependencies) {
      if (dependency != branch->last) device_.wait(branch->queue, ends[dependency]);
    }
    if (node->enabled) run(branch->queue, node->operation);
    ends[node] = device_.mark(branch->queue);
    branch->last = node;
  }
  for (const Branch& branch : branches) {
    if (branch.queue == queue) continue;
    device_.wait(queue, ends[branch.last]);
    device_.destroy_stream(branch.queue);
  }
}

}  // namespace warpsim::cuda
