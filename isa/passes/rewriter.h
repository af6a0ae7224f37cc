// The walk that peephole passes share. It also propagates copies, shares equal nodes and removes dead code.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "isa/passes/builder.h"
#include "isa/passes/flow.h"

namespace warpsim::isa::passes {

// A rule sees each node in turn. It may change the node, write others to go before it, or replace its result.
class Rewriter : public Builder {
 public:
  using Rule = void (*)(Rewriter&, Node&);

  // For a function in SSA form.
  static void run(Function& function, Rule rule);

  // Makes the node a copy of `value`, which may carry modifiers only if it is a predicate or is inverted.
  void replace(Node& node, const Arg& value);

  // The unguarded node whose whole first result is `arg`, if it has this opcode. The modifiers of `arg` are ignored.
  [[nodiscard]] Node* producer(const Arg& arg, Opcode opcode) const;
  // The same, if it is also a plain integer operation.
  [[nodiscard]] Node* integer_producer(const Arg& arg, Opcode opcode) const;
  // Whether `user` is all that reads `arg`, and runs no more often than the node that computes it.
  [[nodiscard]] bool dies_in(const Arg& arg, const Node& user) const;
  // Of two values that the present node could read: whether `a` exists by the time that `b` is computed.
  [[nodiscard]] bool comes_before(Value a, Value b) const { return rank_of(a) < rank_of(b); }
  [[nodiscard]] std::optional<uint64_t> known(const Arg& arg) const { return number_in(function(), arg); }
  [[nodiscard]] const Flow& flow() const { return flow_; }

 private:
  Rewriter(Function& function, Rule rule) : Builder(function), rule_(rule), flow_(function) {}

  void visit(Node& node, BlockId block, std::vector<Node*>& kept);
  bool propagate_copy(const Node& node);
  bool share(Node& node);
  void fold_phis(Block& block);
  void forward(Value from, Value to);
  void resolve(Value& value) const;
  [[nodiscard]] uint32_t rank_of(Value value) const { return value < ranks_.size() ? ranks_[value] : 0; }

  Rule rule_;
  Flow flow_;
  std::vector<Value> forwards_;  // By value: what stands for it now, or itself.
  std::unordered_map<uint64_t, Node*> seen_;
  std::vector<uint32_t> ranks_;  // By value: how many nodes were kept up to the one that computes it, if one does.
  uint32_t kept_count_ = 0;
};

// Has the node read the sources of any inversions, where it can invert them itself.
void fold_inversions(const Rewriter& rewriter, Node& node);

}  // namespace warpsim::isa::passes
