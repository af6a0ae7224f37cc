// Several modules as one program: what each name means, and the variables with their first contents.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/ptx/syntax.h"

namespace warpsim::isa::ptx {

// A routine or a variable, declared outside any function.
struct Symbol {
  const Module* module = nullptr;
  const Routine* routine = nullptr;
  const Declaration* declaration = nullptr;
  uint32_t number = 0;  // Among the routines, or among Linker::variables().

  [[nodiscard]] bool defined() const {
    return routine != nullptr ? !routine->body.empty() : declaration->linkage != Linkage::external;
  }
  // The value of a pointer to the routine. It is the same in every kernel, and no code address is like it.
  [[nodiscard]] uint64_t pointer() const { return 0x40000000 + uint64_t{number} * 16; }
};

class Linker {
 public:
  Linker(std::vector<Source> sources, const Options& options);
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;

  // Its definition if there is one, or else its declaration, or null.
  [[nodiscard]] const Symbol* find(const Module& from, std::string_view name) const;
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] const std::vector<const Symbol*>& kernels() const { return kernels_; }
  [[nodiscard]] bool constants_in_global() const { return constants_in_global_; }
  // The functions whose address some code or variable takes. This reads every body.
  [[nodiscard]] std::vector<const Symbol*> pointer_targets() const;

 private:
  using Names = std::unordered_map<std::string_view, Symbol*>;

  void declare(Symbol symbol, std::string_view name, Linkage linkage);
  void lay_out_variables(const Options& options);
  void initialise(const Symbol& symbol);

  std::vector<Source> sources_;
  std::vector<Module> modules_;
  bool constants_in_global_ = false;
  std::deque<Symbol> symbols_;
  std::vector<Names> own_names_;  // By module.
  Names shared_names_;
  std::vector<Variable> variables_;
  uint64_t initialised_bytes_ = 0;
  std::vector<const Symbol*> kernels_;
};

}  // namespace warpsim::isa::ptx
