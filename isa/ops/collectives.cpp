// Operations across the active lanes of a warp.
#include <algorithm>
#include <functional>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

// `clamp` has the last lane that may be read, and 8 bits up, the bits of a lane's number that name its segment.
// A lane whose source is out of range reads itself, and one whose source is not running reads zero, as on an H100.
template <Modifier direction>
std::tuple<uint32_t, bool> shuffled(WholeRow a, uint32_t b, uint32_t clamp, Lane lane) {
  const uint32_t segment = clamp >> 8 & 31;
  const auto limit = static_cast<int32_t>((lane.index & segment) | (clamp & 31 & ~segment));
  uint32_t source = (lane.index & segment) | (b & 31 & ~segment);
  if (direction == Modifier::up) source = lane.index - (b & 31);
  if (direction == Modifier::down) source = lane.index + (b & 31);
  if (direction == Modifier::bfly) source = lane.index ^ (b & 31);
  const auto from = static_cast<int32_t>(source);
  const bool valid = direction == Modifier::up ? from >= limit : from <= limit;
  source = choose(valid, source, lane.index);
  return {a->lane[source] & -(lane.active >> source & 1), valid};
}

void broadcast(Registers& registers, Slot destination, uint32_t value, LaneMask lanes) {
  Row row;
  row.lane.fill(value);
  blend(row, *registers.row(destination), destination.written(lanes));
}

template <Modifier rule>
void vote(Registers& registers, const Op& op, LaneMask lanes) {
  const LaneMask ballot = registers.mask(op.sources[0]) & lanes;
  const bool all = ballot == lanes;
  const bool verdict = rule == Modifier::any ? ballot != 0 : all || (rule == Modifier::uni && ballot == 0);
  broadcast(registers, op.destinations[0], ballot, lanes);
  registers.set_mask(op.destinations[1], mask_if(verdict), lanes);
}

// The active lanes whose value is that of `lane`.
template <class T>
LaneMask peers_of(const Row* values, unsigned lane, LaneMask lanes) {
  const T value = read_lane<T>(values, lane);
  LaneMask peers = 0;
  for (unsigned i = 0; i < warp_size; ++i) peers |= lane_bits.lane[i] & mask_if(read_lane<T>(values, i) == value);
  return peers & lanes;
}

template <class T>
void match_any(Registers& registers, const Op& op, LaneMask lanes) {
  Row result;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    result.lane[lane] = peers_of<T>(registers.row(op.sources[0]), lane, lanes);
  blend(result, *registers.row(op.destinations[0]), lanes);
}

template <class T>
void match_all(Registers& registers, const Op& op, LaneMask lanes) {
  const LaneMask same = mask_if(peers_of<T>(registers.row(op.sources[0]), std::countr_zero(lanes), lanes) == lanes);
  broadcast(registers, op.destinations[0], same & lanes, lanes);
  registers.set_mask(op.destinations[1], same, lanes);
}

// Inactive lanes contribute `identity`.
template <class T, class Combine, T identity>
void reduce(Registers& registers, const Op& op, LaneMask lanes) {
  const Row* values = registers.row(op.sources[0]);
  T total = identity;
  for (unsigned i = 0; i < warp_size; ++i) {
    if ((lanes >> i & 1) != 0) total = Combine()(total, read_lane<T>(values, i));
  }
  broadcast(registers, op.destinations[0], total, lanes);
}

using Smaller = decltype([](auto a, auto b) { return std::min(a, b); });
using Larger = decltype([](auto a, auto b) { return std::max(a, b); });

// Lanes that name different members, as the tiles of a warp do, act in separate groups.
template <Handler handler>
void in_groups(Registers& registers, const Op& op, LaneMask lanes) {
  const Row* members = registers.row(op.sources[1]);
  while (lanes != 0) {
    const LaneMask group = peers_of<uint32_t>(members, std::countr_zero(lanes), lanes);
    handler(registers, op, group);
    lanes &= ~group;
  }
}

template <Handler handler>
Handler collective(const Instruction& instruction, Op& op) {
  const bool reads_value = instruction.opcode != Opcode::vote;
  expect_widths(instruction, {1}, {reads_value ? words_of(instruction.type()) : 0U, 1});
  const bool has_groups = instruction.sources.size() > 1 && instruction.sources[1].kind == Operand::Kind::reg;
  return has_groups ? vectorised<in_groups<handler>>(op) : vectorised<handler>(op);
}

// Lanes get different answers, and there is no verdict.
template <class T>
Handler select_match_any(const Instruction& instruction, Op& op) {
  if (instruction.destinations.size() > 1 || instruction.destinations[0].is_uniform()) return nullptr;
  return collective<match_any<T>>(instruction, op);
}

template <class T, class Combine, T identity = 0>
constexpr Selector reduction = collective<reduce<T, Combine, identity>>;

using enum Modifier;
using enum Type;

const Family family{
    "Across a warp",
    {
        define(Opcode::shfl, "d [p] <- a, lane, clamp", "Another lane's a. p says whether that lane was in range.",
               on<Pipe::lsu>,
               {{integers_32, common<shuffled<up>>, {up}},
                {integers_32, common<shuffled<down>>, {down}},
                {integers_32, common<shuffled<bfly>>, {bfly}},
                {integers_32, common<shuffled<idx>>, {idx}}}),
        define(Opcode::vote, "d [p] <- x [members]",
               "The active lanes in which x is true, and the verdict on them. Lanes with different members vote apart.",
               on<Pipe::alu>,
               {{{none, b32}, collective<vote<any>>, {}, {any}},
                {{none, b32}, collective<vote<all>>, {all}},
                {{none, b32}, collective<vote<uni>>, {uni}}}),
        define(Opcode::match, "d [p] <- a [members]",
               "The active lanes with the same a. With `.all`, none unless all are the same, and p says which.",
               on<Pipe::lsu>,
               {{integers_32, select_match_any<uint32_t>, {any}},
                {integers_64, select_match_any<uint64_t>, {any}},
                {integers_32, collective<match_all<uint32_t>>, {all}},
                {integers_64, collective<match_all<uint64_t>>, {all}}}),
        define(Opcode::redux, "d <- a [members]", "Combines a over the active lanes.", on<Pipe::lsu>,
               {{integers_32, reduction<uint32_t, std::plus<>>, {add}},
                {{u32}, reduction<uint32_t, Smaller, UINT32_MAX>, {min}},
                {{s32}, reduction<int32_t, Smaller, INT32_MAX>, {min}},
                {{u32}, reduction<uint32_t, Larger>, {max}},
                {{s32}, reduction<int32_t, Larger, INT32_MIN>, {max}},
                {integers_32, reduction<uint32_t, std::bit_and<>, UINT32_MAX>, {and_}},
                {integers_32, reduction<uint32_t, std::bit_or<>>, {or_}},
                {integers_32, reduction<uint32_t, std::bit_xor<>>, {xor_}}}),
    }};

}  // namespace
}  // namespace warpsim::isa::ops
