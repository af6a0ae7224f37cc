// Translates a kernel and its functions statement by statement, then turns addresses into indices.
#include "isa/sass/sass.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "isa/abi.h"
#include "isa/driver_functions.h"
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

constexpr uint32_t return_address_register = 20;

const Form* find_form(std::string_view name) {
  static const auto table = [] {
    std::unordered_map<std::string_view, Form> all;
    for (const auto family : {integer_forms, floating_forms, conversion_forms, move_forms, warp_forms, memory_forms,
                              texture_forms, control_forms}) {
      for (const Form& form : family()) all.emplace(form.name, form);
    }
    return all;
  }();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

const Form* take_form(Translation& t, std::string_view mnemonic) {
  const Form* form = find_form(fmt::format("{}.{}", mnemonic, t.next_modifier()));
  if (form == nullptr) return find_form(mnemonic);
  t.take(t.next_modifier());
  return form;
}

void apply_form(Translation& t) {
  const Form* form = take_form(t, t.mnemonic());
  const bool uniform = form == nullptr && t.mnemonic().starts_with('U');
  if (uniform) form = take_form(t, t.mnemonic().substr(1));
  require(form != nullptr, "this instruction");
  t.result.opcode = form->opcode;
  t.result.types = {form->type};
  t.result.modifiers = form->modifiers;
  t.result.cost.pipe = uniform ? Pipe::uniform : form->pipe;
  form->translate(t);
}

SourceLine source_line(const Statement& statement, std::vector<std::string>& files) {
  if (statement.line == 0) return {};
  std::string path = path_in(statement.file);
  const auto file = static_cast<size_t>(std::ranges::find(files, path) - files.begin());
  if (file == files.size()) files.push_back(std::move(path));
  return {.file = static_cast<uint32_t>(file), .line = statement.line};
}

void translate_function(const PlacedFunction& function, Layout& layout, Kernel& kernel) {
  if (function.listing.statements.empty()) {
    throw std::invalid_argument(fmt::format("nvdisasm printed no code for {}", function.name));
  }
  for (const Statement& statement : function.listing.statements) {
    try {
      Translation translation(statement, function, layout, kernel.registers);
      translation.result.source = source_line(statement, kernel.files);
      apply_form(translation);
      translation.finish(kernel.code);
    } catch (const std::invalid_argument& error) {
      const std::string place = statement.line == 0 ? fmt::format("{}+{:#x}", function.name, statement.offset)
                                                    : fmt::format("{}:{}", path_in(statement.file), statement.line);
      throw std::invalid_argument(fmt::format("{}: `{}`: {}", place, statement.text, error.what()));
    }
  }
}

// Stands in for a function that the driver provides.
void provide_function(const PlacedFunction& function, Kernel& kernel) {
  const std::optional<Modifier> service = service_named(function.name);
  if (!service) {
    throw std::invalid_argument(fmt::format("{}: a call to {} is not supported", kernel.signature.name, function.name));
  }
  // Like the code around them, these carry scheduling fields. The service waits for its arguments.
  constexpr Control control{.stall = 1, .wait_mask = 0x3f};
  kernel.code.push_back(
      {.opcode = Opcode::syscall, .modifiers = {*service}, .cost = {.address = function.address, .control = control}});
  kernel.code.push_back({.opcode = Opcode::ret,
                         .sources = {Operand::reg(return_address_register)},
                         .cost = {.address = function.address + abi::instruction_bytes, .control = control}});
}

// The first instruction at an address. The code is in the order of its addresses.
uint32_t index_at(const std::vector<Instruction>& code, uint32_t address) {
  const auto found = std::ranges::lower_bound(code, address, {}, [](const Instruction& i) { return i.cost.address; });
  if (found == code.end() || found->cost.address != address) {
    throw std::invalid_argument(fmt::format("there is a jump to {:#x}, where there is no instruction", address));
  }
  return static_cast<uint32_t>(found - code.begin());
}

void resolve_addresses(const Layout& layout, Kernel& kernel) {
  for (Instruction& instruction : kernel.code) {
    for (Operand& source : instruction.sources) {
      if (source.kind == Operand::Kind::label) source.index = index_at(kernel.code, source.index);
    }
  }
  for (const PlacedFunction& function : layout.placed()) {
    if (const std::optional<uint32_t> pointer = function.function->pointer) {
      kernel.functions[*pointer] = index_at(kernel.code, function.address);
    }
  }
  // A function in the kernel's own section is called by its offset.
  for (const auto& [label, offset] : layout.placed().front().listing.labels) {
    if (label.starts_with('$')) kernel.functions[offset] = index_at(kernel.code, offset);
  }
}

// A kernel loads the stack pointer and makes room for its frame. If its section moves the pointer again, it has
// recursion or alloca, which the cubin's stack size leaves out.
bool has_dynamic_stack(const Kernel& kernel, const PlacedFunction& entry) {
  return std::ranges::count_if(kernel.code, [&](const Instruction& instruction) {
           return instruction.cost.address < entry.function->encoding.size() && !instruction.destinations.empty() &&
                  instruction.destinations.front() == Operand::reg(abi::stack_pointer);
         }) > 2;
}

uint32_t spill_bytes(const Kernel& kernel, const PlacedFunction& entry) {
  std::set<uint64_t> words;
  for (const uint32_t offset : entry.function->spills) {
    const Instruction& access = kernel.code[index_at(kernel.code, offset)];
    if (access.opcode != Opcode::st) continue;
    const uint64_t first = access.sources[2].value / sizeof(uint32_t);
    for (unsigned word = 0; word < access.sources[3].width; ++word) words.insert(first + word);
  }
  return static_cast<uint32_t>(words.size() * sizeof(uint32_t));
}

}  // namespace

void same_sources(Translation& t) {
  while (t.operands_left() != 0) t.read({t.at_predicate() ? t.predicate() : t.value(t.result.type())});
}

void same_operands(Translation& t) {
  t.write(t.value(t.result.type()));
  same_sources(t);
}

void pass_comparison(Translation& t) {
  using enum Modifier;
  require(t.pass({eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan}), "this comparison");
  t.pass({and_, or_, xor_});
}

void translate(const Functions& functions, Kernel& kernel) {
  Layout layout(functions, kernel);
  // NOLINTNEXTLINE(modernize-loop-convert): translating a function may place more.
  for (size_t next = 0; next < layout.placed().size(); ++next) {
    const PlacedFunction& function = layout.placed()[next];
    if (function.function->encoding.empty()) {
      provide_function(function, kernel);
    } else {
      translate_function(function, layout, kernel);
    }
  }
  resolve_addresses(layout, kernel);
  kernel.spill_bytes = spill_bytes(kernel, layout.placed().front());
  kernel.recursive = kernel.recursive || has_dynamic_stack(kernel, layout.placed().front());
}

}  // namespace warpsim::isa::sass
