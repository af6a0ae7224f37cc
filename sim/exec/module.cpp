#include "sim/exec/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/machine.h"
#include "sim/exec/fault.h"
#include "sim/exec/successors.h"

namespace warpsim::exec {
namespace {

using isa::Opcode;
namespace abi = isa::abi;

Address allocate(Memory& memory, uint64_t size, bool managed, const std::string& name) {
  const auto address = memory.allocate(size, managed ? Allocation::Kind::managed : Allocation::Kind::device, name);
  if (!address) throw std::invalid_argument(fmt::format("{}: its {} bytes do not fit in the GPU's memory", name, size));
  memory.note_written(*address, size);
  return *address;
}

void check_stack(const isa::Kernel& kernel) {
  constexpr uint32_t most_stack_bytes = 512U << 10U;  // What hardware gives a thread.
  if (kernel.stack_bytes <= most_stack_bytes) return;
  throw std::invalid_argument(fmt::format("{}: a thread needs {} bytes of local memory, but may have {}",
                                          demangled(kernel.signature.name), kernel.stack_bytes, most_stack_bytes));
}

// Threads that run past the last instruction exit.
void close_code(isa::Kernel& kernel) {
  isa::Instruction exit{.opcode = Opcode::exit};
  if (!kernel.code.empty()) {
    const isa::Instruction& last = kernel.code.back();
    if (!falls_through(last)) return;
    exit.cost.address = last.cost.address + last.cost.issues * abi::instruction_bytes;
    exit.source = last.source;
  }
  kernel.code.push_back(exit);
}

bool may_jump_back(const isa::Instruction& instruction, size_t index) {
  if (const std::optional<uint32_t> target = target_of(instruction)) return *target <= index;
  return instruction.opcode == Opcode::brx || instruction.opcode == Opcode::call || instruction.opcode == Opcode::ret;
}

// A run that may close a loop counts for at least one issue. Otherwise no turn would end, and no limit be reached.
std::vector<Run> find_runs(const std::vector<isa::Instruction>& code) {
  std::vector<Run> runs(code.size());
  Run run;
  for (size_t index = code.size(); index-- > 0;) {
    if (isa::ends_run(code[index])) run = {static_cast<uint32_t>(index + 1), 0};
    run.issues += code[index].cost.issues;
    runs[index] = {run.end, run.issues == 0 && may_jump_back(code[run.end - 1], run.end - 1) ? 1 : run.issues};
  }
  return runs;
}

// Where instructions share an address, it is the first one's. Other addresses get code.size().
std::vector<uint32_t> index_addresses(const std::vector<isa::Instruction>& code) {
  std::vector<uint32_t> indices;
  for (size_t index = code.size(); index-- > 0;) {
    const size_t slot = code[index].cost.address / abi::instruction_bytes;
    if (slot >= indices.size()) indices.resize(slot + 1, static_cast<uint32_t>(code.size()));
    indices[slot] = static_cast<uint32_t>(index);
  }
  return indices;
}

// Whether any instruction has a source in the launch bank for which `test(instruction, offset)` holds.
template <class Test>
bool reads_launch_bank(const isa::Kernel& kernel, Test test) {
  return std::ranges::any_of(kernel.code, [&](const isa::Instruction& instruction) {
    return std::ranges::any_of(instruction.sources, [&](const isa::Operand& source) {
      return source.kind == isa::Operand::Kind::constant && source.index == abi::launch_bank &&
             test(instruction, source.value);
    });
  });
}

bool points_to_arguments(const isa::Instruction& instruction, uint64_t offset) {
  return offset == abi::arguments_pointer || instruction.opcode == Opcode::cvta;
}

bool finds_reserved_shared(const isa::Instruction& /*instruction*/, uint64_t offset) {
  return offset - abi::reserved_shared_offsets < 2 * sizeof(uint32_t);
}

}  // namespace

Module::Module(std::unique_ptr<isa::Program> program, Memory& memory)
    : program_(std::move(program)), kernels_(program_->kernels().size()) {
  const std::vector<isa::Variable>& variables = program_->variables();
  const auto is_constant = [](const isa::Variable& variable) {
    return variable.space == isa::Variable::Space::constant;
  };
  for (const isa::Variable& variable : variables) {
    if (!is_constant(variable)) continue;
    if (variable.size > abi::bank_bytes || variable.bank_offset + variable.size > abi::bank_bytes) {
      throw std::invalid_argument(
          fmt::format("{}: it does not fit in the {} bytes of constant memory", variable.name, abi::bank_bytes));
    }
    constant_bank_.size = std::max(constant_bank_.size, variable.bank_offset + variable.size);
  }
  if (constant_bank_.size != 0)
    constant_bank_.address = allocate(memory, constant_bank_.size, false, "constant memory");
  for (const isa::Variable& variable : variables) {
    const Address address = is_constant(variable) ? constant_bank_.address + variable.bank_offset
                                                  : allocate(memory, variable.size, variable.managed, variable.name);
    symbols_[variable.name] = {address, variable.size};
  }
  for (const isa::Variable& variable : variables) {
    const std::span<std::byte> bytes = memory.bytes(symbols_[variable.name].address, variable.size);
    std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), bytes.size()), bytes.begin());
    relocate(bytes, variable.relocations);
  }
}

Module::Module(std::unique_ptr<isa::Program> program, Symbols symbols, Symbol constant_bank)
    : program_(std::move(program)),
      symbols_(std::move(symbols)),
      constant_bank_(constant_bank),
      kernels_(program_->kernels().size()) {}

std::optional<Module::Symbol> Module::symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

void Module::relocate(std::span<std::byte> bytes, const std::vector<isa::Relocation>& relocations) const {
  for (const isa::Relocation& relocation : relocations) {
    const std::optional<Symbol> target = symbol(relocation.symbol);
    if (!target)
      throw std::invalid_argument(
          fmt::format("{}: the program uses this variable, but does not define it", relocation.symbol));
    if (relocation.offset + sizeof(Address) > bytes.size()) {
      throw std::invalid_argument(fmt::format("{}: its address does not fit where it is wanted", relocation.symbol));
    }
    const bool in_bank = !relocation.generic && target->address - constant_bank_.address < constant_bank_.size;
    const Address value = target->address + relocation.addend - (in_bank ? constant_bank_.address : 0);
    std::memcpy(&bytes[relocation.offset], &value, sizeof value);
  }
}

const isa::Kernel* Module::ptx_twin(const std::string& kernel) const {
  const auto [twin, is_new] = twins_.try_emplace(kernel);
  try {
    if (!ptx_) ptx_.emplace() = program_->by_other_route();
    if (const isa::Program* const ptx = ptx_->get(); is_new && ptx != nullptr) {
      const auto found = std::ranges::find(ptx->kernels(), kernel, &isa::Signature::name);
      if (found != ptx->kernels().end()) twin->second = ptx->lower(found - ptx->kernels().begin());
    }
  } catch (const std::invalid_argument&) {
    return nullptr;  // It uses something that only the machine route supports.
  }
  return twin->second ? &*twin->second : nullptr;
}

const isa::Kernel* LoadedKernel::ptx_twin() const {
  return kernel.route == isa::Route::machine ? module->ptx_twin(kernel.signature.name) : nullptr;
}

std::span<const isa::SharedVariable> LoadedKernel::shared_variables() const {
  const isa::Kernel* const twin = kernel.shared_bytes != 0 ? ptx_twin() : nullptr;
  return twin != nullptr && twin->shared_bytes == kernel.shared_bytes ? twin->shared_variables
                                                                      : kernel.shared_variables;
}

const LoadedKernel& Module::kernel(size_t index) {
  if (kernels_.at(index)) return *kernels_[index];
  auto loaded = std::make_unique<LoadedKernel>(LoadedKernel{.module = this, .kernel = program_->lower(index)});
  isa::Kernel& kernel = loaded->kernel;
  check_stack(kernel);
  close_code(kernel);
  loaded->decoded = isa::decode(kernel);
  if (std::ranges::count(kernel.code, Opcode::syscall, &isa::Instruction::opcode) != 0) {
    constexpr uint32_t service_registers = abi::first_argument + 10;  // Those of a failed assertion, which has most.
    loaded->decoded.warp_rows = std::max(loaded->decoded.warp_rows, service_registers);
  }
  loaded->has_barriers = std::ranges::count(kernel.code, Opcode::bar, &isa::Instruction::opcode) != 0;
  loaded->runs = find_runs(kernel.code);
  loaded->index_by_address = index_addresses(kernel.code);
  loaded->points_to_arguments = reads_launch_bank(kernel, points_to_arguments);
  loaded->uses_reserved_shared = reads_launch_bank(kernel, finds_reserved_shared);
  loaded->relocation_bank = kernel.relocation_bank;
  for (const isa::Relocation& relocation : kernel.relocations) {
    loaded->relocation_bank.resize(std::max(loaded->relocation_bank.size(), relocation.offset + sizeof(Address)));
  }
  relocate(loaded->relocation_bank, kernel.relocations);
  kernels_[index] = std::move(loaded);
  return *kernels_[index];
}

}  // namespace warpsim::exec
