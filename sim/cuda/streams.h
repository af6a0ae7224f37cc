// Streams and events. Work given to a stream goes to the device or, during a capture, into a graph.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "sim/cuda/abi.h"
#include "sim/cuda/callbacks.h"
#include "sim/cuda/graph.h"
#include "sim/cuda/handles.h"
#include "sim/gpu/device.h"

namespace warpsim::cuda {

struct Capture {
  Graph* graph = nullptr;
  bool own_graph = true;  // False if the program supplied it.
  unsigned long long id = 0;
  abi::CaptureMode mode = abi::CaptureMode::global;
  std::thread::id thread;
  const Stream* origin = nullptr;
  abi::CaptureStatus status = abi::CaptureStatus::active;
  std::vector<abi::EdgeData> ordinary_edges;  // For the program to read.

  // Fails the call, and with it the capture.
  [[noreturn]] void invalidate(Error error, const char* reason);
};

// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<Node*> nodes;  // What the next node will depend on.

  [[nodiscard]] bool open() const { return capture && capture->status != abi::CaptureStatus::none; }
};

struct Stream {
  static constexpr unsigned non_blocking = 1;
  static constexpr int greatest_priority = -5;

  gpu::StreamId queue = gpu::default_stream;
  unsigned flags = 0;
  int priority = 0;
  unsigned long long id = 0;
  LaunchAttributes attributes;
  CapturePoint captured;
};

struct Event {
  static constexpr unsigned disable_timing = 2;

  unsigned flags = 0;
  std::shared_ptr<const gpu::Marker> marker;  // Null until it is recorded.
  CapturePoint captured;
};

class Streams {
 public:
  Streams(gpu::Device& device, Callbacks& callbacks) : device_(device), callbacks_(callbacks) {}

  // While set, the null stream is the calling thread's own.
  static inline thread_local bool per_thread_default = false;
  static inline thread_local abi::CaptureMode thread_capture_mode = abi::CaptureMode::global;

  Stream* create(unsigned flags, int priority);
  void destroy(Stream* handle);
  void destroy_all();
  // Takes the null, legacy and per-thread handles too.
  Stream& operator[](Stream* handle);

  // The stream, for a call that needs the device to run what is on it.
  Stream& uncaptured(Stream* handle);
  void submit(Stream* handle, Operation operation);
  void launch(Stream* handle, Executable& executable);
  // An `external` record or wait becomes a node of a capture. Any other only shapes its edges.
  void record(Stream* handle, const std::shared_ptr<Event>& event, bool external);
  void wait(Stream* handle, const std::shared_ptr<Event>& event, bool external);

  void begin_capture(Stream* handle, Graph* graph, bool own_graph, abi::CaptureMode mode);
  // Returns the capture, whose graph is whole unless `error` is set.
  std::shared_ptr<Capture> end_capture(Stream* handle, Error& error);
  // For a call that waits for the whole device, which can never happen during a capture.
  void refuse_during_capture();
  // For a call such as cudaMalloc, which only a relaxed capture allows.
  void refuse_during_strict_capture();

  // Returns a test of whether all that is queued now has finished, whatever is queued later.
  std::function<bool()> watch_queued_work();

 private:
  // The stream, for a call that gives it work.
  Stream& for_work(Stream* handle);
  void run(gpu::StreamId queue, const Operation& operation);
  void run(gpu::StreamId queue, const Graph& graph);

  gpu::Device& device_;
  Callbacks& callbacks_;
  Stream legacy_{.id = 1};
  Handles<Stream> created_;
  std::deque<gpu::StreamId> draining_;  // Destroyed while they had work.
  std::map<std::thread::id, Stream*> per_thread_;
  std::vector<std::shared_ptr<Capture>> captures_;  // Those that are open.
  unsigned long long last_id_ = 1;
};

}  // namespace warpsim::cuda
