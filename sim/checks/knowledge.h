// A vector clock over the warps and blocks of a grid. Copies share what they have in common, so that handing one down a
// chain of thousands of blocks, as a lock or a look-back scan does, costs only as much as each adds.
#pragma once

#include <cstdint>
#include <memory>

namespace warpsim::checks {

// For each actor, the time before which all that it did is known to have happened.
class Knowledge {
 public:
  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  // 0 if nothing is known.
  [[nodiscard]] uint32_t time_of(uint64_t actor) const;
  void raise(uint64_t actor, uint32_t time);
  void join(const Knowledge& other);

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree joined(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace warpsim::checks
