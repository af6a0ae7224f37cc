// Batched copies, and toolkit 13's names for the other calls that it changed.
#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {

const Toolkit toolkit{13000, Error::invalid_value, Error::invalid_handle};

extern "C" {

Error cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                           const void* /*hints*/, const size_t* /*hint_starts*/, size_t /*hint_count*/,
                           Stream* stream) {
  return copy_batch(to, from, bytes, count, stream);
}
PER_THREAD_TWIN(cudaMemcpyBatchAsync, _ptsz);

Error cudaMemPrefetchAsync(const void* pointer, size_t bytes, abi::Location location, unsigned flags, Stream* stream) {
  return cudaMemPrefetchAsync_v2(pointer, bytes, location, flags, stream);
}
PER_THREAD_TWIN(cudaMemPrefetchAsync, _ptsz);

Error cudaMemAdvise(const void* pointer, size_t bytes, int advice, abi::Location location) {
  return cudaMemAdvise_v2(pointer, bytes, advice, location);
}

Error cudaStreamGetCaptureInfo(Stream* stream, abi::CaptureStatus* status, unsigned long long* id, Graph** graph,
                               Node* const** dependencies, const abi::EdgeData** edges, size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, edges, count);
}
PER_THREAD_TWIN(cudaStreamGetCaptureInfo, _ptsz);

Error cudaStreamUpdateCaptureDependencies(Stream* stream, Node** dependencies, const abi::EdgeData* edges, size_t count,
                                          unsigned replace) {
  return cudaStreamUpdateCaptureDependencies_v2(stream, dependencies, edges, count, replace);
}
PER_THREAD_TWIN(cudaStreamUpdateCaptureDependencies, _ptsz);

Error cudaGraphGetEdges(Graph* graph, Node** from, Node** to, abi::EdgeData* edges, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, edges, count);
}

Error cudaGraphNodeGetDependencies(Node* node, Node** dependencies, abi::EdgeData* edges, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, dependencies, edges, count);
}

Error cudaGraphNodeGetDependentNodes(Node* node, Node** dependents, abi::EdgeData* edges, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, dependents, edges, count);
}

Error cudaGraphAddDependencies(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* edges,
                               size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, edges, count);
}

Error cudaGraphRemoveDependencies(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* edges,
                                  size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, edges, count);
}

Error cudaGraphAddNode(Node** node, Graph* graph, Node* const* dependencies, const abi::EdgeData* edges, size_t count,
                       abi::NodeParameters* parameters) {
  return cudaGraphAddNode_v2(node, graph, dependencies, edges, count, parameters);
}

}  // extern "C"
}  // namespace warpsim::cuda
