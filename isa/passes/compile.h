// The back end that front ends share: from functions on unlimited values to a kernel's code.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "isa/passes/ir.h"
#include "isa/passes/limits.h"
#include "isa/program.h"

namespace warpsim::isa::passes {

inline constexpr uint32_t hardware_registers = 255;
inline constexpr uint32_t fewest_registers = 16;  // A lower limit is raised to this.

// A kernel, with every function that it may call.
struct Unit {
  std::deque<Function> functions;         // The kernel is the first.
  std::map<uint64_t, uint32_t> pointers;  // A function pointer's value, to an index into `functions`.
  bool allocates_on_stack = false;        // By amounts that are known only when it runs.
  uint32_t max_registers = hardware_registers;
  std::optional<uint32_t> known_registers;  // What the vendor's compiler used for the same code.
};

// The most registers with which so many blocks of so many threads fit on one of sm_90's SMs.
uint32_t registers_within_bounds(uint32_t threads, uint32_t blocks);

// These two throw a Problem for code that is past a limit.

// For a front end whose input no compiler has optimised. Does to a function what nvcc does before it writes PTX.
void refine(Function& function);

// Fills in the kernel's code, functions, registers and stack, and the jump tables in its bank.
void compile(Unit& unit, Kernel& kernel);

}  // namespace warpsim::isa::passes
