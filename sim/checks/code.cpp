#include "sim/checks/code.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "isa/library_header.h"
#include "isa/types.h"
#include "sim/exec/successors.h"

namespace warpsim::checks {
namespace {

using isa::Instruction;
using isa::Modifier;
using isa::Opcode;
using Role = Site::Role;
using Line = std::pair<std::string_view, uint32_t>;

// How many instructions apart two that belong together may be.
constexpr size_t reach = 40;

Line line_of(const isa::Kernel& kernel, const Instruction& instruction) {
  const auto [file, line] = instruction.source;
  return line != 0 && file < kernel.files.size() ? Line{kernel.files[file], line} : Line{};
}

Role role_of(const Instruction& instruction, isa::Route route) {
  switch (instruction.opcode) {
    case Opcode::fence:
      return Role::fence;
    case Opcode::bar:
      return Role::barrier;
    case Opcode::warpsync:
      return instruction.sources.empty() ? Role::other : Role::warp_sync;
    case Opcode::nop:  // What compilers make of a __syncwarp() where the warp cannot be split.
      return route == isa::Route::isa ? Role::other : Role::converged_sync;
    case Opcode::shfl:
    case Opcode::vote:
    case Opcode::match:
    case Opcode::redux:
      return Role::collective;
    case Opcode::exit:
      return Role::exit;
    case Opcode::call:
      return Role::call;
    case Opcode::cp_commit:
      return instruction.has(Modifier::bulk) ? Role::other : Role::commit;
    case Opcode::cp_wait:
      return instruction.has(Modifier::bulk) ? Role::other : Role::wait;
    default:
      return Role::other;
  }
}

// Opcodes are listed by family, and those of memory come after all that work on registers alone.
bool computes(Opcode opcode) { return opcode < Opcode::ld || opcode == Opcode::cvta || opcode == Opcode::isspacep; }

// ptxas turns .cg into a relaxed access of the device, and CUB relies on that.
bool is_strong(const Instruction& instruction) {
  using enum Modifier;
  if (instruction.opcode == Opcode::ld || instruction.opcode == Opcode::st)
    return instruction.modifiers.has_any({volatile_, relaxed, acquire, release, cg});
  return instruction.opcode == Opcode::atom || instruction.opcode == Opcode::suatom ||
         instruction.opcode == Opcode::mbarrier;
}

bool same_address(const Instruction& a, const Instruction& b) {
  const auto same = [](const isa::Operand& x, const isa::Operand& y) {
    return x.kind == y.kind && x.index == y.index && x.value == y.value;
  };
  return std::ranges::equal(std::span(a.sources).first(3), std::span(b.sources).first(3), same);
}

// The instruction that writes back what the load at `pc` reads, if one follows closely.
std::optional<size_t> write_back(const std::vector<Instruction>& code, size_t pc, Opcode writer) {
  for (size_t next = pc + 1; next < std::min(code.size(), pc + reach); ++next) {
    const Instruction& later = code[next];
    if (later.opcode == Opcode::bar || later.opcode == Opcode::fence) break;
    if (writer == Opcode::st && (later.opcode == Opcode::bra || later.opcode == Opcode::exit)) break;
    if (later.opcode != writer) continue;
    const bool same_space = later.has(Modifier::shared) == code[pc].has(Modifier::shared);
    const bool may_change_nothing = later.modifiers.has_any({Modifier::cas, Modifier::min, Modifier::max});
    if ((may_change_nothing && same_space) || same_address(later, code[pc])) return next;
  }
  return std::nullopt;
}

Strength strength_of(const std::vector<Instruction>& code, size_t pc) {
  const Instruction& instruction = code[pc];
  if (is_strong(instruction)) return instruction.has(Modifier::cta) ? Strength::block : Strength::device;
  // The first guess of a compare-and-swap loop, or a look that saves an atomic.
  const bool guesses = instruction.opcode == Opcode::ld && write_back(code, pc, Opcode::atom);
  return guesses ? Strength::device : Strength::plain;
}

// For the collectives of each line, and for its __syncwarp() calls: their mask, if they all have the same constant.
using Masks = std::map<std::pair<Line, Role>, std::optional<isa::LaneMask>>;

Masks constant_masks(const isa::Kernel& kernel) {
  Masks masks;
  std::optional<isa::LaneMask> pending;
  for (const Instruction& instruction : kernel.code) {
    Role role = role_of(instruction, kernel.route);
    if (role == Role::warp_sync) {
      const isa::Operand& mask = instruction.sources[0];
      pending = mask.kind == isa::Operand::Kind::immediate ? std::optional<isa::LaneMask>(mask.value) : std::nullopt;
      if (instruction.cost.issues == 0) continue;  // It belongs to the collective that follows.
      role = Role::converged_sync;
    } else if (role != Role::collective && computes(instruction.opcode)) {
      continue;
    }
    if ((role == Role::collective || role == Role::converged_sync) && instruction.source.line != 0) {
      const auto [entry, added] = masks.try_emplace({line_of(kernel, instruction), role}, pending);
      if (entry->second != pending) entry->second.reset();
    }
    pending.reset();
  }
  return masks;
}

}  // namespace

Code::Code(const exec::LoadedKernel& kernel)
    : loaded_(kernel), sites_(kernel.kernel.code.size()), flow_(kernel.kernel) {
  for (size_t pc = 0; pc < sites_.size(); ++pc) {
    const Instruction& instruction = loaded_.kernel.code[pc];
    sites_[pc].role = role_of(instruction, loaded_.kernel.route);
    sites_[pc].computes = computes(instruction.opcode);
    opcodes_.insert(instruction.opcode);
    note_registers(pc);
    note_strength(pc);
  }
  note_lines();
  find_unwritten_reads();

  const auto needs_ptx = [](const Site& site) {
    return !site.in_library &&
           (site.role == Role::collective || site.role == Role::converged_sync || site.role == Role::fence);
  };
  if (std::ranges::any_of(sites_, needs_ptx)) consult_ptx();
}

void Code::note_registers(size_t pc) {
  const Instruction& instruction = kernel().code[pc];
  const isa::Op& op = loaded_.decoded.ops[pc];
  Site& site = sites_[pc];
  for (size_t i = 0; i < instruction.sources.size(); ++i)
    for_each_register(instruction.sources[i], op.sources[i], [&](Register each) { site.sources.push_back(each); });
  for (size_t i = 0; i < instruction.destinations.size(); ++i) {
    for_each_register(instruction.destinations[i], op.destinations[i],
                      [&](Register each) { site.destinations.push_back(each); });
  }
  for_each_register(instruction.guard, op.guard, [&](Register each) { site.registers |= bit_of(each); });
  for (const Register each : site.sources) site.registers |= bit_of(each);
  for (const Register each : site.destinations) site.registers |= bit_of(each);
  if (instruction.opcode == Opcode::syscall) site.registers = UINT64_MAX;
}

void Code::note_strength(size_t pc) {
  const std::vector<Instruction>& code = kernel().code;
  const Instruction& instruction = code[pc];
  Site& site = sites_[pc];
  if (site.strength != Strength::update) site.strength = strength_of(code, pc);
  has_fence_ |= site.role == Role::fence || instruction.has(Modifier::release);
  if (!is_strong(instruction) || instruction.has(Modifier::shared)) return;
  reads_flags_ |= !site.destinations.empty();
  if (instruction.opcode != Opcode::ld) return;
  const std::optional<size_t> store = write_back(code, pc, Opcode::st);
  if (store && is_strong(code[*store])) sites_[*store].strength = Strength::update;
}

bool Code::uses_surfaces() const { return uses(Opcode::suld) || uses(Opcode::sust) || uses(Opcode::suatom); }

std::vector<Register> Code::address_registers(uint32_t pc) const {
  std::vector<Register> registers;
  for (const size_t part : {0, 1}) {
    for_each_register(kernel().code[pc].sources[part], loaded_.decoded.ops[pc].sources[part],
                      [&](Register each) { registers.push_back(each); });
  }
  return registers;
}

size_t Code::register_count() const { return first_predicate() + isa::Registers::first_barrier; }

// ptxas puts the variables of the functions that a kernel calls in an order of its own.
bool Code::knows_shared_layout() const {
  const std::vector<Instruction>& code = kernel().code;
  if (kernel().route != isa::Route::machine) return true;
  size_t first_callee = code.size();
  for (const Instruction& instruction : code) {
    if (instruction.opcode == Opcode::call)
      first_callee = std::min<size_t>(first_callee, exec::target_of(instruction).value_or(0));
  }
  bool in_user_code = false;
  for (size_t pc = 0; pc < code.size(); ++pc) {
    if (!code[pc].has(Modifier::shared)) continue;
    if (pc >= first_callee) return false;
    in_user_code |= !sites_[pc].in_library;
  }
  return in_user_code;
}

void Code::note_lines() {
  const std::vector<Instruction>& code = kernel().code;
  std::vector<bool> is_library;
  for (const std::string& file : kernel().files) is_library.push_back(isa::is_library(file));
  std::set<Line> calls;
  bool prints = false;
  for (const Instruction& instruction : code) {
    if (instruction.opcode == Opcode::call || instruction.has(Modifier::vprintf))
      calls.insert(line_of(kernel(), instruction));
    prints |= instruction.has(Modifier::vprintf);
  }
  for (size_t pc = 0; pc < code.size(); ++pc) {
    const Line line = line_of(kernel(), code[pc]);
    sites_[pc].in_library = line.second != 0 ? is_library[code[pc].source.file] : !is_library.empty();
    if (code[pc].opcode == Opcode::st) sites_[pc].prints = prints && line.second != 0 && calls.contains(line);
    if (code[pc].opcode == Opcode::ld && !code[pc].has(Modifier::const_)) find_next_piece(pc);
  }
}

// A struct is copied byte by byte, or by several loads of one line from one pointer.
void Code::find_next_piece(size_t pc) {
  const std::vector<Instruction>& code = kernel().code;
  sites_[pc].in_pieces |= isa::bytes_of(code[pc].type()) == 1;
  const std::vector<Register>& pointer = sites_[pc].sources;
  for (size_t next = pc + 1; next < std::min(code.size(), pc + reach); ++next) {
    if (std::ranges::find_first_of(pointer, sites_[next - 1].destinations) != pointer.end()) return;
    if (code[next].opcode != Opcode::ld || code[next].source != code[pc].source || sites_[next].sources != pointer)
      continue;
    sites_[pc].in_pieces = sites_[next].in_pieces = true;
    return;
  }
}

// A guarded write counts as a write, and a call as a write of everything, so that correct code has next to none.
void Code::find_unwritten_reads() {
  using Registers = std::bitset<256>;
  const std::vector<Instruction>& code = kernel().code;
  std::vector<Registers> unwritten(code.size());
  std::set<uint32_t> pending;
  const auto arrive = [&](uint32_t pc, const Registers& registers) {
    if (pc >= code.size() || (registers & ~unwritten[pc]).none()) return;
    unwritten[pc] |= registers;
    pending.insert(pc);
  };
  arrive(0, ~Registers());
  while (!pending.empty()) {
    const uint32_t pc = pending.extract(pending.begin()).value();
    Registers registers = unwritten[pc];
    const size_t tracked = std::min<size_t>(first_predicate(), registers.size());
    for (const Register source : sites_[pc].sources) {
      if (source < tracked && registers[source]) unwritten_reads_.try_emplace(source, pc);
    }
    for (const Register destination : sites_[pc].destinations) {
      if (destination < tracked) registers[destination] = false;
    }
    if (code[pc].opcode == Opcode::call || code[pc].opcode == Opcode::syscall) continue;
    if (const std::optional<uint32_t> target = exec::target_of(code[pc])) arrive(*target, registers);
    if (exec::falls_through(code[pc])) arrive(pc + 1, registers);
  }
}

void Code::consult_ptx() {
  if (std::exchange(consulted_, true) || kernel().route != isa::Route::machine) return;
  if (const isa::Kernel* const ptx = loaded_.ptx_twin()) return take_hints(*ptx);
  // Any shared access may be volatile. That matters only to code with fences, so it gets the benefit of the doubt.
  for (size_t pc = 0; has_fence_ && pc < sites_.size(); ++pc) {
    if (kernel().code[pc].has(Modifier::shared)) sites_[pc].strength = Strength::device;
  }
}

void Code::take_hints(const isa::Kernel& ptx) {
  std::set<std::pair<Line, Opcode>> strong;
  for (const Instruction& instruction : ptx.code) {
    if (is_strong(instruction) && !instruction.has(Modifier::global))
      strong.insert({line_of(ptx, instruction), instruction.opcode});
  }
  const auto masks = constant_masks(ptx);
  for (size_t pc = 0; pc < sites_.size(); ++pc) {
    const Instruction& instruction = kernel().code[pc];
    const Line line = line_of(kernel(), instruction);
    if (instruction.has(Modifier::shared) && strong.contains({line, instruction.opcode}))
      sites_[pc].strength = Strength::device;
    if (const auto mask = masks.find({line, sites_[pc].role}); mask != masks.end()) sites_[pc].members = mask->second;
  }
}

}  // namespace warpsim::checks
