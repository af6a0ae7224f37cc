// Graphs: their edges, instances, launches and user objects.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <unordered_map>

#include "sim/cuda/api/revised.h"
#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

constexpr unsigned long long device_launch_flag = 4;

// With no list, gives the count. Otherwise fills a list of `*count`, with nulls after the last node.
void give_nodes(const std::vector<Node*>& nodes, Node** list, abi::EdgeData* edges, size_t* count) {
  const size_t room = list == nullptr ? 0 : given(count);
  for (size_t index = 0; index < room; ++index) {
    list[index] = index < nodes.size() ? nodes[index] : nullptr;
    if (edges != nullptr) edges[index] = {};
  }
  given(count) = list == nullptr ? nodes.size() : std::min(room, nodes.size());
}

template <class Test>
std::vector<Node*> nodes_where(const Graph& graph, const Test& test) {
  std::vector<Node*> found;
  for (const auto& node : graph.nodes) {
    if (test(*node)) found.push_back(node.get());
  }
  return found;
}

Executable* instantiate(Runtime& runtime, const Graph& graph, unsigned long long flags) {
  if ((flags & device_launch_flag) != 0) refuse("graphs that device code launches");
  std::ignore = graph.in_order();
  return runtime.executables.add({graph.clone(), flags});
}

// Nodes are paired in the order in which they were added.
abi::UpdateResult compare(const Graph& old_graph, const Graph& new_graph) {
  using enum abi::UpdateResult::Code;
  if (old_graph.nodes.size() != new_graph.nodes.size()) return {topology_changed};
  std::unordered_map<const Node*, const Node*> pairs;
  for (size_t index = 0; const auto& node : new_graph.nodes) pairs[node.get()] = old_graph.nodes[index++].get();
  for (const auto& node : new_graph.nodes) {
    const Node& old_node = *pairs[node.get()];
    if (type_of(old_node.operation) != type_of(node->operation)) return {node_type_changed, node.get()};
    if (!std::ranges::equal(old_node.dependencies, node->dependencies, {}, {},
                            [&](const Node* each) { return pairs[each]; })) {
      return {topology_changed, node.get()};
    }
  }
  return {success};
}

std::string dot_of(const Graph& graph) {
  constexpr std::array<const char*, std::variant_size_v<Operation>> kinds{
      "kernel", "memcpy", "memset", "host", "graph", "empty", "event wait", "event record", "mem alloc", "mem free"};
  std::unordered_map<const Node*, size_t> numbers;
  for (const auto& node : graph.nodes) numbers.emplace(node.get(), numbers.size());
  std::string text = "digraph dot {\n";
  for (const auto& node : graph.nodes) {
    const auto* launch = std::get_if<KernelLaunch>(&node->operation);
    text +=
        fmt::format("  {} [label={:?}];\n", numbers[node.get()],
                    launch != nullptr ? launch->request.kernel->kernel.signature.name : kinds[node->operation.index()]);
    for (const Node* dependency : node->dependencies) {
      text += fmt::format("  {} -> {};\n", numbers[dependency], numbers[node.get()]);
    }
  }
  return text + "}\n";
}

}  // namespace

extern "C" {

Error cudaGraphCreate(Graph** graph, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    given(graph) = runtime.keep(std::make_shared<Graph>());
  });
}

Error cudaGraphClone(Graph** clone, const Graph* graph) {
  return call([&](Runtime& runtime) { given(clone) = runtime.keep(given(graph).clone()); });
}

Error cudaGraphDestroy(const Graph* graph) {
  return call([&](Runtime& runtime) { require(runtime.graphs.erase(graph) > 0); });
}

Error cudaGraphDestroyNode(const Node* node) {
  return call([&](Runtime&) { given(node).graph->remove(*node); });
}

Error cudaGraphNodeFindInClone(Node** found, const Node* node, const Graph* clone) {
  return call([&](Runtime&) { given(found) = &given(clone).clone_of(node); });
}

Error cudaGraphNodeGetType(const Node* node, abi::NodeType* type) {
  return call([&](Runtime&) { given(type) = type_of(given(node).operation); });
}

Error cudaGraphNodeGetContainingGraph(const Node* node, Graph** graph) {
  return call([&](Runtime&) { given(graph) = given(node).graph; });
}

Error cudaGraphGetNodes(const Graph* graph, Node** nodes, size_t* count) {
  return call([&](Runtime&) {
    give_nodes(nodes_where(given(graph), [](const Node&) { return true; }), nodes, nullptr, count);
  });
}

Error cudaGraphGetRootNodes(const Graph* graph, Node** nodes, size_t* count) {
  const auto is_root = [](const Node& node) { return node.dependencies.empty(); };
  return call([&](Runtime&) { give_nodes(nodes_where(given(graph), is_root), nodes, nullptr, count); });
}

Error cudaGraphNodeGetDependencies_v2(Node* node, Node** dependencies, abi::EdgeData* edges, size_t* count) {
  return call([&](Runtime&) { give_nodes(given(node).dependencies, dependencies, edges, count); });
}

Error cudaGraphNodeGetDependentNodes_v2(Node* node, Node** dependents, abi::EdgeData* edges, size_t* count) {
  const auto depends = [&](const Node& other) { return std::ranges::count(other.dependencies, node) > 0; };
  return call([&](Runtime&) { give_nodes(nodes_where(*given(node).graph, depends), dependents, edges, count); });
}

Error cudaGraphGetEdges_v2(Graph* graph, Node** from, Node** to, abi::EdgeData* edges, size_t* count) {
  return call([&](Runtime&) {
    std::vector<Node*> tails;
    std::vector<Node*> heads;
    for (const auto& node : given(graph).nodes) {
      tails.insert(tails.end(), node->dependencies.begin(), node->dependencies.end());
      heads.resize(tails.size(), node.get());
    }
    size_t room = from == nullptr ? 0 : given(count);
    give_nodes(tails, from, edges, &room);
    give_nodes(heads, to, nullptr, count);
  });
}

// A programmatic edge only allows an earlier start, so every edge is taken as an ordinary one.
Error cudaGraphAddDependencies_v2(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* /*edges*/,
                                  size_t count) {
  return call([&](Runtime&) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t index = 0; index < count; ++index) given(graph).add_dependency(given(to[index]), from[index]);
  });
}

Error cudaGraphRemoveDependencies_v2(Graph* graph, Node* const* from, Node* const* to, const abi::EdgeData* /*edges*/,
                                     size_t count) {
  return call([&](Runtime&) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t index = 0; index < count; ++index) {
      require(given(to[index]).graph == graph && std::erase(to[index]->dependencies, from[index]) > 0);
    }
  });
}

Error cudaGraphDebugDotPrint(const Graph* graph, const char* path, unsigned /*details*/) {
  return call([&](Runtime&) {
    require(static_cast<bool>(std::ofstream(&given(path)) << dot_of(given(graph)) << std::flush),
            Error::operating_system);
  });
}

Error cudaGraphInstantiate(Executable** executable, const Graph* graph, unsigned long long flags) {
  return call([&](Runtime& runtime) { given(executable) = instantiate(runtime, given(graph), flags); });
}

Error cudaGraphInstantiateWithFlags(Executable** executable, const Graph* graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

Error cudaGraphInstantiateWithParams(Executable** executable, const Graph* graph,
                                     abi::InstantiateParameters* parameters) {
  return call([&](Runtime& runtime) {
    given(parameters).error_node = nullptr;
    parameters->result = 1;
    given(executable) = instantiate(runtime, given(graph), parameters->flags);
    parameters->result = 0;
  });
}
PER_THREAD_TWIN(cudaGraphInstantiateWithParams, _ptsz);

Error cudaGraphExecDestroy(Executable* executable) {
  return call([&](Runtime& runtime) { runtime.executables.remove(executable); });
}

Error cudaGraphExecGetFlags(Executable* executable, unsigned long long* flags) {
  return call([&](Runtime& runtime) { given(flags) = runtime.executables[executable].flags; });
}

Error cudaGraphExecUpdate(Executable* executable, const Graph* graph, abi::UpdateResult* result) {
  return call([&](Runtime& runtime) {
    Graph& current = *runtime.executables[executable].graph;
    given(result) = compare(current, given(graph));
    require(result->code == abi::UpdateResult::Code::success, Error::graph_update_failure);
    const auto fresh = graph->clone();
    for (size_t index = 0; const auto& node : current.nodes) node->operation = fresh->nodes[index++]->operation;
    current.user_objects = fresh->user_objects;
  });
}

Error cudaGraphNodeSetEnabled(Executable* executable, const Node* node, unsigned enabled) {
  return call([&](Runtime& runtime) { runtime.executables[executable].graph->clone_of(node).enabled = enabled != 0; });
}

Error cudaGraphNodeGetEnabled(Executable* executable, const Node* node, unsigned* enabled) {
  return call([&](Runtime& runtime) {
    given(enabled) = runtime.executables[executable].graph->clone_of(node).enabled ? 1 : 0;
  });
}

Error cudaGraphLaunch(Executable* executable, Stream* stream) {
  return call([&](Runtime& runtime) {
    require(executable != nullptr);
    runtime.streams.launch(stream, runtime.executables[executable]);
  });
}
PER_THREAD_TWIN(cudaGraphLaunch, _ptsz);

// There is nothing to upload.
Error cudaGraphUpload(Executable* executable, Stream* stream) {
  return call([&](Runtime& runtime) {
    runtime.executables[executable];
    runtime.streams[stream];
  });
}
PER_THREAD_TWIN(cudaGraphUpload, _ptsz);

Error cudaUserObjectCreate(UserObject** object, void* data, HostFunction destroy, unsigned count, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(object != nullptr && destroy != nullptr && count > 0 && flags == 1);
    const auto created = std::make_shared<UserObject>(abi::HostParameters{destroy, data});
    runtime.user_objects.retain(created, count);
    *object = created.get();
  });
}

Error cudaUserObjectRetain(UserObject* object, unsigned count) {
  return call([&](Runtime& runtime) { runtime.user_objects.retain(given(object).shared_from_this(), count); });
}

Error cudaUserObjectRelease(UserObject* object, unsigned count) {
  return call([&](Runtime& runtime) { runtime.user_objects.release(object, count); });
}

Error cudaGraphRetainUserObject(Graph* graph, UserObject* object, unsigned count, unsigned move) {
  return call([&](Runtime& runtime) {
    given(graph).user_objects.retain(given(object).shared_from_this(), count);
    if (move != 0) runtime.user_objects.release(object, count);
  });
}

Error cudaGraphReleaseUserObject(Graph* graph, UserObject* object, unsigned count) {
  return call([&](Runtime&) { given(graph).user_objects.release(object, count); });
}

}  // extern "C"
}  // namespace warpsim::cuda
