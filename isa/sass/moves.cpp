// Moves between the register files, selections, and reads of special registers.
#include <algorithm>

#include "isa/abi.h"
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

// A last operand would pick bytes to move.
void move(Translation& t) {
  t.write(t.value());
  t.read({t.value()});
}

// Every BSSY sets its barrier afresh, so .CLEAR changes nothing.
void move_barrier(Translation& t) {
  t.ignore({"CLEAR"});
  move(t);
}

// The uniform register takes the first lane's value. A predicate tells which lanes have another, so that a loop can
// serve one value at a time.
void move_to_uniform(Translation& t) {
  if (!t.at_predicate()) return move(t);
  const Operand differs = t.predicate();
  Operand first = t.value();
  const Operand own = t.value();
  constexpr uint32_t scratch_uniform_register = 64;
  if (is_zero(first)) first.index = scratch_uniform_register;
  t.before({Opcode::mov, {}, {b32}, {first}, {own}});
  t.result.opcode = Opcode::setp;
  t.result.modifiers = {ne, or_};
  t.write(differs);
  t.read({own, first, t.take("OR") ? differs : Operand::never()});
}

void predicates_to_register(Translation& t) {
  t.choose({{"B1", byte1}, {"B2", byte2}, {"B3", byte3}}, byte0);
  t.write(t.value());
  require(t.text() == "PR");
  same_sources(t);
}

void register_to_predicates(Translation& t) {
  require(t.text() == "PR");
  t.result.modifiers.add(t.take_suffix("B1")   ? byte1
                         : t.take_suffix("B2") ? byte2
                         : t.take_suffix("B3") ? byte3
                                               : byte0);
  same_sources(t);
}

// A special register's value is ours * factor + addend.
struct SpecialRegister {
  std::string_view name;
  std::optional<Special> ours;
  uint32_t factor = 1;
  uint32_t addend = 0;
};

constexpr auto special_registers = std::to_array<SpecialRegister>({
    {"SR_TID.X", Special::tid_x},
    {"SR_TID.Y", Special::tid_y},
    {"SR_TID.Z", Special::tid_z},
    {"SR_CTAID.X", Special::ctaid_x},
    {"SR_CTAID.Y", Special::ctaid_y},
    {"SR_CTAID.Z", Special::ctaid_z},
    {"SR_LANEID", Special::laneid},
    {"SR_EQMASK", Special::lanemask_eq},
    {"SR_LTMASK", Special::lanemask_lt},
    {"SR_LEMASK", Special::lanemask_le},
    {"SR_GTMASK", Special::lanemask_gt},
    {"SR_GEMASK", Special::lanemask_ge},
    {"SR_CLOCKLO", Special::clock},
    {"SR_CLOCKHI", Special::clock_hi},
    {"SR_GLOBALTIMERLO", Special::globaltimer},
    {"SR_GLOBALTIMERHI", Special::globaltimer_hi},
    {"SR_SWINHI", Special::shared_window_hi},
    {"SR_VIRTUALSMID", Special::smid},
    {"SR_VIRTID", Special::warpid, 0x100},
    {"SR_VIRTCFG", Special::nwarpid, 0x100},
    {"SR_SMEMSZ", Special::total_smem_size, 1, abi::shared_start},
    {"SRZ"},
    {"SR_SWINLO"},     // The shared window is aligned to 4 GiB.
    {"SR_CgaCtaId"},   // The block's rank in its cluster, which is of one block.
    {"SR_LMEMHIOFF"},  // The bottom of the stack.
});

void read_special(Translation& t) {
  t.write(t.value(t.result.type()));
  const auto* const special = std::ranges::find(special_registers, t.text(), &SpecialRegister::name);
  require(special != special_registers.end(), "this special register");
  if (!special->ours) {
    t.become(Opcode::mov, t.result.type(), {Operand::zero(t.result.destinations.front().width)});
  } else if (special->factor == 1 && special->addend == 0) {
    t.read({Operand::special(*special->ours)});
  } else {
    const Operand ours = t.compute(Opcode::s2r, {}, u32, {Operand::special(*special->ours)});
    t.become(Opcode::mov, b32,
             {t.compute(Opcode::mad, {lo}, u32,
                        {ours, Operand::immediate(special->factor), Operand::immediate(special->addend)})});
  }
}

void load_code_address(Translation& t) {
  t.write(t.value(b64));
  t.read({Operand::immediate(t.operands_left() == 0 ? t.result.cost.address : t.label().index, 2)});
}

}  // namespace

Forms move_forms() {
  return {
      {"MOV", Pipe::alu, Opcode::mov, b32, move},
      {"BMOV.32", Pipe::branch, Opcode::mov, b32, move_barrier},
      {"R2UR", Pipe::uniform, Opcode::mov, b32, move_to_uniform},
      {"SEL", Pipe::alu, Opcode::selp, b32, same_operands},
      {"FSEL", Pipe::alu, Opcode::selp, f32, same_operands},
      {"P2R", Pipe::alu, Opcode::p2r, b32, predicates_to_register},
      {"R2P", Pipe::alu, Opcode::r2p, b32, register_to_predicates},
      {"S2R", Pipe::special, Opcode::s2r, u32, read_special},
      {"S2UR", Pipe::special, Opcode::s2r, u32, read_special},
      {"CS2R", Pipe::alu, Opcode::s2r, u64, read_special},
      {"CS2R.32", Pipe::alu, Opcode::s2r, u32, read_special},
      {"LEPC", Pipe::alu, Opcode::mov, b64, load_code_address},
  };
}

}  // namespace warpsim::isa::sass
