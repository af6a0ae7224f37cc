#include "sim/checks/taint.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/definition.h"
#include "isa/types.h"
#include "sim/exec/warp.h"

namespace warpsim::checks {
namespace {

using isa::LaneMask;
using isa::Opcode;
using isa::Row;

// A copy of an instruction's operands, on which it can be run again and again.
class Trial {
 public:
  Trial(const exec::Execution& execution, const Code& code)
      : execution_(execution), first_predicate_(code.first_predicate()), registers_(execution.warp.registers) {
    thread_local std::vector<Row> rows;
    if (rows.size() < first_predicate_) rows.resize(first_predicate_);
    registers_.files[isa::Slot::warp_rows] = rows.data();
  }

  [[nodiscard]] Row real(Register which) const { return read(execution_.warp.registers, which); }
  [[nodiscard]] Row result(Register which) const { return read(registers_, which); }
  void run() { execution_.op.run(registers_, execution_.op, execution_.lanes); }

  void set(Register which, const Row& value) {
    if (which < first_predicate_) {
      registers_.files[isa::Slot::warp_rows][which] = value;
      return;
    }
    LaneMask& mask = registers_.masks[which - first_predicate_] = 0;
    for (unsigned lane = 0; lane < isa::warp_size; ++lane) mask |= (value.lane[lane] & 1U) << lane;
  }

 private:
  [[nodiscard]] Row read(const isa::Registers& registers, Register which) const {
    if (which < first_predicate_) return registers.files[isa::Slot::warp_rows][which];
    Row row;
    for (unsigned lane = 0; lane < isa::warp_size; ++lane)
      row.lane[lane] = registers.masks[which - first_predicate_] >> lane & 1U;
    return row;
  }

  const exec::Execution& execution_;
  Register first_predicate_;
  isa::Registers registers_;
};

constexpr unsigned filling_count = 4;

// Zeros, ones, noise that differs from register to register, and its inverse.
uint32_t filling(unsigned number, Register which, unsigned lane) {
  const uint32_t noise =
      number < 2 ? 0 : std::rotl((which * isa::warp_size + lane + 1) * 0x9e37'79b9U, 13) * 0x85eb'ca6bU;
  return number % 2 == 0 ? noise : ~noise;
}

// For each destination, the bits that depend on undefined ones.
std::vector<Row> trial_differences(const exec::Execution& execution, const Code& code, const Taints& taints) {
  const Site& site = code[execution.pc];
  Trial trial(execution, code);
  std::vector<Row> firsts(site.destinations.size());
  std::vector<Row> differences(site.destinations.size());
  for (unsigned number = 0; number < filling_count; ++number) {
    for (const Register source : site.sources) {
      Row value = trial.real(source);
      isa::for_each_bit(taints.lanes(source), [&](unsigned lane) {
        value.lane[lane] ^= (value.lane[lane] ^ filling(number, source, lane)) & taints.bits(source, lane);
      });
      trial.set(source, value);
    }
    trial.run();
    for (size_t i = 0; i < site.destinations.size(); ++i) {
      const Row result = trial.result(site.destinations[i]);
      if (number == 0) firsts[i] = result;
      for (unsigned lane = 0; lane < isa::warp_size; ++lane)
        differences[i].lane[lane] |= result.lane[lane] ^ firsts[i].lane[lane];
    }
  }
  return differences;
}

// No filling is likely to be the one value that `==` looks for.
LaneMask undefined_comparisons(const exec::Execution& execution, const Code& code, const Taints& taints) {
  const isa::Instruction& instruction = *execution.op.instruction;
  if (instruction.opcode != Opcode::setp && instruction.opcode != Opcode::set) return 0;
  const isa::Type type = instruction.types[instruction.opcode == Opcode::set ? 1 : 0];
  const uint32_t compared = isa::bits_of(type) == 16 ? 0xffff : UINT32_MAX;
  const bool equality = instruction.modifiers.has_any({isa::Modifier::eq, isa::Modifier::ne});
  LaneMask lanes = 0;
  if (instruction.sources.size() > 2 && instruction.sources[2] != isa::Operand::always()) {
    // The lanes in which the predicate that it is combined with decides are not undefined.
    const LaneMask other = execution.warp.registers.mask(execution.op.sources[2]);
    lanes = instruction.has(isa::Modifier::or_) ? other : instruction.has(isa::Modifier::and_) ? ~other : 0;
  }
  const LaneMask decided = std::exchange(lanes, 0);
  for (const Register source : code[execution.pc].sources) {
    isa::for_each_bit(source < code.first_predicate() ? taints.lanes(source) : 0, [&](unsigned lane) {
      const uint32_t bits = taints.bits(source, lane) & compared;
      lanes |= (bits == compared || (equality && bits != 0) ? 1U : 0U) << lane;
    });
  }
  return lanes & ~decided;
}

// Whether it is arithmetic, as opposed to the ways in which compilers move and pack the bytes of a struct.
bool calculates(const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode >= Opcode::and_) return opcode == Opcode::setp || opcode == Opcode::mma || opcode == Opcode::redux;
  if (std::ranges::any_of(instruction.types, isa::is_float)) return true;
  if (opcode == Opcode::cvt || opcode == Opcode::lea || opcode == Opcode::mul) return false;
  const auto is_value = [](const isa::Operand& source) {
    return source.is_register() ? source.index != isa::Operand::hardwired : source.kind == isa::Operand::Kind::constant;
  };
  if (opcode == Opcode::mad) return is_value(instruction.sources[0]) && is_value(instruction.sources[1]);
  return std::ranges::count_if(instruction.sources, is_value) > 1 ||
         std::ranges::any_of(instruction.sources, [](const isa::Operand& source) { return source.value != 0; });
}

// For each lane, the origin of an undefined source: its own if it has one, and the least doubtful.
std::array<Origin, isa::warp_size> origins_of(const Site& site, const Taints& taints, LaneMask lanes) {
  std::array<Origin, isa::warp_size> origins;
  LaneMask found = 0;
  for (const Register source : site.sources) {
    isa::for_each_bit(taints.lanes(source) & lanes, [&](unsigned lane) {
      const Origin& origin = taints.origin(source, lane);
      if ((found >> lane & 1U) == 0 || origin.doubt > origins[lane].doubt) origins[lane] = origin;
      found |= 1U << lane;
    });
  }
  isa::for_each_bit(~found, [&](unsigned lane) { origins[lane] = origins[isa::first_lane(found)]; });
  return origins;
}

}  // namespace

void Taints::reset(size_t registers) {
  registers_ = registers;
  if (std::exchange(summary_, 0) != 0) std::ranges::fill(lanes_, 0);
}

void Taints::clear(Register which, LaneMask lanes) {
  if ((this->lanes(which) & lanes) == 0) return;
  lanes_[which] &= ~lanes;
  for (size_t alike = which % 64; alike < registers_; alike += 64) {
    if (lanes_[alike] != 0) return;
  }
  summary_ &= ~bit_of(which);
}

void Taints::add(Register which, unsigned lane, uint32_t bits, const Origin& origin) {
  if (bits == 0) return;
  lanes_.resize(registers_);
  taints_.resize(registers_);
  if (!taints_[which]) taints_[which] = std::make_unique<Taint>();
  taints_[which]->bits.lane[lane] = this->bits(which, lane) | bits;
  taints_[which]->origins[lane] = origin;
  summary_ |= bit_of(which);
  lanes_[which] |= 1U << lane;
}

void Taints::fill(Register which, const Origin& origin) {
  add(which, 0, UINT32_MAX, origin);
  taints_[which]->bits.lane.fill(UINT32_MAX);
  taints_[which]->origins.fill(origin);
  lanes_[which] = isa::all_lanes;
}

void Taints::propagate(const exec::Execution& execution, const Code& code) {
  const Site& site = code[execution.pc];
  const isa::Instruction& instruction = *execution.op.instruction;
  if (site.destinations.empty() || execution.lanes == 0) return;
  const LaneMask written = execution.op.destinations[0].written(execution.lanes);
  if (std::ranges::none_of(site.sources, [&](Register source) { return (lanes(source) & execution.lanes) != 0; })) {
    for (const Register destination : site.destinations) clear(destination, written);
    return;
  }

  const std::vector<Row> differences = trial_differences(execution, code, *this);
  const LaneMask compared = undefined_comparisons(execution, code, *this);
  std::array<Origin, isa::warp_size> origins = origins_of(site, *this, execution.lanes);
  if (calculates(instruction)) {
    for (Origin& origin : origins) origin.doubt = Origin::Doubt::calculated;
  }
  for (size_t i = 0; i < site.destinations.size(); ++i) {
    const Register destination = site.destinations[i];
    const uint32_t whole = destination < code.first_predicate() ? UINT32_MAX : 1;
    clear(destination, written);
    isa::for_each_bit(written, [&](unsigned lane) {
      add(destination, lane, (compared >> lane & 1U) != 0 ? whole : differences[i].lane[lane], origins[lane]);
    });
  }
}

LaneMask shuffled_from_outside(const exec::Execution& execution, const Code& code) {
  const Site& site = code[execution.pc];
  const isa::Instruction& instruction = *execution.op.instruction;
  if (!instruction.sources[0].is_register() || instruction.sources[0].index == isa::Operand::hardwired ||
      instruction.destinations[0].index == isa::Operand::hardwired ||
      std::ranges::count(site.sources, site.sources[0]) != 1) {
    return 0;
  }
  Trial trial(execution, code);
  for (const Register source : site.sources) trial.set(source, trial.real(source));
  Row gives;
  gives.lane.fill(1);  // A lane that is not running gives zero.
  trial.set(site.sources[0], gives);
  trial.run();
  return execution.lanes & isa::lanes_holding(trial.result(site.destinations[0]), 0);
}

}  // namespace warpsim::checks
