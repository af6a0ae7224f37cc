// From a kernel's text, and that of all it calls, to its code.
#include "isa/ptx/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "isa/abi.h"
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint64_t most_argument_bytes = 32764;
constexpr uint32_t dynamic_alignment = 16;

bool same_sizes(const std::vector<Declaration>& a, const std::vector<Declaration>& b) {
  return std::ranges::equal(a, b, {}, words_in, words_in);
}

}  // namespace

Signature signature_of(const Routine& kernel) {
  Signature signature{.name = std::string(kernel.name)};
  for (const Declaration& parameter : kernel.parameters) {
    // ptxas aligns a parameter's place in the bank, not its offset from the first.
    const uint64_t offset =
        passes::align_up(abi::arguments + signature.argument_bytes(), parameter.alignment) - abi::arguments;
    if (offset + parameter.size() > most_argument_bytes) {
      parameter.place.fail(fmt::format("a kernel's parameters may take at most {} bytes", most_argument_bytes));
    }
    signature.parameters.push_back({std::string(parameter.name),
                                    parameter.extents.empty() && parameter.vector == 1 ? parameter.type : Type::b8,
                                    static_cast<uint32_t>(offset), static_cast<uint32_t>(parameter.size())});
  }
  return signature;
}

Lowering::Lowering(const Linker& linker, const Options& options, const Symbol& kernel)
    : linker_(linker), options_(options) {
  const Routine& routine = *kernel.routine;
  if (!routine.cluster_directive.empty()) {
    routine.place.fail(fmt::format("`{}` is not supported: {}", routine.cluster_directive, refusal::clusters));
  }
  kernel_.signature = signature_of(routine);
  kernel_.route = Route::ptx;
  kernel_.compiler = kernel.module->compiler;
  if (kernel.module->architecture != 0) kernel_.architecture = kernel.module->architecture;
  kernel_.max_threads = routine.max_threads;
  kernel_.required_block = routine.required_block;
  limit_registers(routine);
  function_number(kernel);
}

void Lowering::limit_registers(const Routine& routine) {
  uint32_t limit = options_.max_registers;
  if (routine.max_threads != 0)
    limit = std::min(limit, passes::registers_within_bounds(routine.max_threads, routine.min_blocks));
  if (routine.max_registers != 0) limit = std::min(limit, routine.max_registers);
  unit_.max_registers = std::clamp(limit, passes::fewest_registers, passes::hardware_registers);
  const auto known = options_.kernel_registers.find(kernel_.signature.name);
  if (known != options_.kernel_registers.end()) unit_.known_registers = known->second;
}

Kernel Lowering::run() {
  // NOLINTNEXTLINE(modernize-loop-convert): translation adds the functions that it finds calls to
  for (size_t number = 0; number < routines_.size(); ++number) {
    Translator(*this, *routines_[number], unit_.functions[number]).run();
  }
  lay_out_shared();
  try {
    passes::compile(unit_, kernel_);
  } catch (const passes::Problem& problem) {
    routines_[0]->routine->place.fail(fmt::format("`{}`: {}", kernel_.signature.name, problem.what()));
  }
  return std::move(kernel_);
}

uint32_t Lowering::function_number(const Symbol& routine) {
  const auto [entry, added] = function_numbers_.try_emplace(&routine, static_cast<uint32_t>(routines_.size()));
  if (added) {
    routines_.push_back(&routine);
    passes::Function& function = unit_.functions.emplace_back();
    function.kernel = routine.routine->kernel;
    function.debug = routine.module->debug;
  }
  return entry->second;
}

std::vector<uint32_t> Lowering::indirect_targets(const Routine& prototype) {
  if (!pointer_targets_) pointer_targets_ = linker_.pointer_targets();
  std::vector<uint32_t> numbers;
  for (const Symbol* target : *pointer_targets_) {
    if (!same_sizes(target->routine->parameters, prototype.parameters)) continue;
    numbers.push_back(unit_.pointers[target->pointer()] = function_number(*target));
  }
  return numbers;
}

uint32_t Lowering::relocation_of(const Variable& variable) {
  const auto known = std::ranges::find(kernel_.relocations, variable.name, &Relocation::symbol);
  if (known != kernel_.relocations.end()) return static_cast<uint32_t>(known->offset);
  const size_t offset = kernel_.relocation_bank.size();
  kernel_.relocations.push_back({offset, variable.name});
  kernel_.relocation_bank.resize(offset + sizeof(uint64_t));
  return static_cast<uint32_t>(offset);
}

uint32_t Lowering::add_jump_table(size_t entries) {
  const size_t offset = kernel_.kernel_bank.size();
  kernel_.kernel_bank.resize(offset + entries * sizeof(uint32_t));
  return static_cast<uint32_t>(offset);
}

void Lowering::address_shared(const Declaration& variable, passes::Function& function, passes::Node& copy) {
  shared_uses_.push_back({variable, &function, &copy});
}

// The variables that the code names, in the order of their declarations, and then the dynamic part.
void Lowering::lay_out_shared() {
  const auto is_dynamic = [](const SharedUse& use) { return use.variable.linkage == Linkage::external; };
  std::ranges::sort(shared_uses_, {}, [&](const SharedUse& use) {
    const uint32_t rank = is_dynamic(use) ? ~use.variable.alignment : 0;
    return std::tuple(rank, use.variable.place.source, use.variable.name.data());
  });
  uint64_t offset = 0;
  uint64_t end = 0;
  const char* previous = nullptr;
  for (const SharedUse& use : shared_uses_) {
    if (std::exchange(previous, use.variable.name.data()) != use.variable.name.data()) {
      offset = passes::align_up(
          end, is_dynamic(use) ? std::max(use.variable.alignment, dynamic_alignment) : use.variable.alignment);
      end = offset + (is_dynamic(use) ? 0 : use.variable.size());
      if (end > passes::most_shared_bytes) {
        use.variable.place.fail(
            fmt::format("with `{}`, shared memory takes {} bytes, which no GPU has", use.variable.name, end));
      }
      if (!is_dynamic(use)) {
        kernel_.shared_variables.push_back({std::string(use.variable.name),
                                            static_cast<uint32_t>(abi::shared_start + offset),
                                            static_cast<uint32_t>(use.variable.size())});
      }
    }
    use.copy->sources[0] = use.function->immediate(abi::shared_start + static_cast<uint32_t>(offset));
  }
  // ptxas pads every kernel of a module that declares a dynamic array, even those that do not use it.
  for (const Declaration& variable : routines_[0]->module->variables) {
    if (variable.space == Space::shared && variable.linkage == Linkage::external)
      end = passes::align_up(end, dynamic_alignment);
  }
  kernel_.shared_bytes = static_cast<uint32_t>(end);
}

SourceLine Lowering::source_line(const Module& module, const Statement& statement) {
  const auto file = module.files.find(statement.location.file);
  const bool located = statement.location.line != 0 && file != module.files.end();
  const std::string& path = located ? file->second : module.source->file;
  const auto [number, added] = file_numbers_.try_emplace(&path, 0);
  if (added) {
    number->second = static_cast<uint32_t>(std::ranges::find(kernel_.files, path) - kernel_.files.begin());
    if (number->second == kernel_.files.size()) kernel_.files.push_back(path);
  }
  return {number->second, located ? statement.location.line : statement.place.line};
}

}  // namespace warpsim::isa::ptx
