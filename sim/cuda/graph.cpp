// Builds, copies and orders graphs.
#include "sim/cuda/graph.h"

#include <algorithm>
#include <unordered_map>

#include "sim/cuda/error.h"

namespace warpsim::cuda {

abi::NodeType type_of(const Operation& operation) {
  if (std::holds_alternative<Allocate>(operation)) return abi::NodeType::allocate;
  if (std::holds_alternative<Free>(operation)) return abi::NodeType::free;
  return static_cast<abi::NodeType>(operation.index());
}

void References::retain(const std::shared_ptr<UserObject>& object, unsigned count) {
  require(count > 0);
  Held& held = held_[object.get()];
  held.object = object;
  held.count += count;
}

void References::release(const UserObject* object, unsigned count) {
  const auto found = held_.find(object);
  require(found != held_.end() && count > 0 && count <= found->second.count);
  found->second.count -= count;
  if (found->second.count == 0) held_.erase(found);
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  copy->user_objects = user_objects;
  std::unordered_map<const Node*, Node*> clones;
  for (const auto& node : nodes) {
    Node& twin = copy->add(node->operation, {});
    if (auto* child = std::get_if<ChildGraph>(&twin.operation)) child->graph = child->graph->clone();
    twin.original = node.get();
    clones[node.get()] = &twin;
  }
  for (const auto& node : nodes) {
    for (const Node* dependency : node->dependencies) clones[node.get()]->dependencies.push_back(clones[dependency]);
  }
  return copy;
}

Node& Graph::add(Operation operation, std::span<Node* const> dependencies) {
  require(dependencies.empty() || dependencies.data() != nullptr);
  auto node = std::make_unique<Node>(std::move(operation), this);
  for (Node* dependency : dependencies) add_dependency(*node, dependency);
  return *nodes.emplace_back(std::move(node));
}

void Graph::add_dependency(Node& node, Node* dependency) {
  require(node.graph == this && given(dependency).graph == this && dependency != &node &&
          std::ranges::count(node.dependencies, dependency) == 0);
  node.dependencies.push_back(dependency);
}

void Graph::remove(const Node& node) {
  for (const auto& other : nodes) std::erase(other->dependencies, &node);
  std::erase_if(nodes, [&](const auto& other) { return other.get() == &node; });
}

Node& Graph::clone_of(const Node* original) const {
  const auto found = std::ranges::find(nodes, original, &Node::original);
  require(original != nullptr && found != nodes.end());
  return **found;
}

std::vector<const Node*> Graph::in_order() const {
  std::unordered_map<const Node*, size_t> waiting;
  std::unordered_map<const Node*, std::vector<const Node*>> dependents;
  std::vector<const Node*> order;
  for (const auto& node : nodes) {
    waiting[node.get()] = node->dependencies.size();
    for (const Node* dependency : node->dependencies) dependents[dependency].push_back(node.get());
    if (node->dependencies.empty()) order.push_back(node.get());
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const Node* dependent : dependents[order[next]]) {
      if (--waiting[dependent] == 0) order.push_back(dependent);
    }
  }
  require(order.size() == nodes.size(), Error::invalid_value, "the graph has a cycle");
  return order;
}

}  // namespace warpsim::cuda
