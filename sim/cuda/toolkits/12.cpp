// Toolkit 12's older forms of the calls that toolkit 13 changed.
#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

abi::Location location_of(int device) {
  constexpr int cpu = -1;
  return device == cpu ? abi::Location{abi::Location::Type::host, 0}
                       : abi::Location{abi::Location::Type::device, device};
}

}  // namespace

const Toolkit toolkit{12090, Error::invalid_configuration, Error::invalid_device_function};

extern "C" {

Error cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, Stream* stream) {
  return cudaMemPrefetchAsync_v2(pointer, bytes, location_of(device), 0, stream);
}
PER_THREAD_TWIN(cudaMemPrefetchAsync, _ptsz);

Error cudaMemAdvise(const void* pointer, size_t bytes, int advice, int device) {
  return cudaMemAdvise_v2(pointer, bytes, advice, location_of(device));
}

Error cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                           const void* /*hints*/, const size_t* /*hint_starts*/, size_t /*hint_count*/, size_t* failed,
                           Stream* stream) {
  store_if_wanted(failed, SIZE_MAX);
  return copy_batch(to, from, bytes, count, stream);
}
PER_THREAD_TWIN(cudaMemcpyBatchAsync, _ptsz);

Error cudaStreamGetCaptureInfo(Stream* stream, abi::CaptureStatus* status, unsigned long long* id) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}
PER_THREAD_TWIN(cudaStreamGetCaptureInfo, _ptsz);

Error cudaStreamGetCaptureInfo_v2(Stream* stream, abi::CaptureStatus* status, unsigned long long* id, Graph** graph,
                                  Node* const** dependencies, size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, nullptr, count);
}
PER_THREAD_TWIN(cudaStreamGetCaptureInfo_v2, _ptsz);

Error cudaStreamUpdateCaptureDependencies(Stream* stream, Node** dependencies, size_t count, unsigned replace) {
  return cudaStreamUpdateCaptureDependencies_v2(stream, dependencies, nullptr, count, replace);
}
PER_THREAD_TWIN(cudaStreamUpdateCaptureDependencies, _ptsz);

Error cudaGraphGetEdges(Graph* graph, Node** from, Node** to, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

Error cudaGraphNodeGetDependencies(Node* node, Node** dependencies, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, dependencies, nullptr, count);
}

Error cudaGraphNodeGetDependentNodes(Node* node, Node** dependents, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, dependents, nullptr, count);
}

Error cudaGraphAddDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

Error cudaGraphRemoveDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

Error cudaGraphAddNode(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                       abi::NodeParameters* parameters) {
  return cudaGraphAddNode_v2(node, graph, dependencies, nullptr, count, parameters);
}

}  // extern "C"
}  // namespace warpsim::cuda
