// The lowering of one kernel: what the functions in it share.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/passes/compile.h"
#include "isa/ptx/linker.h"

namespace warpsim::isa::ptx {

Signature signature_of(const Routine& kernel);

class Lowering {
 public:
  Lowering(const Linker& linker, const Options& options, const Symbol& kernel);

  Kernel run();

  [[nodiscard]] const Linker& linker() const { return linker_; }
  [[nodiscard]] const Signature& signature() const { return kernel_.signature; }

  // The routine's number in the unit, which it joins if it is not yet there.
  uint32_t function_number(const Symbol& routine);
  // The same for each function that a pointer with this prototype may reach.
  std::vector<uint32_t> indirect_targets(const Routine& prototype);
  // Where the global variable's address is in the relocation bank.
  uint32_t relocation_of(const Variable& variable);
  // Makes room in the kernel bank, and returns its offset.
  uint32_t add_jump_table(size_t entries);
  // Has `copy` read the variable's address, once the whole layout is known.
  void address_shared(const Declaration& variable, passes::Function& function, passes::Node& copy);
  void note_stack_allocation() { unit_.allocates_on_stack = true; }
  SourceLine source_line(const Module& module, const Statement& statement);

 private:
  struct SharedUse {
    Declaration variable;
    passes::Function* function;
    passes::Node* copy;
  };

  void limit_registers(const Routine& routine);
  void lay_out_shared();

  const Linker& linker_;
  const Options& options_;
  Kernel kernel_;
  passes::Unit unit_;
  std::vector<const Symbol*> routines_;  // Parallel to the unit's functions.
  std::map<const Symbol*, uint32_t> function_numbers_;
  std::optional<std::vector<const Symbol*>> pointer_targets_;
  std::vector<SharedUse> shared_uses_;
  std::map<const std::string*, uint32_t> file_numbers_;
};

}  // namespace warpsim::isa::ptx
