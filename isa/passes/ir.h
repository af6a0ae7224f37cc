// The form in which front ends hand code to the passes: the machine's operations, on unlimited values, in blocks.
//
// A value is one 32-bit word or one predicate. A wide operand lists its words, so packing, unpacking and truncation
// are only copies, and the register allocator makes the words adjacent. A front end may assign a value many times.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/instruction.h"

namespace warpsim::isa::passes {

using Value = uint32_t;
using BlockId = uint32_t;

// The values that every function starts with. A result that nobody wants goes to `zero` or `truth`.
inline constexpr Value zero = 0;
inline constexpr Value truth = 1;
inline constexpr Value undefined = 2;
inline constexpr Value stack_pointer = 3;

inline constexpr BlockId no_block = 0xffffffff;
inline constexpr uint32_t no_local = 0xffffffff;
inline constexpr uint32_t stack_alignment = 16;

struct Arg {
  static constexpr unsigned max_width = 8;

  std::array<Value, max_width> values{};
  uint8_t width = 1;
  bool negate = false;
  bool absolute = false;
  bool invert = false;
  bool high_half = false;

  Arg(Value value = zero) : values{value} {}  // NOLINT(*-explicit-*): a value is the usual operand
  Arg(Value low, Value high) : values{low, high}, width(2) {}
  explicit Arg(std::span<const Value> words);

  Value operator[](size_t word) const { return values[word]; }
  [[nodiscard]] std::span<Value> words() { return {values.data(), width}; }
  [[nodiscard]] std::span<const Value> words() const { return {values.data(), width}; }
  [[nodiscard]] bool plain() const { return !negate && !absolute && !invert && !high_half; }
  [[nodiscard]] Arg negated(bool really = true) const;
  [[nodiscard]] Arg inverted(bool really = true) const;
  // The same modifiers on other words.
  [[nodiscard]] Arg with_words(const Arg& other) const;
  bool operator==(const Arg&) const = default;
};

inline const Arg never = Arg(truth).inverted();

// Operands are as docs/isa.md gives them, except that these pass arguments and results a word at a time:
//   nop      return address, parameters <-       (first in a function that is not a kernel)
//   call     results <- target, stack top or `undefined`, arguments
//   syscall  results <- arguments
//   ret      <- return address, results
// A block ends with `ret`, `exit`, `bra [p]`, or `brx address, offset of its table in the kernel bank`.
struct Node {
  Opcode opcode = Opcode::nop;
  Modifiers modifiers;
  std::array<Type, 4> types{};
  std::vector<Arg> destinations;
  std::vector<Arg> sources;
  Arg guard = truth;
  // What each word of the destinations holds where the guard fails. Empty if nothing reads them there.
  std::vector<Value> priors;
  // Of a collective that lanes on other paths may join through their own copies of it: the mask of those that take
  // part.
  Value joint_members = undefined;
  bool contractible = false;  // A floating-point multiply or add that may be fused with its neighbour.
  bool free = false;          // Stands for no machine instruction.
  std::optional<Control> control;
  SourceLine source;
  // Of an access to one of `Function::locals`: which. Its address is as if that one started at the stack pointer.
  uint32_t local = no_local;
  BlockId block = no_block;  // As of the last `Function::index`.

  [[nodiscard]] Type type() const { return types[0]; }
  [[nodiscard]] bool has(Modifier modifier) const { return modifiers.has(modifier); }
  [[nodiscard]] bool guarded() const { return guard != Arg(truth); }
  [[nodiscard]] bool is_copy() const { return opcode == Opcode::mov && !guarded() && sources[0].plain(); }
  [[nodiscard]] const Arg& result() const { return destinations[0]; }

  template <class Visit>
  void each_use(Visit visit) {
    for (Arg& arg : sources) {
      for (Value& value : arg.words()) visit(value);
    }
    for (Value& value : priors) visit(value);
    visit(guard.values[0]);
    if (joint_members != undefined) visit(joint_members);
  }
  template <class Visit>
  void each_result(Visit visit) {
    for (Arg& arg : destinations) {
      for (Value& value : arg.words()) visit(value);
    }
  }
};

struct Phi {
  Value result = undefined;
  std::vector<Value> inputs;  // Parallel to Block::predecessors.
};

struct Block {
  std::vector<Phi> phis;  // Only in SSA form, in which the edges between blocks never change.
  std::vector<Node*> nodes;
  std::vector<BlockId> successors;  // Of a conditional branch: where it is taken, then where it is not.
  std::vector<BlockId> predecessors;
  bool no_unroll = false;  // The source asks that the loop with this header stay rolled,
  bool unroll = false;     // or that it be unrolled.

  [[nodiscard]] Node& end() const { return *nodes.back(); }
  [[nodiscard]] bool conditional() const { return end().opcode == Opcode::bra && successors.size() == 2; }
  [[nodiscard]] bool only_exits() const { return nodes.size() == 1 && end().opcode == Opcode::exit; }
  void append(Node* node) { nodes.insert(nodes.end() - 1, node); }
  // For when it becomes a loop's header in place of `other`.
  void take_hints(const Block& other) {
    no_unroll |= other.no_unroll;
    unroll |= other.unroll;
  }
};

struct ValueInfo {
  Operand::Kind kind = Operand::Kind::reg;
  bool computed = false;  // By a node or phi, so that it needs a register. Otherwise it is the operand described here.
  uint32_t index = Operand::hardwired;
  uint32_t bits = 0;

  // As of the last `Function::index`.
  Node* definition = nullptr;  // Null for a phi's result.
  BlockId block = 0;
  uint32_t uses = 0;

  [[nodiscard]] bool predicate() const { return kind == Operand::Kind::pred || kind == Operand::Kind::uniform_pred; }
  [[nodiscard]] bool uniform() const {
    return kind == Operand::Kind::uniform_reg || kind == Operand::Kind::uniform_pred;
  }
};

// What a caller must know of the functions that it calls, and of those that they call.
struct Footprint {
  uint32_t registers = 0;  // They use those below this,
  uint32_t barriers = 0;   // and the convergence barriers below this.
  uint32_t stack_bytes = 0;
  bool recursive = false;  // Then they may use any.
  bool polls = false;      // They read what another thread may be about to write.
  bool splits = false;     // Lanes that enter together may return apart.
};

// A variable that `refine` will keep in registers if it can, and otherwise in the frame.
struct Local {
  uint32_t bytes = 0;
  uint32_t alignment = 1;
};

class Function {
 public:
  Function();
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  std::vector<Block> blocks;      // The first is the entry, and has no predecessor.
  std::vector<uint32_t> callees;  // Every function of the unit that it may call.
  Footprint below;                // Of the callees, which are compiled first.
  uint32_t frame_bytes = 0;       // Its local variables, from the stack pointer up.
  std::vector<Local> locals;      // Those that have no place yet.
  bool kernel = false;
  bool debug = false;  // ptxas would not optimise it, and so would fuse no multiply with an add.

  Value fresh(Operand::Kind kind = Operand::Kind::reg);
  Arg fresh_words(unsigned width, Operand::Kind kind = Operand::Kind::reg);
  Value immediate(uint32_t bits) { return fixed(Operand::Kind::immediate, 0, bits); }
  Value constant(uint32_t bank, uint32_t offset) { return fixed(Operand::Kind::constant, bank, offset); }
  // Equal operands are one value. A label's index is that of a function in the unit.
  Value fixed(Operand::Kind kind, uint32_t index, uint32_t bits = 0);

  ValueInfo& operator[](Value value) { return values_[value]; }
  const ValueInfo& operator[](Value value) const { return values_[value]; }
  [[nodiscard]] size_t value_count() const { return values_.size(); }

  // The node lives as long as the function, and is in no block yet.
  Node* make(Node node) { return &nodes_.emplace_back(std::move(node)); }
  Node* make_copy(const Arg& to, const Arg& from, SourceLine source);
  BlockId add_block();
  // Returns the variable's offset from the stack pointer.
  uint32_t add_to_frame(uint32_t bytes, uint32_t alignment);

  // Records where each node and each value's definition is, and counts uses.
  void index();

 private:
  std::deque<ValueInfo> values_;
  std::deque<Node> nodes_;
  std::unordered_map<uint64_t, Value> fixed_;
};

inline uint64_t align_up(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace warpsim::isa::passes
