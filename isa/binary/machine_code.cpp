#include "isa/binary/machine_code.h"

#include "isa/binary/tools.h"
#include "isa/decoded.h"

namespace warpsim::isa::binary {

MachineCode::MachineCode(const Cubin& cubin, std::string nvdisasm) : cubin_(cubin), nvdisasm_(std::move(nvdisasm)) {}

// nvdisasm takes as long to start as to print thousands of instructions, so it is given the whole cubin at once.
void MachineCode::disassemble() {
  try {
    listing_ =
        run_tool(nvdisasm_, {"--print-code", "--print-line-info-inline", "--no-dataflow", tool_input}, cubin_.file());
  } catch (const std::invalid_argument& error) {
    failure_ = std::string(error.what()) + "; one at least as new as the program's compiler is needed";
    return;
  }
  functions_ = cubin_.functions();
  for (const auto& [name, listing] : sass::split_listing(listing_)) functions_[name].listing = listing;
}

Kernel MachineCode::translate(size_t index) {
  if (listing_.empty() && failure_.empty()) disassemble();
  if (!failure_.empty()) throw std::invalid_argument(failure_);
  Kernel kernel = cubin_.describe(index);
  sass::translate(functions_, kernel);
  decode(kernel);  // Finds what cannot be executed now, while the kernel can still take the other route.
  return kernel;
}

}  // namespace warpsim::isa::binary
