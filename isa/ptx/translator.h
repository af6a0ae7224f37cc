// Translates one PTX routine to nodes. The rules in instructions/ use it to read an instruction and write its meaning.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/passes/builder.h"
#include "isa/ptx/lowering.h"

namespace warpsim::isa::ptx {

using passes::Arg;
using passes::BlockId;
using passes::Node;
using passes::truth;
using passes::Value;
using passes::zero;

// How many registers a parameter is passed in.
inline size_t words_in(const Declaration& parameter) { return (parameter.size() + 3) / 4; }

inline bool starts_at_even_register(const Declaration& parameter) { return bits_of(parameter.type) >= 64; }

// What a name in a routine stands for.
struct Binding {
  const Declaration* declaration = nullptr;
  const Symbol* symbol = nullptr;  // If it is declared outside the routine.
  std::span<const Value> words;    // Of a register, or of a parameter that is passed in registers.
};

class Translator : public passes::FlowBuilder {
 public:
  Translator(Lowering& lowering, const Symbol& symbol, passes::Function& function);

  void run();

  [[nodiscard]] Lowering& lowering() const { return lowering_; }
  [[nodiscard]] const Routine& routine() const { return *symbol_.routine; }
  // Stops, naming the instruction and its place.
  [[noreturn]] void fail(std::string_view problem) const;

  // The instruction's suffixes. Each must be taken, or else the instruction is refused.
  [[nodiscard]] bool has(std::string_view suffix) const;
  bool take(std::string_view suffix);
  // Takes the first suffix that is one of these, and returns which.
  std::optional<size_t> take_one_of(std::initializer_list<std::string_view> choices);
  void take_prefixed(std::string_view prefix);
  // Takes all that remain, as the machine's modifiers.
  Modifiers take_modifiers();
  [[nodiscard]] const std::array<Type, 4>& types() const { return types_; }
  [[nodiscard]] Type type(size_t index = 0) const;

  [[nodiscard]] size_t operand_count() const { return statement_->operands.size(); }
  void expect_operands(size_t fewest, size_t most = 0) const;
  [[nodiscard]] const Expression& operand(size_t index) const;
  // The members of a vector. A scalar is its own only member.
  std::vector<Expression> elements(const Expression& vector);

  // A register may be wider than the type: it is truncated when it is read, and extended when it is written.
  Arg read(const Expression& expression, Type type);
  Arg read(size_t index, Type type) { return read(operand(index), type); }
  void write(const Expression& expression, const Arg& value, Type type);
  void write(size_t index, const Arg& value, Type type) { write(operand(index), value, type); }
  // Writes `d` or `d|p`.
  void write_pair(size_t index, const Arg& value, Type type, const Arg& predicate);
  // A vector's members side by side, as they are in memory.
  Arg read_packed(const Expression& vector, Type member, size_t count);
  void write_packed(const Expression& vector, const Arg& value, Type member, size_t count);
  // A register or a variable's address, plus a displacement, as `width` words.
  Arg read_address(const Expression& expression, unsigned width);
  [[nodiscard]] uint32_t read_literal(size_t index) const;
  Arg fresh(Type type);

  // Writes an operation with the instruction's types and its remaining suffixes.
  Node& emit_as(Opcode opcode, std::vector<Arg> destinations, std::vector<Arg> sources, Modifiers also = {});

  std::optional<Binding> find(std::string_view name);
  // Whether it is one of a kernel's own parameters, which are in the launch bank.
  [[nodiscard]] bool in_bank(const Declaration& parameter) const;
  Binding bind(const Expression& name);
  [[nodiscard]] const Routine* find_prototype(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string_view>* find_targets(std::string_view name) const;
  [[nodiscard]] const Symbol* find_symbol(std::string_view name) const;

  BlockId block_at(std::string_view label);
  void branch(BlockId target);  // Jumps where the instruction's guard holds.
  void leave();                 // Returns, or in a kernel exits.

  [[nodiscard]] Value carry() const { return carry_; }  // The condition code.
  // The lowest address of the stack that is in use, which `alloca` moves. Undefined in a routine without one.
  [[nodiscard]] Value stack_top() const { return stack_top_; }

 private:
  void open();
  void close();
  void translate(const Statement& statement);
  BlockId block_of_label(size_t statement);

  template <class Table>
  const typename Table::mapped_type* look_up(Table Scope::* table, std::string_view name) const;
  Binding bind_local(const Declaration& declaration, uint32_t member);
  std::vector<Value> words_of_all(const std::vector<Declaration>& declarations);
  Arg register_words(const Expression& expression, const Binding& binding);
  Arg address_of(const Binding& binding, unsigned width);
  uint32_t frame_offset_of(const Binding& binding);

  Lowering& lowering_;
  const Symbol& symbol_;
  const Body body_;
  const Statement* statement_ = nullptr;
  std::vector<std::string_view> suffixes_;
  std::array<Type, 4> types_{};

  std::unordered_map<const Declaration*, std::unordered_map<uint32_t, std::vector<Value>>> registers_;
  std::map<const Declaration*, uint32_t> frame_offsets_;
  std::map<size_t, BlockId> labels_;  // By statement.
  BlockId return_block_ = 0;
  Arg return_address_;
  Value carry_;
  Value stack_top_ = passes::undefined;
};

// The value of a special register such as %tid.x, if that is what the name is.
std::optional<Arg> read_special(Translator& translator, std::string_view name, unsigned width);

}  // namespace warpsim::isa::ptx
