// Stream capture.
#include <algorithm>
#include <span>
#include <utility>

#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

void set_dependencies(CapturePoint& point, std::span<Node* const> nodes, bool replace) {
  const std::vector<Node*> added(nodes.begin(), nodes.end());  // The program may have passed back our own list.
  if (replace) point.nodes.clear();
  for (Node* node : added) {
    require(given(node).graph == point.capture->graph);
    if (std::ranges::count(point.nodes, node) == 0) point.nodes.push_back(node);
  }
}

}  // namespace

extern "C" {

Error cudaStreamBeginCapture(Stream* stream, abi::CaptureMode mode) {
  return call([&](Runtime& runtime) {
    auto graph = std::make_shared<Graph>();
    runtime.streams.begin_capture(stream, graph.get(), true, mode);
    runtime.keep(std::move(graph));
  });
}
PER_THREAD_TWIN(cudaStreamBeginCapture, _ptsz);

Error cudaStreamBeginCaptureToGraph(Stream* stream, Graph* graph, Node* const* dependencies,
                                    const abi::EdgeData* /*edges*/, size_t count, abi::CaptureMode mode) {
  return call([&](Runtime& runtime) {
    runtime.streams.begin_capture(stream, &given(graph), false, mode);
    set_dependencies(runtime.streams[stream].captured, {dependencies, count}, true);
  });
}
PER_THREAD_TWIN(cudaStreamBeginCaptureToGraph, _ptsz);

Error cudaStreamEndCapture(Stream* stream, Graph** graph) {
  return call([&](Runtime& runtime) {
    Error error = Error::success;
    const auto capture = runtime.streams.end_capture(stream, error);
    store_if_wanted(graph, error == Error::success ? capture->graph : nullptr);
    if (error != Error::success && capture->own_graph) runtime.graphs.erase(capture->graph);
    require(error == Error::success, error);
  });
}
PER_THREAD_TWIN(cudaStreamEndCapture, _ptsz);

Error cudaStreamGetCaptureInfo_v3(Stream* stream, abi::CaptureStatus* status, unsigned long long* id, Graph** graph,
                                  Node* const** dependencies, const abi::EdgeData** edges, size_t* count) {
  return call([&](Runtime& runtime) {
    CapturePoint& point = runtime.streams[stream].captured;
    given(status) = point.open() ? point.capture->status : abi::CaptureStatus::none;
    if (*status != abi::CaptureStatus::active) return;
    point.capture->ordinary_edges.resize(point.nodes.size());
    store_if_wanted(id, point.capture->id);
    store_if_wanted(graph, point.capture->graph);
    store_if_wanted(dependencies, point.nodes.data());
    store_if_wanted(edges, point.capture->ordinary_edges.data());
    store_if_wanted(count, point.nodes.size());
  });
}
PER_THREAD_TWIN(cudaStreamGetCaptureInfo_v3, _ptsz);

Error cudaStreamIsCapturing(Stream* stream, abi::CaptureStatus* status) {
  return cudaStreamGetCaptureInfo_v3(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}
PER_THREAD_TWIN(cudaStreamIsCapturing, _ptsz);

Error cudaStreamUpdateCaptureDependencies_v2(Stream* stream, Node** dependencies, const abi::EdgeData* /*edges*/,
                                             size_t count, unsigned replace) {
  return call([&](Runtime& runtime) {
    CapturePoint& point = runtime.streams[stream].captured;
    require(point.open(), Error::illegal_state);
    require(replace <= 1);
    set_dependencies(point, {dependencies, count}, replace == 1);
  });
}
PER_THREAD_TWIN(cudaStreamUpdateCaptureDependencies_v2, _ptsz);

Error cudaThreadExchangeStreamCaptureMode(abi::CaptureMode* mode) {
  return query([&](Runtime&) { std::swap(given(mode), Streams::thread_capture_mode); });
}

}  // extern "C"
}  // namespace warpsim::cuda
