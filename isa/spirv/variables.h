// Where a shader's variables are: in a buffer, in shared or constant memory, or in the invocation's own.
#pragma once

#include <map>

#include "isa/spirv/bindings.h"
#include "isa/spirv/pointer.h"

namespace warpsim::isa::spirv {

class Variables {
 public:
  Variables(const Module& module, const Bindings& bindings, const Dim3& block, Kernel& kernel, Arithmetic& out)
      : module_(module), bindings_(bindings), block_(block), kernel_(kernel), out_(out) {}

  // Writes the code that gives the module's variables their first values.
  void initialise();
  // Null if the id is not a variable of the module's. A shared one takes room only once it is asked for.
  const Pointer* global(Id id);
  // A variable of the invocation's own, with its initialiser if it has one.
  Pointer declare_local(const Statement& variable);
  Scalars scalars_of(const Constant& constant);

 private:
  Pointer place(const Statement& variable);
  Pointer place_resource(const Statement& variable);
  Pointer place_shared(const Statement& variable);
  std::optional<Pointer> place_table(const Constant& contents);
  void clear_shared(const Pointer& variable);
  Scalars built_in(spv::BuiltIn which);

  const Module& module_;
  const Bindings& bindings_;
  Dim3 block_;
  Kernel& kernel_;
  Arithmetic& out_;
  std::map<Id, const Statement*> unplaced_;
  std::map<Id, Pointer> globals_;
  std::map<const Constant*, uint64_t> tables_;  // Their offsets in the kernel bank.
  uint64_t local_bytes_ = 0;
};

}  // namespace warpsim::isa::spirv
