// Jumps, calls, convergence, barriers and services.
#include <fmt/core.h>

#include <algorithm>

#include "isa/abi.h"
#include "isa/clock.h"
#include "isa/ops/access.h"

namespace warpsim::isa {
namespace {

using enum Modifier;

void branch(Registers& registers, const Op& op, LaneMask lanes) {
  registers.machine->branch(lanes & registers.mask(op.sources[1]), op.detail);
}

void branch_if_divergent(Registers& registers, const Op& op, LaneMask lanes) {
  const LaneMask wanted = registers.row(op.sources[1])->lane[first_lane(lanes)];
  if ((wanted & registers.machine->elsewhere()) != 0) registers.machine->branch(lanes, op.detail);
}

Handler select_branch(const Instruction& instruction, Op& /*op*/) {
  const bool has_mask = instruction.sources.size() > 1 && !instruction.sources[1].is_predicate();
  if (has_mask != instruction.has(div)) return nullptr;
  return has_mask ? branch_if_divergent : branch;
}

// Each lane's target, from the low word of the first source.
template <auto target_of>
Row targets_of(const Registers& registers, const Op& op, LaneMask lanes) {
  Row targets{};
  for_each_value(*registers.row(op.sources[0]), lanes, [&](uint32_t address, LaneMask same) {
    Row target;
    target.lane.fill((registers.machine->*target_of)(address, first_lane(same)));
    copy_lanes(target, targets, same);
  });
  return targets;
}

void jump(Registers& registers, const Op& op, LaneMask lanes) {
  registers.machine->branch(lanes, targets_of<&Machine::target_at>(registers, op, lanes));
}

// Gives every lane of the destination's `words` the same value.
void fill(Registers& registers, Slot destination, unsigned words, uint64_t value, LaneMask lanes) {
  Row row;
  for (unsigned word = 0; word < words; ++word, value >>= 32U) {
    row.lane.fill(static_cast<uint32_t>(value));
    copy_lanes(row, registers.row(destination)[word], destination.written(lanes));
  }
}

void write_return_address(Registers& registers, const Op& op, LaneMask lanes) {
  const Instruction& instruction = *op.instruction;
  if (instruction.destinations.empty()) return;
  const uint32_t next = instruction.cost.address + instruction.cost.issues * abi::instruction_bytes;
  fill(registers, op.destinations[0], instruction.destinations[0].width, next, lanes);
}

void call(Registers& registers, const Op& op, LaneMask lanes) {
  write_return_address(registers, op, lanes);
  registers.machine->branch(lanes, op.detail);
}

void call_pointer(Registers& registers, const Op& op, LaneMask lanes) {
  const Row targets = targets_of<&Machine::target_of_function>(registers, op, lanes);
  write_return_address(registers, op, lanes);
  registers.machine->branch(lanes, targets);
}

Handler select_call(const Instruction& instruction, Op& /*op*/) {
  const Operand& target = instruction.sources[0];
  if (target.kind == Operand::Kind::label) return call;
  return target.is_register() || target.kind == Operand::Kind::constant ? call_pointer : nullptr;
}

void end_threads(Registers& registers, const Op& /*op*/, LaneMask lanes) { registers.machine->exit(lanes); }

void set_barrier(Registers& registers, const Op& op, LaneMask lanes) {
  registers.masks[op.destinations[0].index] = lanes;
}

void converge(Registers& registers, const Op& op, LaneMask lanes) {
  registers.machine->converge(lanes, op.sources[0].index);
}

void leave_barrier(Registers& registers, const Op& op, LaneMask lanes) {
  registers.machine->leave(lanes & registers.mask(op.sources[1]), op.sources[0].index);
}

template <Meeting meeting>
void meet(Registers& registers, const Op& op, LaneMask lanes) {
  registers.machine->meet(lanes, *registers.row(op.sources[0]), meeting);
}

Handler select_warpsync(const Instruction& instruction, Op& /*op*/) {
  if (instruction.has(complete) != instruction.sources.empty()) return nullptr;
  if (instruction.has(complete))
    return [](Registers& registers, const Op&, LaneMask) { registers.machine->end_collective(); };
  if (instruction.has(all)) return meet<Meeting::collective>;
  return instruction.has(uni) ? meet<Meeting::exclusive> : meet<Meeting::plain>;
}

void yield(Registers& registers, const Op& /*op*/, LaneMask /*lanes*/) { registers.machine->yield(0); }

void sleep(Registers& registers, const Op& op, LaneMask lanes) {
  constexpr uint32_t longest = 1'000'000;  // PTX's limit.
  registers.machine->yield(std::min(registers.row(op.sources[0])->lane[first_lane(lanes)], longest));
}

enum class Reduction : uint8_t { none, count, all_true, any_true };

template <bool waits>
void arrive_at_barrier(Registers& registers, const Op& op, LaneMask lanes) {
  const unsigned lane = first_lane(lanes);
  const BarrierArrival arrival{registers.row(op.sources[0])->lane[lane], registers.row(op.sources[1])->lane[lane],
                               lanes & registers.mask(op.sources[2]), waits};
  if (arrival.id >= BarrierArrival::count || arrival.threads % warp_size != 0) [[unlikely]] {
    throw Violation{Violation::Kind::illegal_instruction, lane,
                    fmt::format("barrier {} for {} threads; there are {} barriers, and they count whole warps",
                                arrival.id, arrival.threads, BarrierArrival::count)};
  }
  registers.machine->arrive(lanes, arrival);
}

Handler select_barrier(const Instruction& instruction, Op& op) {
  const size_t results = instruction.destinations.size();
  if (results != (instruction.has(red) ? 1 : 0) || instruction.modifiers.count_of({popc, and_, or_}) != results)
    return nullptr;
  if (instruction.has(popc) && !instruction.destinations[0].is_register()) return nullptr;
  Reduction reduction = instruction.has(popc) ? Reduction::count : Reduction::none;
  if (instruction.has(and_)) reduction = Reduction::all_true;
  if (instruction.has(or_)) reduction = Reduction::any_true;
  op.detail = static_cast<uint32_t>(reduction);
  return instruction.has(arrive) ? arrive_at_barrier<false> : arrive_at_barrier<true>;
}

template <Service service>
void serve(Registers& registers, const Op& /*op*/, LaneMask lanes) {
  registers.machine->serve(lanes, service);
}

Handler select_service(const Instruction& instruction, Op& /*op*/) {
  if (instruction.has(vprintf)) return serve<Service::vprintf>;
  if (instruction.has(malloc)) return serve<Service::malloc>;
  if (instruction.has(free)) return serve<Service::free>;
  return instruction.has(assert_) ? serve<Service::assert_> : nullptr;
}

void stop(Registers& /*registers*/, const Op& /*op*/, LaneMask lanes) {
  throw Violation{Violation::Kind::trap, first_lane(lanes), "the kernel executed a trap"};
}

template <Handler handler>
Handler always(const Instruction& /*instruction*/, Op& /*op*/) {
  return handler;
}

template <auto value_in_lane>
void read_by_lane(Registers& registers, const Op& op, LaneMask lanes) {
  static constexpr Row values = [] {
    Row row{};
    for (unsigned lane = 0; lane < warp_size; ++lane) row.lane[lane] = value_in_lane(lane);
    return row;
  }();
  copy_lanes(values, *registers.row(op.destinations[0]), lanes);
}

void read_thread_index(Registers& registers, const Op& op, LaneMask lanes) {
  const Row& indices = registers.machine->thread_index(op.detail - static_cast<uint32_t>(Special::tid_x));
  copy_lanes(indices, *registers.row(op.destinations[0]), lanes);
}

template <unsigned words>
void read_special(Registers& registers, const Op& op, LaneMask lanes) {
  fill(registers, op.destinations[0], words, registers.machine->special(static_cast<Special>(op.detail)), lanes);
}

// Null for a special register that is the same in all lanes.
Handler reader_by_lane(Special which) {
  constexpr auto number = [](unsigned lane) { return lane; };
  constexpr auto equal = [](unsigned lane) { return 1U << lane; };
  constexpr auto below = [](unsigned lane) { return (1U << lane) - 1; };
  constexpr auto up_to = [](unsigned lane) { return (2U << lane) - 1; };
  constexpr auto above = [](unsigned lane) { return ~1U << lane; };
  constexpr auto from = [](unsigned lane) { return all_lanes << lane; };
  switch (which) {
    case Special::tid_x:
    case Special::tid_y:
    case Special::tid_z:
      return read_thread_index;
    case Special::laneid:
      return read_by_lane<number>;
    case Special::lanemask_eq:
      return read_by_lane<equal>;
    case Special::lanemask_lt:
      return read_by_lane<below>;
    case Special::lanemask_le:
      return read_by_lane<up_to>;
    case Special::lanemask_gt:
      return read_by_lane<above>;
    case Special::lanemask_ge:
      return read_by_lane<from>;
    default:
      return nullptr;
  }
}

Handler select_special(const Instruction& instruction, Op& op) {
  const Operand& destination = instruction.destinations[0];
  if (const Handler by_lane = reader_by_lane(static_cast<Special>(op.detail))) {
    return destination.width == 1 && !destination.is_uniform() ? by_lane : nullptr;
  }
  if (destination.width > 2) return nullptr;
  return destination.width == 2 ? read_special<2> : read_special<1>;
}

const Family specials{"Special registers",
                      {{Opcode::s2r,
                        "d <- special register",
                        "Reads a thread's position, a lane mask or a clock.",
                        {},
                        on<Pipe::special>,
                        select_special}}};

const Family control{
    "Control",
    {
        {Opcode::bra,
         "<- label [p or mask]",
         "Jumps, in the lanes where `p` is true. With `.div`, jumps only if some lane of the mask is on another path.",
         {div, uni},
         on<Pipe::branch>,
         select_branch},
        {Opcode::brx, "<- a", "Jumps to a code address.", {}, on<Pipe::branch>, always<jump>},
        {Opcode::call,
         "[d] <- label or register",
         "Jumps to a function, and leaves the return address in `d`.",
         {uni},
         on<Pipe::branch>,
         select_call},
        {Opcode::ret, "<- a", "Returns to a code address.", {uni}, on<Pipe::branch>, always<jump>},
        {Opcode::exit,
         "",
         "Ends the threads. No barrier waits for them any more.",
         {},
         on<Pipe::branch>,
         always<end_threads>},
        {Opcode::bssy,
         "barrier <- label",
         "Notes the lanes that will meet again at the barrier's `bsync`.",
         {},
         on<Pipe::branch>,
         always<set_barrier>},
        {Opcode::bsync,
         "<- barrier",
         "Waits for the barrier's other lanes, unless they have yielded or wait for something else.",
         {},
         on<Pipe::branch>,
         always<converge>},
        {Opcode::break_,
         "<- barrier [p]",
         "Takes the lanes where `p` is true out of the barrier.",
         {},
         on<Pipe::branch>,
         always<leave_barrier>},
        {Opcode::warpsync,
         "<- [mask]",
         "Waits until the lanes in the mask are at a `warpsync` too. With `.uni`, lanes that gave different masks go "
         "on apart. With `.all`, they go on as one path, wherever each came from, until `warpsync.complete`.",
         {uni, all, complete},
         on<Pipe::branch>,
         select_warpsync},
        {Opcode::yield,
         "",
         "Lets the warp's other paths run. Every loop that waits for another thread needs one.",
         {},
         on<Pipe::branch>,
         always<yield>},
        {Opcode::nanosleep, "<- nanoseconds", "Yields, and sleeps.", {}, on<Pipe::branch>, always<sleep>},
        {Opcode::bar,
         "[d or p] <- id [threads, p]",
         "A barrier of the block, for so many threads or else for all. `.arrive` does not wait; `.red` counts or "
         "combines the threads' `p`.",
         {sync, arrive, red, popc, and_, or_},
         on<Pipe::branch>,
         select_barrier},
        {Opcode::syscall,
         "",
         "Calls a service of the runtime, with arguments from `r4` and the result in `r4` and `r5`.",
         {vprintf, malloc, free, assert_},
         on<Pipe::branch>,
         select_service},
        {Opcode::trap, "", "Stops the run with a fault.", {}, on<Pipe::branch>, always<stop>},
        {Opcode::nop, "", "Takes an issue slot.", {}, on<Pipe::none>, always<do_nothing>},
    }};

}  // namespace

void finish_barrier(Registers& registers, const Op& op, LaneMask lanes, uint32_t votes, uint32_t threads) {
  const auto reduction = static_cast<Reduction>(op.detail);
  if (reduction == Reduction::none) return;
  const bool verdict = reduction == Reduction::all_true ? votes == threads : votes != 0;
  if (op.instruction->destinations[0].is_predicate()) {
    registers.set_mask(op.destinations[0], verdict ? all_lanes : 0, lanes);
  } else {
    fill(registers, op.destinations[0], 1, reduction == Reduction::count ? votes : static_cast<uint32_t>(verdict),
         lanes);
  }
}

bool reads_clock(const Instruction& instruction) {
  if (instruction.opcode != Opcode::s2r) return false;
  const auto which = static_cast<Special>(instruction.sources[0].index);
  return which >= Special::clock && which <= Special::globaltimer_hi;
}

bool ends_run(const Instruction& instruction) {
  if (reads_clock(instruction)) return true;
  return &family_of(instruction.opcode) == &control && instruction.opcode != Opcode::bssy &&
         instruction.opcode != Opcode::nop;
}

}  // namespace warpsim::isa
