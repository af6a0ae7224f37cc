// What a front end hands over: variables, kernel signatures, and each kernel's code on demand.
// Bad input anywhere in the project is a std::invalid_argument whose message starts with its place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace warpsim::isa {

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  [[nodiscard]] uint64_t count() const { return uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

// Asks the loader to write a variable's address, plus `addend`, as 8 bytes at `offset`.
struct Relocation {
  uint64_t offset = 0;
  std::string symbol;
  int64_t addend = 0;
  bool generic = true;  // False: for a constant variable, its offset in the module bank.
};

struct Variable {
  enum class Space : uint8_t { global, constant };

  std::string name;
  Space space = Space::global;
  bool managed = false;
  uint64_t size = 0;
  uint32_t alignment = 1;
  uint32_t bank_offset = 0;        // A constant variable's place in the module bank.
  std::vector<std::byte> initial;  // Zeros follow. Front ends write the addresses of functions here themselves.
  std::vector<Relocation> relocations;
};

struct Parameter {
  enum class Role : uint8_t {
    unknown,  // PTX alone cannot tell a pointer from an integer.
    value,
    buffer,  // A pointer to global memory.
    shared,  // An address in the block's dynamic shared memory, whose size the launch gives.
  };

  std::string name;
  Type type = Type::none;  // b8 for a struct; none where only the size is known.
  uint32_t offset = 0;     // From abi::arguments.
  uint32_t size = 0;

  // From a language whose names are not mangled.
  Role role = Role::unknown;
  std::string declared;       // Its type as written, such as "global float4*".
  Type element = Type::none;  // Of a scalar or a vector, or of those that it points to.
};

struct Signature {
  std::string name;  // Mangled.
  std::vector<Parameter> parameters;

  [[nodiscard]] uint32_t argument_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
};

enum class Route : uint8_t { isa, ptx, machine, spirv };

// A __shared__ variable of fixed size.
struct SharedVariable {
  std::string name;      // Mangled.
  uint32_t address = 0;  // In the shared space.
  uint32_t size = 0;
};

// A kernel with every function that it may call. It starts at code[0].
struct Kernel {
  Signature signature;
  Route route = Route::isa;
  std::string route_reason;    // Why it is not from machine code, with the cure.
  std::string compiler;        // What produced the input, if it says.
  uint32_t architecture = 90;  // The compute_ architecture that it was compiled for.

  std::vector<Instruction> code;
  std::vector<std::string> files;
  std::map<uint64_t, uint32_t> functions;  // A function pointer's value, to an index into `code`.

  uint32_t registers = 0;     // Per thread, as occupancy counts them. The code may use more, as scratch.
  uint32_t shared_bytes = 0;  // Static, from abi::shared_start, with the padding that aligns the dynamic part.
  uint32_t stack_bytes = 0;   // Per thread, spills included. With recursion, the launch's stack limit is added.
  uint32_t spill_bytes = 0;
  bool recursive = false;
  std::vector<SharedVariable> shared_variables;  // For messages, where the input names them.
  uint32_t max_threads = 0;                      // From __launch_bounds__; 0 for none.
  Dim3 required_block{0, 0, 0};

  std::vector<std::byte> kernel_bank;
  std::vector<Relocation> relocations;     // Into the relocation bank,
  std::vector<std::byte> relocation_bank;  // which otherwise holds this.
};

class Program {
 public:
  virtual ~Program() = default;

  [[nodiscard]] virtual const std::vector<Variable>& variables() const = 0;
  [[nodiscard]] virtual const std::vector<Signature>& kernels() const = 0;
  // Lowers kernels()[index]. This is the slow part, and where an unsupported instruction is refused.
  [[nodiscard]] virtual Kernel lower(size_t index) const = 0;
  // The same binary's kernels from its PTX, if this is its machine code, and the other way round. Null if there are
  // none that could run on this program's variables. Throws as loading does.
  [[nodiscard]] virtual std::unique_ptr<Program> by_other_route() const { return nullptr; }
};

}  // namespace warpsim::isa
