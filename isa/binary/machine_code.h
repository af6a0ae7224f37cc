// A cubin's kernels, disassembled and translated when they are first wanted.
#pragma once

#include <string>

#include "isa/binary/cubin.h"
#include "isa/sass/sass.h"

namespace warpsim::isa::binary {

class MachineCode {
 public:
  // The cubin must outlive this.
  MachineCode(const Cubin& cubin, std::string nvdisasm);

  // Throws std::invalid_argument if the kernel has an instruction that cannot be translated or executed.
  Kernel translate(size_t index);

 private:
  void disassemble();

  const Cubin& cubin_;
  std::string nvdisasm_;
  std::string listing_;
  std::string failure_;  // nvdisasm's, so that it is not run again for each kernel.
  sass::Functions functions_;
};

}  // namespace warpsim::isa::binary
