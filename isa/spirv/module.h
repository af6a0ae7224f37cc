// A module, read and specialised: its entry points, types, constants, variables and functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "isa/spirv/data_type.h"
#include "isa/spirv/spirv.h"

namespace warpsim::isa::spirv {

struct Constant {
  const DataType* type = nullptr;
  std::vector<uint64_t> scalars;  // The bits of each, with zeros above.
};

struct EntryPoint {
  std::string name;
  Id function = 0;
  Dim3 block{0, 0, 0};
};

class Module {
 public:
  Module(const Source& source, const Options& options);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // Returns `work()`. A Problem there gets the place of the statement, or of the module if that is null.
  template <class Work>
  auto at(const Statement* statement, const Work& work) const {
    try {
      return work();
    } catch (const Problem& problem) {
      throw std::invalid_argument(place_of(statement) + ": " + problem.what());
    }
  }
  [[nodiscard]] std::string file_of(const Statement& statement) const;

  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const { return entry_points_; }
  [[nodiscard]] bool is_hlsl() const { return is_hlsl_; }
  [[nodiscard]] bool uses_subgroups() const { return uses_subgroups_; }
  // The variables that are declared outside functions.
  [[nodiscard]] const std::vector<const Statement*>& globals() const { return globals_; }

  // The statement with this result, which must have this opcode.
  [[nodiscard]] const Statement& definition(Id id, Op op) const;
  // The type of the statement with this result.
  [[nodiscard]] const DataType& type_of(Id id) const;
  // From the OpFunction up to its OpFunctionEnd.
  [[nodiscard]] std::span<const Statement> function(Id id) const;
  [[nodiscard]] std::string name(Id id) const;
  // A decoration's first literal, or zero if it has none.
  [[nodiscard]] std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = whole) const;
  // The modifiers for accesses to something that may be coherent or volatile.
  [[nodiscard]] Modifiers ordering(Id id, uint32_t member = whole) const;

  [[nodiscard]] const DataType& type(Id id) const;
  [[nodiscard]] const DataType& pointee(Id pointer_type) const { return type(type(pointer_type).pointee); }
  [[nodiscard]] const Constant* find_constant(Id id) const;
  [[nodiscard]] const Constant& constant(Id id) const;
  // The value of a scalar constant.
  [[nodiscard]] uint64_t number(Id id) const;
  // What a variable holds, if it is given a constant once and is otherwise only read.
  [[nodiscard]] const Constant* fixed_contents(Id variable) const;

 private:
  static constexpr uint32_t whole = 0xffffffff;

  [[nodiscard]] std::string place_of(const Statement* statement) const;
  [[nodiscard]] const Statement* find(Id id, Op op) const;
  void annotate(const Statement& statement);
  void give_lines();
  void find_entry_points();
  void declare(const Statement& statement);
  void find_fixed_variables();
  void size_workgroup(EntryPoint& entry) const;
  [[nodiscard]] std::vector<Id> workgroup_constants(const EntryPoint& entry) const;

  // In types.cpp. False if the statement declares no type.
  bool declare_type(const Statement& statement);
  [[nodiscard]] DataType sequence_type(const Statement& statement) const;
  [[nodiscard]] DataType structure_type(const Statement& statement) const;
  [[nodiscard]] DataType image_type(const Statement& statement) const;

  // In constants.cpp.
  void specialise(const Options& options);
  bool declare_constant(const Statement& statement);
  [[nodiscard]] uint64_t scalar_constant(const Statement& statement) const;
  [[nodiscard]] std::vector<uint64_t> operate(const Statement& statement) const;

  std::string file_;
  std::vector<uint32_t> words_;
  std::vector<Statement> statements_;
  std::unordered_map<Id, const Statement*> definitions_;
  std::map<std::pair<Id, uint32_t>, std::string> names_;
  std::map<std::tuple<Id, uint32_t, spv::Decoration>, uint32_t> decorations_;
  std::vector<const Statement*> modes_;
  Id workgroup_size_ = 0;  // The constant that is gl_WorkGroupSize.
  bool is_hlsl_ = false;
  bool uses_subgroups_ = false;

  std::vector<EntryPoint> entry_points_;
  std::map<uint32_t, std::string> specialisations_;  // By SpecId.
  std::map<Id, DataType> types_;
  std::unordered_map<Id, Constant> constants_;
  uint64_t constant_scalars_ = 0;
  std::vector<const Statement*> globals_;
  std::unordered_map<Id, Id> fixed_;  // By variable: its constant, or zero if it may change.
};

}  // namespace warpsim::isa::spirv
