// The machine route: translates sm_90 code, as nvdisasm prints it, into the instruction set.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace warpsim::isa::sass {

// An address that the loader would write into an instruction.
struct Reference {
  std::string_view symbol;  // A function, or else a Variable.
  int64_t addend = 0;
};

// A section of code. Unless the program was built with -rdc or -G, a kernel's section holds all that it calls.
struct Function {
  std::optional<uint32_t> pointer;           // The value of a pointer to it, if the program makes one.
  std::string_view encoding;                 // Empty for a function that the driver provides, such as vprintf.
  std::string_view listing;                  // From `split_listing`.
  std::vector<std::string_view> externals;   // The driver's functions that it calls.
  std::vector<uint32_t> spills;              // The offsets of instructions that spill or refill registers.
  std::map<uint32_t, Reference> references;  // By the offset of the instruction.
};

using Functions = std::map<std::string_view, Function>;

// The part of the output of `nvdisasm --print-code --print-line-info` for each function, by name.
std::map<std::string_view, std::string_view> split_listing(std::string_view listing);

// Gives `kernel`, whose name, registers and constant banks are already filled in, its code.
// Throws std::invalid_argument, naming the instruction, at the first form or modifier whose meaning is not known.
void translate(const Functions& functions, Kernel& kernel);

}  // namespace warpsim::isa::sass
