// The kinds of work that a stream takes, and graphs of them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "sim/cuda/abi.h"
#include "sim/cuda/handles.h"
#include "sim/cuda/kernel_launch.h"
#include "sim/cuda/transfer.h"

namespace warpsim::cuda {

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};

struct WaitForEvent {
  std::shared_ptr<Event> event;
};

struct RecordEvent {
  std::shared_ptr<Event> event;
};

// A graph's memory is allocated when its node is made and keeps its address, so these two only order other nodes.
struct Allocate {
  abi::AllocationParameters parameters;
};

struct Free {
  void* pointer;
};

// In the order of abi::NodeType.
using Operation = std::variant<KernelLaunch, Copy, Fill, abi::HostParameters, ChildGraph, std::monostate, WaitForEvent,
                               RecordEvent, Allocate, Free>;

abi::NodeType type_of(const Operation& operation);

// A resource of the program's own, which graphs keep alive.
class UserObject : public std::enable_shared_from_this<UserObject> {
 public:
  explicit UserObject(abi::HostParameters destructor) : destructor_(destructor) {}
  ~UserObject() { destructor_.function(destructor_.data); }
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;

  Liveness liveness;

 private:
  abi::HostParameters destructor_;
};

// The references to user objects that the program or one graph holds.
class References {
 public:
  void retain(const std::shared_ptr<UserObject>& object, unsigned count);
  // Fails the call unless it holds that many.
  void release(const UserObject* object, unsigned count);

 private:
  struct Held {
    std::shared_ptr<UserObject> object;
    uint64_t count = 0;
  };

  std::map<const UserObject*, Held> held_;
};

struct Node {
  Operation operation;
  Graph* graph = nullptr;
  std::vector<Node*> dependencies;
  const Node* original = nullptr;  // What it is a clone of. Only compared.
  bool enabled = true;
  Liveness liveness;
};

struct Graph {
  [[nodiscard]] std::shared_ptr<Graph> clone() const;

  // Dependencies must be distinct nodes of this graph.
  Node& add(Operation operation, std::span<Node* const> dependencies);
  void add_dependency(Node& node, Node* dependency);
  void remove(const Node& node);
  // Fails the call if there is none.
  [[nodiscard]] Node& clone_of(const Node* original) const;
  // Each after its dependencies. Fails the call if there is a cycle.
  [[nodiscard]] std::vector<const Node*> in_order() const;

  std::vector<std::unique_ptr<Node>> nodes;
  References user_objects;
  Liveness liveness;
};

// An instantiated graph.
struct Executable {
  std::shared_ptr<Graph> graph;
  unsigned long long flags = 0;
  std::shared_ptr<const gpu::Marker> last_launch;  // The next one waits for it.
};

}  // namespace warpsim::cuda
