// A Patricia tree, as in Okasaki and Gill's "Fast Mergeable Integer Maps".
#include "sim/checks/knowledge.h"

#include <array>
#include <bit>

namespace warpsim::checks {

struct Knowledge::Node {
  uint64_t prefix = 0;  // The bits above `bit` that its actors share; for a leaf, the actor.
  uint64_t bit = 0;     // The one that tells its children apart; 0 for a leaf.
  uint32_t time = 0;
  std::array<Tree, 2> children;

  [[nodiscard]] bool holds(uint64_t actor) const { return bit == 0 ? actor == prefix : (actor & -(2 * bit)) == prefix; }
  [[nodiscard]] size_t side_of(uint64_t actor) const { return (actor & bit) != 0 ? 1 : 0; }
};

uint32_t Knowledge::time_of(uint64_t actor) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[node->side_of(actor)].get();
  return node != nullptr && node->prefix == actor ? node->time : 0;
}

void Knowledge::raise(uint64_t actor, uint32_t time) {
  if (time_of(actor) < time) root_ = joined(root_, std::make_shared<const Node>(Node{.prefix = actor, .time = time}));
}

void Knowledge::join(const Knowledge& other) {
  if (other.root_ != nullptr && other.root_ != root_) root_ = joined(root_, other.root_);
}

// Gives back one of the two wherever that will do, which is what keeps trees shared.
Knowledge::Tree Knowledge::joined(const Tree& a, const Tree& b) {
  if (a == b || b == nullptr) return a;
  if (a == nullptr) return b;
  if (a->bit < b->bit) return joined(b, a);
  Node node{.prefix = a->prefix, .bit = a->bit};
  if (!a->holds(b->prefix)) {
    node.bit = std::bit_floor(a->prefix ^ b->prefix);
    node.prefix &= -(2 * node.bit);
    node.children[node.side_of(a->prefix)] = a;
    node.children[node.side_of(b->prefix)] = b;
  } else if (a->bit == 0) {
    return a->time > b->time ? a : b;
  } else if (a->bit == b->bit) {
    node.children = {joined(a->children[0], b->children[0]), joined(a->children[1], b->children[1])};
    if (node.children == b->children) return b;
  } else {
    node.children = a->children;
    Tree& child = node.children[a->side_of(b->prefix)];
    child = joined(child, b);
  }
  return node.children == a->children ? a : std::make_shared<const Node>(std::move(node));
}

}  // namespace warpsim::checks
