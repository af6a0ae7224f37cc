// Graph nodes of each kind.
#include <span>
#include <utility>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

void add(Node** node, Graph* graph, std::span<Node* const> dependencies, Operation operation) {
  Node*& result = given(node);
  result = &given(graph).add(std::move(operation), dependencies);
}

// A kernel keeps its attributes.
void replace(Node& node, Operation operation) {
  require(operation.index() == node.operation.index());
  if (auto* launch = std::get_if<KernelLaunch>(&operation))
    launch->set(std::get<KernelLaunch>(node.operation).attributes);
  node.operation = std::move(operation);
}

Node& instance(Runtime& runtime, Executable* executable, const Node* node) {
  return runtime.executables[executable].graph->clone_of(node);
}

template <class Kind>
Kind& as(Node* node) {
  return given(std::get_if<Kind>(&given(node).operation));
}

abi::HostParameters host_call(const abi::HostParameters& parameters) {
  require(parameters.function != nullptr);
  return parameters;
}

Allocate allocation(Runtime& runtime, abi::AllocationParameters& parameters) {
  parameters.pointer = runtime.storage.allocate({.bytes = parameters.bytes, .in_graph = true});
  return {parameters};
}

Free release(Runtime& runtime, void* pointer) {
  require(given(runtime.storage.block_at(pointer)).in_graph);
  return {pointer};
}

Operation operation_of(Runtime& runtime, abi::NodeParameters& node) {
  switch (node.type) {
    using Type = abi::NodeType;
    case Type::kernel:
      return KernelLaunch(runtime, node.kernel);
    case Type::copy:
      return Copy(runtime, in_bytes(runtime, node.copy.parameters));
    case Type::fill:
      return Fill(runtime, node.fill);
    case Type::host:
      return host_call(node.host);
    case Type::graph:
      return ChildGraph{given(node.graph).clone()};
    case Type::empty:
      return std::monostate{};
    case Type::wait:
      return WaitForEvent{runtime.objects.events.share(node.event)};
    case Type::record:
      return RecordEvent{runtime.objects.events.share(node.event)};
    case Type::allocate:
      return allocation(runtime, node.allocation);
    case Type::free:
      return release(runtime, node.pointer);
  }
  refuse("conditional nodes or external semaphores");
}

}  // namespace

extern "C" {

Error cudaGraphAddKernelNode(Node** node, Graph* graph, Node* const* after, size_t count,
                             const abi::KernelParameters* parameters) {
  return call([&](Runtime& runtime) { add(node, graph, {after, count}, KernelLaunch(runtime, given(parameters))); });
}

Error cudaGraphKernelNodeSetParams(Node* node, const abi::KernelParameters* parameters) {
  return call([&](Runtime& runtime) { replace(given(node), KernelLaunch(runtime, given(parameters))); });
}

Error cudaGraphExecKernelNodeSetParams(Executable* executable, const Node* node,
                                       const abi::KernelParameters* parameters) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), KernelLaunch(runtime, given(parameters)));
  });
}

Error cudaGraphKernelNodeGetParams(Node* node, abi::KernelParameters* parameters) {
  return call([&](Runtime&) { given(parameters) = as<KernelLaunch>(node).parameters(); });
}

Error cudaGraphKernelNodeSetAttribute(Node* node, abi::LaunchAttributeId id, const abi::LaunchAttributeValue* value) {
  return call([&](Runtime&) { as<KernelLaunch>(node).set(abi::LaunchAttribute{id, given(value)}); });
}

Error cudaGraphKernelNodeGetAttribute(Node* node, abi::LaunchAttributeId id, abi::LaunchAttributeValue* value) {
  return call([&](Runtime&) { given(value) = as<KernelLaunch>(node).attributes[id]; });
}

Error cudaGraphKernelNodeCopyAttributes(Node* to, Node* from) {
  return call([&](Runtime&) { as<KernelLaunch>(to).set(as<KernelLaunch>(from).attributes); });
}

Error cudaGraphAddMemcpyNode(Node** node, Graph* graph, Node* const* after, size_t count,
                             const abi::CopyParameters* parameters) {
  return call(
      [&](Runtime& runtime) { add(node, graph, {after, count}, Copy(runtime, in_bytes(runtime, given(parameters)))); });
}

Error cudaGraphMemcpyNodeSetParams(Node* node, const abi::CopyParameters* parameters) {
  return call([&](Runtime& runtime) { replace(given(node), Copy(runtime, in_bytes(runtime, given(parameters)))); });
}

Error cudaGraphExecMemcpyNodeSetParams(Executable* executable, const Node* node,
                                       const abi::CopyParameters* parameters) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), Copy(runtime, in_bytes(runtime, given(parameters))));
  });
}

Error cudaGraphMemcpyNodeGetParams(Node* node, abi::CopyParameters* parameters) {
  return call([&](Runtime&) { given(parameters) = as<Copy>(node).in_elements(); });
}

Error cudaGraphAddMemcpyNode1D(Node** node, Graph* graph, Node* const* after, size_t count, void* to, const void* from,
                               size_t bytes, abi::CopyKind kind) {
  return call(
      [&](Runtime& runtime) { add(node, graph, {after, count}, Copy(runtime, linear_copy(to, from, bytes, kind))); });
}

Error cudaGraphMemcpyNodeSetParams1D(Node* node, void* to, const void* from, size_t bytes, abi::CopyKind kind) {
  return call([&](Runtime& runtime) { replace(given(node), Copy(runtime, linear_copy(to, from, bytes, kind))); });
}

Error cudaGraphExecMemcpyNodeSetParams1D(Executable* executable, const Node* node, void* to, const void* from,
                                         size_t bytes, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), Copy(runtime, linear_copy(to, from, bytes, kind)));
  });
}

Error cudaGraphAddMemcpyNodeToSymbol(Node** node, Graph* graph, Node* const* after, size_t count, const void* symbol,
                                     const void* from, size_t bytes, size_t offset, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    add(node, graph, {after, count}, Copy(runtime, copy_to_symbol(runtime, symbol, from, bytes, offset, kind)));
  });
}

Error cudaGraphMemcpyNodeSetParamsToSymbol(Node* node, const void* symbol, const void* from, size_t bytes,
                                           size_t offset, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    replace(given(node), Copy(runtime, copy_to_symbol(runtime, symbol, from, bytes, offset, kind)));
  });
}

Error cudaGraphExecMemcpyNodeSetParamsToSymbol(Executable* executable, const Node* node, const void* symbol,
                                               const void* from, size_t bytes, size_t offset, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node),
            Copy(runtime, copy_to_symbol(runtime, symbol, from, bytes, offset, kind)));
  });
}

Error cudaGraphAddMemcpyNodeFromSymbol(Node** node, Graph* graph, Node* const* after, size_t count, void* to,
                                       const void* symbol, size_t bytes, size_t offset, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    add(node, graph, {after, count}, Copy(runtime, copy_from_symbol(runtime, to, symbol, bytes, offset, kind)));
  });
}

Error cudaGraphMemcpyNodeSetParamsFromSymbol(Node* node, void* to, const void* symbol, size_t bytes, size_t offset,
                                             abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    replace(given(node), Copy(runtime, copy_from_symbol(runtime, to, symbol, bytes, offset, kind)));
  });
}

Error cudaGraphExecMemcpyNodeSetParamsFromSymbol(Executable* executable, const Node* node, void* to, const void* symbol,
                                                 size_t bytes, size_t offset, abi::CopyKind kind) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node),
            Copy(runtime, copy_from_symbol(runtime, to, symbol, bytes, offset, kind)));
  });
}

Error cudaGraphAddMemsetNode(Node** node, Graph* graph, Node* const* after, size_t count,
                             const abi::FillParameters* parameters) {
  return call([&](Runtime& runtime) { add(node, graph, {after, count}, Fill(runtime, given(parameters))); });
}

Error cudaGraphMemsetNodeSetParams(Node* node, const abi::FillParameters* parameters) {
  return call([&](Runtime& runtime) { replace(given(node), Fill(runtime, given(parameters))); });
}

Error cudaGraphExecMemsetNodeSetParams(Executable* executable, const Node* node,
                                       const abi::FillParameters* parameters) {
  return call(
      [&](Runtime& runtime) { replace(instance(runtime, executable, node), Fill(runtime, given(parameters))); });
}

Error cudaGraphMemsetNodeGetParams(Node* node, abi::FillParameters* parameters) {
  return call([&](Runtime&) { given(parameters) = as<Fill>(node).parameters; });
}

Error cudaGraphAddHostNode(Node** node, Graph* graph, Node* const* after, size_t count,
                           const abi::HostParameters* parameters) {
  return call([&](Runtime&) { add(node, graph, {after, count}, host_call(given(parameters))); });
}

Error cudaGraphHostNodeSetParams(Node* node, const abi::HostParameters* parameters) {
  return call([&](Runtime&) { replace(given(node), host_call(given(parameters))); });
}

Error cudaGraphExecHostNodeSetParams(Executable* executable, const Node* node, const abi::HostParameters* parameters) {
  return call([&](Runtime& runtime) { replace(instance(runtime, executable, node), host_call(given(parameters))); });
}

Error cudaGraphHostNodeGetParams(Node* node, abi::HostParameters* parameters) {
  return call([&](Runtime&) { given(parameters) = as<abi::HostParameters>(node); });
}

Error cudaGraphAddChildGraphNode(Node** node, Graph* graph, Node* const* after, size_t count, const Graph* child) {
  return call([&](Runtime&) { add(node, graph, {after, count}, ChildGraph{given(child).clone()}); });
}

Error cudaGraphExecChildGraphNodeSetParams(Executable* executable, const Node* node, const Graph* child) {
  return call(
      [&](Runtime& runtime) { replace(instance(runtime, executable, node), ChildGraph{given(child).clone()}); });
}

Error cudaGraphChildGraphNodeGetGraph(Node* node, Graph** child) {
  return call([&](Runtime&) { given(child) = as<ChildGraph>(node).graph.get(); });
}

Error cudaGraphAddEventRecordNode(Node** node, Graph* graph, Node* const* after, size_t count, Event* event) {
  return call(
      [&](Runtime& runtime) { add(node, graph, {after, count}, RecordEvent{runtime.objects.events.share(event)}); });
}

Error cudaGraphEventRecordNodeSetEvent(Node* node, Event* event) {
  return call([&](Runtime& runtime) { replace(given(node), RecordEvent{runtime.objects.events.share(event)}); });
}

Error cudaGraphExecEventRecordNodeSetEvent(Executable* executable, const Node* node, Event* event) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), RecordEvent{runtime.objects.events.share(event)});
  });
}

Error cudaGraphEventRecordNodeGetEvent(Node* node, Event** event) {
  return call([&](Runtime&) { given(event) = as<RecordEvent>(node).event.get(); });
}

Error cudaGraphAddEventWaitNode(Node** node, Graph* graph, Node* const* after, size_t count, Event* event) {
  return call(
      [&](Runtime& runtime) { add(node, graph, {after, count}, WaitForEvent{runtime.objects.events.share(event)}); });
}

Error cudaGraphEventWaitNodeSetEvent(Node* node, Event* event) {
  return call([&](Runtime& runtime) { replace(given(node), WaitForEvent{runtime.objects.events.share(event)}); });
}

Error cudaGraphExecEventWaitNodeSetEvent(Executable* executable, const Node* node, Event* event) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), WaitForEvent{runtime.objects.events.share(event)});
  });
}

Error cudaGraphEventWaitNodeGetEvent(Node* node, Event** event) {
  return call([&](Runtime&) { given(event) = as<WaitForEvent>(node).event.get(); });
}

Error cudaGraphAddMemAllocNode(Node** node, Graph* graph, Node* const* after, size_t count,
                               abi::AllocationParameters* parameters) {
  return call([&](Runtime& runtime) { add(node, graph, {after, count}, allocation(runtime, given(parameters))); });
}

Error cudaGraphMemAllocNodeGetParams(Node* node, abi::AllocationParameters* parameters) {
  return call([&](Runtime&) { given(parameters) = as<Allocate>(node).parameters; });
}

Error cudaGraphAddMemFreeNode(Node** node, Graph* graph, Node* const* after, size_t count, void* pointer) {
  return call([&](Runtime& runtime) { add(node, graph, {after, count}, release(runtime, pointer)); });
}

Error cudaGraphMemFreeNodeGetParams(Node* node, void** pointer) {
  return call([&](Runtime&) { given(pointer) = as<Free>(node).pointer; });
}

Error cudaGraphAddEmptyNode(Node** node, Graph* graph, Node* const* after, size_t count) {
  return call([&](Runtime&) { add(node, graph, {after, count}, std::monostate{}); });
}

Error cudaGraphAddNode_v2(Node** node, Graph* graph, Node* const* dependencies, const abi::EdgeData* /*edges*/,
                          size_t count, abi::NodeParameters* parameters) {
  return call(
      [&](Runtime& runtime) { add(node, graph, {dependencies, count}, operation_of(runtime, given(parameters))); });
}

Error cudaGraphNodeSetParams(Node* node, abi::NodeParameters* parameters) {
  return call([&](Runtime& runtime) { replace(given(node), operation_of(runtime, given(parameters))); });
}

Error cudaGraphExecNodeSetParams(Executable* executable, const Node* node, abi::NodeParameters* parameters) {
  return call([&](Runtime& runtime) {
    replace(instance(runtime, executable, node), operation_of(runtime, given(parameters)));
  });
}

// A graph's memory stays allocated until the device is reset.
Error cudaDeviceGraphMemTrim(int device) {
  return call([&](Runtime&) { require_device(device); });
}

Error cudaDeviceGetGraphMemAttribute(int device, unsigned attribute, uint64_t* bytes) {
  return call([&](Runtime& runtime) {
    require_device(device);
    require(attribute < 4);
    given(bytes) = runtime.storage.graph_bytes();
  });
}

}  // extern "C"
}  // namespace warpsim::cuda
