// Calls whose arguments changed between toolkits. Toolkit 12 has each new form under the name here, and the old form
// under the plain name. Toolkit 13 gives the plain name to the new form.
#pragma once

#include <cstddef>

#include "sim/cuda/abi.h"
#include "sim/cuda/error.h"

namespace warpsim::cuda {

// cudaMemcpyBatchAsync, without the arguments that are only hints.
Error copy_batch(void* const* to, const void* const* from, const size_t* bytes, size_t count, Stream* stream);

extern "C" {

Error cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, abi::Location location, unsigned flags,
                              Stream* stream);
Error cudaMemAdvise_v2(const void* pointer, size_t bytes, int advice, abi::Location location);

Error cudaStreamGetCaptureInfo_v3(Stream* stream, abi::CaptureStatus* status, unsigned long long* id, Graph** graph,
                                  Node* const** dependencies, const abi::EdgeData** edges, size_t* count);
Error cudaStreamUpdateCaptureDependencies_v2(Stream* stream, Node** dependencies, const abi::EdgeData* edges,
                                             size_t count, unsigned replace);

Error cudaGraphGetEdges_v2(Graph* graph, Node** from, Node** to, abi::EdgeData* edges, size_t* count);
Error cudaGraphNodeGetDependencies_v2(Node* node, Node** dependencies, abi::EdgeData* edges, size_t* count);
Error cudaGraphNodeGetDependentNodes_v2(Node* node, Node** dependents, abi::EdgeData* edges, size_t* count);
Error cudaGraphAddDependencies_v2(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* edges,
                                  size_t count);
Error cudaGraphRemoveDependencies_v2(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* edges,
                                     size_t count);
Error cudaGraphAddNode_v2(Node** node, Graph* graph, Node* const* dependencies, const abi::EdgeData* edges,
                          size_t count, abi::NodeParameters* parameters);

}  // extern "C"
}  // namespace warpsim::cuda
