// Translates an entry point to nodes, with each call written out in its place. The rules in instructions/ use it to
// read a statement and write its meaning.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "isa/spirv/variables.h"

namespace warpsim::isa::spirv {

struct Datum {
  const DataType* type = nullptr;
  Scalars scalars;
};

class Translator : public Arithmetic {
 public:
  Translator(const Module& module, const Bindings& bindings, const EntryPoint& entry, Kernel& kernel,
             passes::Function& function);

  void run();

  [[nodiscard]] const Module& module() const { return module_; }
  // For an extended instruction, the operands start after its set and its number.
  [[nodiscard]] const Statement& statement() const { return statement_; }
  [[nodiscard]] size_t operand_count() const { return statement_.operands.size(); }
  [[nodiscard]] const DataType& result_type() const { return module_.type(statement_.type); }

  // The statement's operands, by their position.
  const Datum& datum(size_t index) { return value_of(statement_[index]); }
  const Scalars& scalars(size_t index) { return datum(index).scalars; }
  Scalar scalar(size_t index);
  [[nodiscard]] uint64_t known(size_t index) const { return module_.number(statement_[index]); }
  Pointer pointer(size_t index);

  void define(Scalars scalars);
  void define(const Pointer& pointer) { frame_->pointers.insert_or_assign(statement_.result, pointer); }
  // Defines the result as what `operation` makes of each scalar of an operand.
  void define_each(size_t index, const std::function<Scalar(const Scalar&)>& operation);

  Scalar word(const Arg& arg) { return {*this, arg, Type::u32}; }
  Scalar boolean(const Arg& arg) { return {*this, arg, Type::pred}; }
  // The value of `yes` where the condition holds, and otherwise of `no`. Only one of them runs.
  Scalar either(const Scalar& condition, const std::function<Scalar()>& yes, const std::function<Scalar()>& no);

 private:
  struct OpenLoop {
    Id header;
    Id merge;
    passes::BlockId end;  // Where each round ends, whether it goes round again or
    Arg leaving;          // this is true.
  };

  // One call of a function.
  struct Frame {
    std::span<const Statement> body;
    std::unordered_map<Id, Datum> values;
    std::unordered_map<Id, Pointer> pointers;
    std::unordered_map<Id, passes::BlockId> blocks;
    std::unordered_map<Id, Scalars> carriers;  // By phi: what its block's predecessors write.
    Id label = 0;
    passes::BlockId after = passes::no_block;  // Where it returns to. None for the entry point.
    Scalars result;
    std::vector<OpenLoop> loops;
    Arg returning;  // True in the lanes that are leaving those loops in order to return.
  };

  void translate(const Statement& statement);

  // In control.cpp.
  void walk(Frame& frame);
  bool translate_control();
  void call();
  void pass(Id argument, Frame& to, Id parameter);
  void open_loop();
  void close_loop();
  void break_loop();
  void branch(Id label);
  void branch_by_value();
  passes::BlockId edge_to(Id label);
  passes::BlockId block_of(Id label);
  const Scalars& carrier_of(const Statement& phi);
  void leave();

  const Datum& value_of(Id id);
  const Pointer* find_pointer(Id id);
  Scalars fresh(const DataType& type);
  void assign(const Scalars& to, const Scalars& from);
  void spend(size_t scalars);

  const Module& module_;
  const EntryPoint& entry_;
  Kernel& kernel_;
  Variables variables_;
  std::map<Id, uint32_t> file_numbers_;
  Frame* frame_ = nullptr;
  Statement statement_;
  std::unordered_map<Id, Datum> made_;  // Constants and pointers, as the present statement reads them.
  unsigned depth_ = 0;
  size_t work_ = 0;
};

}  // namespace warpsim::isa::spirv
