#include "sim/checks/unset.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/abi.h"
#include "isa/types.h"

namespace warpsim::checks {
namespace {

using isa::Footprint;
using isa::LaneMask;
using isa::Opcode;
using isa::Space;
using Doubt = Origin::Doubt;
using Source = Origin::Source;

// Where in the registers a byte of a lane's access is.
struct Seat {
  unsigned word;
  unsigned lane;
  unsigned shift;
};

// ldmatrix and stmatrix deal each lane's row of eight halves out among the warp.
Seat seat_of(const isa::Instruction& instruction, unsigned lane, unsigned byte) {
  if (instruction.opcode != Opcode::ldmatrix && instruction.opcode != Opcode::stmatrix)
    return {byte / 4, lane, byte % 4 * 8};
  const unsigned row = lane % 8;
  const unsigned place = instruction.has(isa::Modifier::trans) ? byte / 2 * 16 + row * 2 + byte % 2 : row * 16 + byte;
  return {lane / 8, place / 4, place % 4 * 8};
}

// The position among an instruction's sources of the data that it only carries to memory; past them if there is none.
size_t first_carried(const isa::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::st || opcode == Opcode::stmatrix || opcode == Opcode::atom) return 3;
  return opcode == Opcode::prefetch ? 0 : instruction.sources.size();
}

// Opcodes are listed by family, and those of control come last.
bool is_control(Opcode opcode) { return opcode >= Opcode::bra; }

uint64_t key_of(Space space, uint64_t offset) { return offset / 4 * 2 + (space == Space::local ? 1 : 0); }

std::string fix_for(Space space) {
  if (space == Space::local) return "Give the array a value where it is declared, as in `float a[8] = {};`.";
  if (space == Space::shared)
    return "Shared memory starts out undefined. Write every element that is read, and then call __syncthreads().";
  return "Newly allocated memory is undefined. Fill all that is read with cudaMemset, cudaMemcpy or an earlier kernel.";
}

Story story_of(const exec::Warp& warp, const Origin& origin) {
  if (origin.source == Source::shuffle) {
    return {.what = "this shuffle reads a lane that takes no part in it",
            .fix =
                "Let every lane that is read take part, and name it in the mask. Give idle lanes a neutral value "
                "instead of leaving them out."};
  }
  if (origin.source == Source::variable) {
    return {.what = "this reads an uninitialized local variable",
            .fix = "Give the variable a value where it is declared, as in `float sum = 0;`."};
  }
  return {.what = fmt::format("this reads uninitialized {}", describe_address(warp, origin.space, origin.address)),
          .fix = fix_for(origin.space)};
}

}  // namespace

UnsetValues::UnsetValues(const exec::Launch& launch, const Code& code, Findings& findings)
    : code_(code),
      findings_(findings),
      local_bytes_(launch.local_bytes_per_thread()),
      shared_(launch.shared_end()),
      local_(local_bytes_ * launch.warps_per_block() * isa::warp_size),
      taints_(launch.warps_per_block()) {}

void UnsetValues::start() {
  shared_.reset();
  shared_.set(0, isa::abi::shared_start);
  local_.reset();
  if (!origins_.empty()) origins_.clear();
  for (Taints& taints : taints_) {
    taints.reset(code_.register_count());
    // A member that was left out of a vector is such a register too.
    for (const auto& [which, pc] : code_.unwritten_reads())
      taints.fill(which, {.pc = pc, .source = Source::variable, .doubt = Doubt::partial});
  }
}

void UnsetValues::before(const exec::Execution& execution, uint32_t pc) {
  const Site& site = code_[execution.pc];
  const isa::Instruction& instruction = *execution.op.instruction;
  Taints& taints = taints_[execution.warp.index()];
  const auto guard = static_cast<Register>(code_.first_predicate() + execution.op.guard.index);
  const LaneMask unsure = taints.lanes(guard) & execution.warp.active;
  if (site.computes && unsure == 0) return taints.propagate(execution, code_);
  if (site.computes) {
    std::array<Origin, isa::warp_size> origins;
    isa::for_each_bit(unsure, [&](unsigned lane) { origins[lane] = taints.origin(guard, lane); });
    taints.propagate(execution, code_);
    for (const Register destination : site.destinations) {
      const uint32_t whole = destination < code_.first_predicate() ? UINT32_MAX : 1;
      isa::for_each_bit(unsure, [&](unsigned lane) { taints.add(destination, lane, whole, origins[lane]); });
    }
    return;
  }
  check_use(execution, pc, guard, unsure, "decides a branch");
  if (execution.lanes == 0) return;
  check_operands(execution, pc);
  if (instruction.opcode != Opcode::prefetch) take_cargo(execution, first_carried(instruction));
  for (const Register destination : site.destinations) taints.clear(destination, execution.lanes);
  // A service leaves its result where its first argument was.
  for (unsigned word = 0; instruction.opcode == Opcode::syscall && word < 2; ++word)
    taints.clear(isa::abi::first_argument + word, execution.lanes);
}

void UnsetValues::check_operands(const exec::Execution& execution, uint32_t pc) {
  const isa::Instruction& instruction = *execution.op.instruction;
  for (size_t i = 0; i < first_carried(instruction); ++i) {
    const bool is_data = instruction.opcode == Opcode::sust && i == 2;
    const std::string_view use = is_data                          ? "is stored to a surface"
                                 : is_control(instruction.opcode) ? "decides a branch"
                                                                  : "decides an address";
    code_.for_each_register(instruction.sources[i], execution.op.sources[i],
                            [&](Register which) { check_use(execution, pc, which, execution.lanes, use); });
  }
}

// Each undefined value is reported once.
void UnsetValues::check_use(const exec::Execution& execution, uint32_t pc, Register which, LaneMask lanes,
                            std::string_view use) {
  Taints& taints = taints_[execution.warp.index()];
  lanes &= taints.lanes(which);
  isa::for_each_bit(lanes, [&](unsigned lane) { report(execution.warp, lane, taints.origin(which, lane), pc, use); });
  taints.clear(which, lanes);
}

// The registers may be overwritten before the access is seen, so what they carry is noted first.
void UnsetValues::take_cargo(const exec::Execution& execution, size_t first_source) {
  const isa::Instruction& instruction = *execution.op.instruction;
  laden_ = 0;
  if (first_source >= instruction.sources.size()) return;
  const isa::Operand& data = instruction.sources[instruction.sources.size() - 1];
  if (!data.is_register() || data.index == isa::Operand::hardwired) return;
  const Taints& taints = taints_[execution.warp.index()];
  const Register first = execution.op.sources[instruction.sources.size() - 1].index;
  LaneMask tainted = 0;
  for (unsigned word = 0; word < data.width; ++word) tainted |= taints.lanes(first + word);
  if (tainted == 0) return;
  const bool matrices = instruction.opcode == Opcode::stmatrix;
  const unsigned bytes = matrices ? 16 : std::min(isa::bytes_of(instruction.type()), 4U * data.width);
  const LaneMask carriers = matrices ? isa::all_lanes >> (32 - 8 * data.width) : tainted;
  isa::for_each_bit(execution.lanes & carriers, [&](unsigned lane) {
    Cargo& cargo = cargo_[lane] = {};
    for (unsigned byte = 0; byte < bytes; ++byte) {
      const Seat seat = seat_of(instruction, lane, byte);
      const uint32_t bits = taints.bits(first + seat.word, seat.lane) >> seat.shift & 0xffU;
      if (bits == 0) continue;
      const Origin& origin = taints.origin(first + seat.word, seat.lane);
      if (cargo.unset == 0 || origin.doubt > cargo.origin.doubt) cargo.origin = origin;
      cargo.unset |= 1U << byte;
      if (bits != 0xff) cargo.partly |= 1U << byte;
    }
    laden_ |= (cargo.unset != 0 ? 1U : 0U) << lane;
  });
}

void UnsetValues::access(const exec::Execution& execution, uint32_t pc, const Footprint& footprint, SetBytes* global,
                         uint64_t start) {
  const bool is_local = footprint.space == Space::local;
  SetBytes& bytes = is_local ? local_ : footprint.space == Space::shared ? shared_ : *global;
  if (bytes.all() && laden_ == 0) return;
  const uint64_t offset =
      is_local ? footprint.lowest + execution.warp.index() * local_bytes_ * isa::warp_size : footprint.lowest - start;
  const Access access{execution, pc, footprint, bytes, offset, is_local ? local_bytes_ : 0};
  if (footprint.kind == Footprint::Kind::store) return store(access);
  if (footprint.kind == Footprint::Kind::atomic) return modify(access);
  constexpr uint64_t worth_a_sweep = 2048;
  if (is_local || footprint.extent() > worth_a_sweep || !bytes.all(offset, footprint.extent())) load(access);
}

void UnsetValues::load(const Access& access) {
  isa::for_each_bit(access.footprint.lanes, [&](unsigned lane) {
    const ByteMask unset = access.bytes.unset(access.of(lane), access.footprint.bytes);
    if (unset != 0) [[unlikely]]
      deliver(access, lane, {unset, origin_of(access, lane, unset)});
  });
}

Origin UnsetValues::origin_of(const Access& access, unsigned lane, ByteMask unset) const {
  const Footprint& footprint = access.footprint;
  const uint64_t offset = access.of(lane);
  const unsigned first = std::countr_zero(unset);
  if (footprint.space != Space::global) {
    const auto stored = origins_.find(key_of(footprint.space, offset + first));
    if (stored != origins_.end()) return stored->second;
  }
  Origin origin{
      .address = footprint.lowest + footprint.offset(lane) + first, .pc = access.pc, .space = footprint.space};
  bool has_member = unset != all_bytes(footprint.bytes);
  if (has_member) origin.doubt = Doubt::partial;
  const Site& site = code_[access.execution.pc];
  // Libraries that are not optimised copy their empty and half-built objects about.
  if (site.in_library && footprint.space == Space::local) origin.doubt = Doubt::padding;
  if (!site.in_pieces) return origin;
  // Padding comes soon after a member, and ends at a multiple of the struct's alignment.
  const uint64_t reach = offset % (footprint.bytes == 1 ? 16 : 32);
  for (uint64_t back = 1; back <= reach; ++back) has_member |= access.bytes.unset(offset - back, 1) == 0;
  if (has_member) origin.doubt = Doubt::padding;
  return origin;
}

// Takes what a lane has loaded to its destination: registers, or the store that ends an asynchronous copy.
void UnsetValues::deliver(const Access& access, unsigned lane, const Cargo& cargo) {
  const isa::Instruction& instruction = *access.execution.op.instruction;
  if (instruction.opcode == Opcode::cp_async || instruction.opcode == Opcode::cp_bulk) {
    cargo_[lane] = cargo;
    laden_ |= 1U << lane;
    return;
  }
  const std::vector<Register>& destinations = code_[access.execution.pc].destinations;
  if (destinations.empty() || instruction.opcode == Opcode::mbarrier) return;
  Taints& taints = taints_[access.execution.warp.index()];
  const unsigned bytes = access.footprint.bytes;
  isa::for_each_bit(unsigned{cargo.unset}, [&](unsigned byte) {
    const Seat seat = seat_of(instruction, lane, byte);
    const bool is_sign = bytes < 4 && byte == bytes - 1 && isa::is_signed(instruction.type());
    taints.add(destinations[seat.word], seat.lane, (is_sign ? UINT32_MAX : 0xffU) << seat.shift, cargo.origin);
  });
}

void UnsetValues::store(const Access& access) {
  const Footprint& footprint = access.footprint;
  const LaneMask laden = laden_ & footprint.lanes;
  laden_ &= ~footprint.lanes;
  const bool is_dense = footprint.space != Space::local && footprint.pattern != Footprint::Pattern::scattered &&
                        footprint.extent() <= uint64_t{footprint.bytes} * std::popcount(footprint.lanes);
  if (is_dense) {
    access.bytes.set(access.offset, footprint.extent());
  } else {
    isa::for_each_bit(footprint.lanes,
                      [&](unsigned lane) { access.bytes.assign(access.of(lane), footprint.bytes, 0); });
  }
  isa::for_each_bit(laden, [&](unsigned lane) { unload(access, lane); });
}

void UnsetValues::unload(const Access& access, unsigned lane) {
  const Footprint& footprint = access.footprint;
  const auto& [unset, origin, partly] = cargo_[lane];
  // A bit field is set by loading its word, changing some bits, and putting it back.
  const bool puts_back = origin.source == Source::memory && origin.space == footprint.space &&
                         origin.address - footprint.lowest - footprint.offset(lane) < footprint.bytes &&
                         origin.doubt != Doubt::calculated;
  const bool is_result = !puts_back && (origin.doubt >= Doubt::none ||
                                        (origin.doubt == Doubt::partial && unset == all_bytes(footprint.bytes)));
  const bool prints = footprint.space == Space::local && code_[access.execution.pc].prints;
  if (is_result && (footprint.space == Space::global || prints))
    return report(access.execution.warp, lane, origin, access.pc, prints ? "is printed" : "is stored to global memory");
  access.bytes.assign(access.of(lane), footprint.bytes, is_result ? unset : unset & ~partly);
  for (unsigned byte = 0; footprint.space != Space::global && !puts_back && byte < footprint.bytes; byte += 4)
    origins_[key_of(footprint.space, access.of(lane) + byte)] = origin;
}

// Small atomics are made of a compare-and-swap of the whole word, so only a wholly undefined one is a mistake.
void UnsetValues::modify(const Access& access) {
  const isa::Instruction& instruction = *access.execution.op.instruction;
  const Footprint& footprint = access.footprint;
  const bool replaces = instruction.has(isa::Modifier::exch) || instruction.has(isa::Modifier::init);
  isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
    const ByteMask unset = access.bytes.unset(access.of(lane), footprint.bytes);
    const bool carries = (laden_ >> lane & 1U) != 0 && cargo_[lane].origin.doubt >= Doubt::none;
    if (carries) report(access.execution.warp, lane, cargo_[lane].origin, access.pc, "goes into an atomic");
    if (unset == 0) return;
    const Origin origin = origin_of(access, lane, unset);
    if (replaces) {
      deliver(access, lane, {unset, origin});
    } else if (unset == all_bytes(footprint.bytes) && !carries) {
      report(access.execution.warp, lane, origin, access.pc, "goes into an atomic");
    }
    access.bytes.assign(access.of(lane), footprint.bytes, 0);
  });
  laden_ &= ~footprint.lanes;
}

void UnsetValues::shuffled_from_outside(const exec::Execution& execution, uint32_t pc, LaneMask lanes) {
  isa::for_each_bit(lanes, [&](unsigned lane) {
    taints_[execution.warp.index()].add(code_[execution.pc].destinations[0], lane, UINT32_MAX,
                                        {.pc = pc, .source = Source::shuffle});
  });
}

void UnsetValues::report(const exec::Warp& warp, unsigned lane, const Origin& origin, uint32_t pc,
                         std::string_view use) {
  const isa::Kernel& kernel = code_.kernel();
  const auto tell = [&] {
    Story story = story_of(warp, origin);
    story.thread = Thread::of(warp, lane);
    if (kernel.code[pc].source == kernel.code[origin.pc].source) {
      story.what += fmt::format(", and the value {}", use);
    } else {
      story.other_what = fmt::format("the value {} here", use);
    }
    return story;
  };
  const Kind kind = origin.source == Source::shuffle ? Kind::wrong_mask : Kind::unset_value;
  findings_.add(kind, {&kernel, origin.pc}, Place{&kernel, pc}, 1, &warp, tell);
}

}  // namespace warpsim::checks
