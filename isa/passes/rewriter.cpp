// The peephole walk, with copy propagation and value numbering.
#include "isa/passes/rewriter.h"

#include <algorithm>

#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

uint64_t hash_of(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.opcode) << 8 | static_cast<uint64_t>(node.type());
  for (const Arg& arg : node.sources) {
    for (const Value value : arg.words()) hash = (hash ^ value) * 0x9e3779b97f4a7c15 + (arg.plain() ? 1 : 2);
  }
  return hash;
}

bool compute_the_same(const Node& a, const Node& b) {
  return a.opcode == b.opcode && a.types == b.types && a.modifiers == b.modifiers && a.sources == b.sources &&
         a.contractible == b.contractible &&
         std::ranges::equal(a.destinations, b.destinations, [](const Arg& x, const Arg& y) {
           return x.width == y.width && (x[0] <= truth) == (y[0] <= truth);
         });
}

}  // namespace

void Rewriter::run(Function& function, Rule rule) {
  Rewriter rewriter(function, rule);
  for (const BlockId id : rewriter.flow_.dominator_order()) {
    Block& block = function.blocks[id];
    rewriter.fold_phis(block);
    std::vector<Node*> kept;
    kept.reserve(block.nodes.size());
    for (Node* node : block.nodes) rewriter.visit(*node, id, kept);
    block.nodes = std::move(kept);
  }
  // The inputs that come round a loop are known only now.
  for (Block& block : function.blocks) rewriter.fold_phis(block);
  for (Block& block : function.blocks) {
    const auto resolve = [&](Value& value) { rewriter.resolve(value); };
    for (Phi& phi : block.phis) std::ranges::for_each(phi.inputs, resolve);
    for (Node* node : block.nodes) node->each_use(resolve);
  }
  remove_dead_code(function);
}

void Rewriter::visit(Node& node, BlockId block, std::vector<Node*>& kept) {
  const auto resolve_uses = [&] { node.each_use([&](Value& value) { resolve(value); }); };
  resolve_uses();
  node.block = block;
  if (!node.is_copy()) {
    source = node.source;
    // The counts of uses stay true across the rule, so that later nodes can rely on them.
    const std::vector<Arg> before = node.sources;
    rule_(*this, node);
    if (node.sources != before) {
      for (const Arg& arg : node.sources) std::ranges::for_each(arg.words(), [&](Value v) { ++function()[v].uses; });
      for (const Arg& arg : before) std::ranges::for_each(arg.words(), [&](Value v) { --function()[v].uses; });
    }
    const std::vector<Node*> added = take_nodes();
    for (Node* other : added) other->each_use([&](Value value) { ++function()[value].uses; });
    for (Node* other : added) visit(*other, block, kept);
    if (!added.empty()) resolve_uses();
  }
  if (propagate_copy(node) || share(node)) return;
  ++kept_count_;
  ranks_.resize(function().value_count());
  node.each_result([&](Value value) {
    ValueInfo& info = function()[value];
    if (!info.computed) return;
    info.definition = &node;
    info.block = block;
    ranks_[value] = kept_count_;
  });
  kept.push_back(&node);
}

bool Rewriter::propagate_copy(const Node& node) {
  if (!node.is_copy()) return false;
  for (unsigned word = 0; word < node.result().width; ++word) {
    forward(node.result()[word], node.sources[0][word]);
    --function()[node.sources[0][word]].uses;
  }
  return true;
}

bool Rewriter::share(Node& node) {
  if (!is_pure(node) || node.guarded()) return false;
  uint64_t slot = hash_of(node);
  auto entry = seen_.try_emplace(slot).first;
  while (entry->second != nullptr && !compute_the_same(*entry->second, node)) entry = seen_.try_emplace(++slot).first;
  Node*& earlier = entry->second;
  if (earlier == nullptr || !flow_.dominates(earlier->block, node.block)) {
    earlier = &node;
    return false;
  }
  for (size_t index = 0; index < node.destinations.size(); ++index) {
    for (unsigned word = 0; word < node.destinations[index].width; ++word) {
      forward(node.destinations[index][word], earlier->destinations[index][word]);
    }
  }
  node.each_use([&](Value value) { --function()[value].uses; });
  return true;
}

void Rewriter::fold_phis(Block& block) {
  std::erase_if(block.phis, [&](Phi& phi) {
    Value only = phi.result;
    for (Value& input : phi.inputs) {
      resolve(input);
      if (input == phi.result || input == only) continue;
      if (only != phi.result) return false;
      only = input;
    }
    forward(phi.result, only == phi.result ? undefined : only);
    return true;
  });
}

void Rewriter::forward(Value from, Value to) {
  if (!function()[from].computed) return;
  while (forwards_.size() <= from) forwards_.push_back(static_cast<Value>(forwards_.size()));
  if (to == undefined && function()[from].predicate()) to = truth;
  forwards_[from] = to;
  function()[to].uses += function()[from].uses;
}

void Rewriter::resolve(Value& value) const {
  while (value < forwards_.size() && forwards_[value] != value) value = forwards_[value];
}

void Rewriter::replace(Node& node, const Arg& value) {
  node.sources = {Arg(value)};
  node.opcode = Opcode::mov;
  node.modifiers = {};
  node.types = {function()[node.result()[0]].predicate() ? Type::pred : bit_type(node.result())};
  node.contractible = false;
}

Node* Rewriter::producer(const Arg& arg, Opcode opcode) const {
  Node* node = function()[arg[0]].definition;
  const bool matches = node != nullptr && node->opcode == opcode && !node->guarded() &&
                       std::ranges::equal(node->result().words(), arg.words());
  return matches ? node : nullptr;
}

Node* Rewriter::integer_producer(const Arg& arg, Opcode opcode) const {
  Node* node = producer(arg, opcode);
  return node != nullptr && is_plain_integer(*node) ? node : nullptr;
}

bool Rewriter::dies_in(const Arg& arg, const Node& user) const {
  return std::ranges::all_of(arg.words(), [&](Value value) {
    const ValueInfo& info = function()[value];
    return info.uses <= 1 && flow_.loop_of(info.block) == flow_.loop_of(user.block);
  });
}

void fold_inversions(const Rewriter& rewriter, Node& node) {
  const auto fold = [&](Arg& arg) {
    const Node* inversion = rewriter.producer(arg, Opcode::mov);
    if (inversion != nullptr) arg = inversion->sources[0].inverted(arg.invert);
  };
  const bool inverts_words = is_logic(node.opcode) || node.opcode == Opcode::mov;
  for (Arg& arg : node.sources) {
    if (inverts_words || rewriter.function()[arg[0]].predicate()) fold(arg);
  }
  fold(node.guard);
}

}  // namespace warpsim::isa::passes
