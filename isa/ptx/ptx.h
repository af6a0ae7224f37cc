// The PTX front end.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "isa/program.h"

namespace warpsim::isa::ptx {

struct Source {
  std::string text;
  std::string file;  // Names the text in messages, and in source lines where it has no line information.
};

struct Options {
  uint32_t max_registers = 255;
  // Makes .const mean global memory that is only read. So does a kernel parameter that is `.ptr .const`, as with ptxas.
  bool constants_in_global = false;
  // What ptxas made of the same PTX, where that is known.
  std::map<std::string, uint32_t> kernel_registers;  // By kernel: the budget, and what occupancy counts.
  std::map<std::string, uint32_t> bank_offsets;      // By constant variable.
};

// Several sources are linked together, as with nvcc -rdc.
std::unique_ptr<Program> parse(std::vector<Source> sources, Options options = {});

// A PTX instruction, with the start of its modifiers where they matter.
struct Support {
  std::string family;
  std::string instruction;
  std::string refusal;  // Why it cannot run, and what to do. Empty if it is supported.
};

// Every instruction that the front end knows by name.
std::vector<Support> support();

}  // namespace warpsim::isa::ptx
