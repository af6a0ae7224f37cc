// The vector code of memory instructions: classifying a warp's addresses, and moving its data.
#include "isa/ops/access.h"

#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/ops/access.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpsim::isa::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Pattern = Footprint::Pattern;
using Words = hn::CappedTag<uint32_t, warp_size>;
using Vector = hn::Vec<Words>;
constexpr Words words;

// Calls `body` with the first lane of each vector of a row.
template <class Body>
HWY_INLINE void for_each_vector(Body body) {
  HWY_UNROLL(4)
  for (size_t lane = 0; lane < warp_size; lane += hn::Lanes(words)) body(lane);
}

HWY_INLINE auto mask_at(LaneMask lanes, size_t lane) {
  const uint64_t bits = lanes >> lane;
  return hn::LoadMaskBits(words, reinterpret_cast<const uint8_t*>(&bits));
}

HWY_INLINE Vector read(const Row& row, size_t lane) { return hn::Load(words, &row.lane[lane]); }

HWY_INLINE void write(Row& row, size_t lane, Vector value, LaneMask lanes) {
  if (lanes != all_lanes) value = hn::IfThenElse(mask_at(lanes, lane), value, read(row, lane));
  hn::Store(value, words, &row.lane[lane]);
}

HWY_INLINE void copy_row(const Row& from, Row& to, LaneMask lanes) {
  for_each_vector([&](size_t lane) { write(to, lane, read(from, lane), lanes); });
}

// Whether each of `lanes` holds `stride` more than the lane before it would.
HWY_INLINE bool has_stride(const Row& row, LaneMask lanes, uint32_t stride) {
  const unsigned first = first_lane(lanes);
  const Vector start = hn::Set(words, row.lane[first] - first * stride);
  Vector differences = hn::Zero(words);
  for_each_vector([&](size_t lane) {
    const Vector expected = hn::Add(start, hn::Mul(hn::Iota(words, lane), hn::Set(words, stride)));
    differences = hn::Or(differences, hn::IfThenElseZero(mask_at(lanes, lane), hn::Xor(read(row, lane), expected)));
  });
  return hn::AllTrue(words, hn::Eq(differences, hn::Zero(words)));
}

// Fills in the footprint's pattern and spread, and the low word of its lowest address. False if the lanes are not
// equally aligned, or too far apart for a gather.
HWY_INLINE bool classify(const Row& low, Footprint& footprint, Row& offsets) {
  const LaneMask lanes = footprint.lanes;
  footprint.lowest = low.lane[first_lane(lanes)];
  if (has_stride(low, lanes, 0)) return true;
  if (has_stride(low, lanes, footprint.bytes)) {
    footprint.pattern = Pattern::unit;
    footprint.spread = (std::bit_width(lanes) - 1 - first_lane(lanes)) * footprint.bytes;
    return true;
  }
  const Vector first = hn::Set(words, static_cast<uint32_t>(footprint.lowest));
  Vector least = first;
  Vector most = first;
  Vector differences = hn::Zero(words);
  for_each_vector([&](size_t lane) {
    const Vector address = hn::IfThenElse(mask_at(lanes, lane), read(low, lane), first);
    least = hn::Min(least, address);
    most = hn::Max(most, address);
    differences = hn::Or(differences, hn::Xor(address, first));
  });
  least = hn::MinOfLanes(words, least);
  for_each_vector([&](size_t lane) {
    hn::Store(hn::IfThenElseZero(mask_at(lanes, lane), hn::Sub(read(low, lane), least)), words, &offsets.lane[lane]);
  });
  footprint.pattern = Pattern::scattered;
  footprint.offsets = &offsets;
  footprint.lowest = hn::GetLane(least);
  footprint.spread = hn::GetLane(hn::MaxOfLanes(words, most)) - hn::GetLane(least);
  return footprint.spread <= INT32_MAX &&
         hn::AllTrue(words, hn::Eq(hn::And(differences, hn::Set(words, footprint.bytes - 1U)), hn::Zero(words)));
}

// Describes all of the footprint's lanes at once, or returns false.
HWY_INLINE bool describe(const Addresses& addresses, Footprint& footprint, Row& offsets) {
  const AddressForm form = addresses.form;
  if (!classify(*addresses.low, footprint, offsets)) return false;
  footprint.lowest += addresses.displacement;
  if (form.space != Space::global) {
    footprint.lowest = static_cast<uint32_t>(footprint.lowest);
    if (form.space == Space::constant) footprint.lowest |= uint64_t{form.variant} << 32U;
    return true;
  }
  footprint.lowest += uint64_t{addresses.high->lane[first_lane(footprint.lanes)]} << 32U;
  const uint64_t window = footprint.lowest >> 32U;
  if (form.has(AddressForm::generic) && (window == shared_window_high || window == local_window_high)) {
    footprint.space = window == shared_window_high ? Space::shared : Space::local;
    footprint.lowest = static_cast<uint32_t>(footprint.lowest);
  }
  return has_stride(*addresses.high, footprint.lanes, 0);
}

bool access_each_lane(Machine& machine, const Addresses& addresses, LaneMask lanes, const Request& request);

HWY_INLINE bool access_inline(Machine& machine, const Addresses& addresses, LaneMask lanes, const Request& request) {
  Row offsets;
  Footprint footprint{
      .lanes = lanes, .space = addresses.form.space, .kind = request.kind, .bytes = addresses.form.bytes};
  const Place place = describe(addresses, footprint, offsets) ? machine.locate(footprint) : Place{};
  if (place.memory == nullptr) [[unlikely]] {
    return access_each_lane(machine, addresses, lanes, request);
  }
  if (!place.deferred) {
    request.transfer(place.memory, footprint, request.operands.data(), request.results);
  } else if (request.immediate) {
    machine.drain(true);
    return false;
  } else {
    machine.defer(place.memory, footprint, request.transfer, request.operands, request.results);
  }
  return true;
}

HWY_NOINLINE bool access_rows(Machine& machine, const Addresses& addresses, LaneMask lanes, const Request& request) {
  return access_inline(machine, addresses, lanes, request);
}

// For lanes in different spaces or allocations, and to find the one at fault.
HWY_NOINLINE bool access_each_lane(Machine& machine, const Addresses& addresses, LaneMask lanes,
                                   const Request& request) {
  // The results may overwrite the address registers.
  const std::array<Row, 2> copy{*addresses.low, addresses.form.space == Space::global ? *addresses.high : Row{}};
  const Addresses kept{copy.data(), &copy[1], addresses.displacement, addresses.form};
  // Lanes go lowest first, so that the first thread at fault is named. A store leaves out those that it would lose to.
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const unsigned lane = first_lane(rest);
    const LaneMask same =
        lanes & lanes_holding(copy[0], copy[0].lane[lane]) & lanes_holding(copy[1], copy[1].lane[lane]);
    const bool is_private = addresses.form.space == Space::local || copy[1].lane[lane] == local_window_high;
    if (request.kind == Footprint::Kind::store && !is_private && first_lane(same) != lane) continue;
    if (!access_rows(machine, kept, 1U << lane, request)) return false;
  }
  return true;
}

// The second register as an unsigned number of either width.
HWY_INLINE uint64_t second_of(const Row* second, AddressForm form, unsigned lane) {
  return form.has(AddressForm::narrow_second) ? second->lane[lane] : wide_value(second, lane);
}

HWY_NOINLINE void add_wide(const Row* base, const Row* second, AddressForm form, std::array<Row, 2>& sum) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const uint64_t start = form.has(AddressForm::narrow_base) ? base->lane[lane] : wide_value(base, lane);
    set_wide_value(sum.data(), lane, start + second_of(second, form, lane));
  }
}

// Adds up ADDR, using `sum` where the base's own rows will not do.
HWY_INLINE Addresses addresses_of(const Registers& registers, const Op& op, AddressForm form, std::array<Row, 2>& sum) {
  const Row* base = registers.row(op.sources[0]);
  const Row* second = registers.row(op.sources[1]);
  const Row* offset = registers.row(op.sources[2]);
  if (form.space != Space::global) {
    for_each_vector([&](size_t lane) {
      hn::Store(hn::Add(read(*base, lane), hn::Add(read(*second, lane), read(*offset, lane))), words,
                &sum[0].lane[lane]);
    });
    return {sum.data(), nullptr, 0, form};
  }
  if (!form.has(AddressForm::varying_sum))
    return {base, base + 1, second_of(second, form, 0) + wide_value(offset, 0), form};
  add_wide(base, second, form, sum);
  return {sum.data(), &sum[1], wide_value(offset, 0), form};
}

// `bytes` is a constant in the handlers of loads and stores, which makes their code short.
HWY_INLINE bool access_operand_inline(Registers& registers, const Op& op, LaneMask lanes, const Request& request,
                                      uint8_t bytes) {
  AddressForm form = AddressForm::of(op);
  form.bytes = bytes;
  std::array<Row, 2> sum;
  if (!access_inline(*registers.machine, addresses_of(registers, op, form, sum), lanes, request)) return false;
  if (form.has(AddressForm::ordered)) registers.machine->drain(false);
  return true;
}

bool access_operand(Registers& registers, const Op& op, LaneMask lanes, const Request& request) {
  return access_operand_inline(registers, op, lanes, request, AddressForm::of(op).bytes);
}

// Transfers move `count` elements a lane. An element is a word, or a narrower type if it is the only one.

template <class Element>
HWY_INLINE uint32_t fetch(const std::byte* from) {
  Element value;
  std::memcpy(&value, from, sizeof value);
  return static_cast<uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is extended on purpose.
}

// Calls `move(lane, element, position)` for everything in the footprint.
template <unsigned count, class Move>
HWY_INLINE void for_each_element(const Footprint& footprint, Move move) {
  const Footprint kept = footprint;  // Which the moves cannot overwrite.
  const auto visit = [&](size_t step, auto position_of) {
    for_each_lane_down(kept.lanes, [&](unsigned lane) {
      const size_t position = position_of(lane);
      for (unsigned element = 0; element < count; ++element) move(lane, element, position + element * step);
    });
  };
  if (kept.space == Space::local)
    return visit(sizeof(Row), [&](unsigned lane) { return local_position(kept.lowest + kept.offset(lane), lane); });
  if (kept.pattern == Pattern::scattered) return visit(4, [&](unsigned lane) { return kept.offsets->lane[lane]; });
  visit(4, [&](unsigned lane) { return kept.offset(lane); });
}

template <unsigned count>
HWY_INLINE void load_adjacent(const uint32_t* from, Row* to) {
  for_each_vector([&](size_t lane) {
    Vector a;
    Vector b;
    Vector c;
    Vector d;
    if constexpr (count == 1) a = hn::LoadU(words, from + lane);
    if constexpr (count == 2) hn::LoadInterleaved2(words, from + 2 * lane, a, b);
    if constexpr (count == 4) hn::LoadInterleaved4(words, from + 4 * lane, a, b, c, d);
    write(to[0], lane, a, all_lanes);
    if constexpr (count > 1) write(to[1], lane, b, all_lanes);
    if constexpr (count > 2) write(to[2], lane, c, all_lanes), write(to[3], lane, d, all_lanes);
  });
}

template <unsigned count>
HWY_INLINE void store_adjacent(const Row* from, uint32_t* to) {
  for_each_vector([&](size_t lane) {
    if constexpr (count == 1) {
      hn::StoreU(read(from[0], lane), words, to + lane);
    } else if constexpr (count == 2) {
      hn::StoreInterleaved2(read(from[0], lane), read(from[1], lane), words, to + 2 * lane);
    } else {
      hn::StoreInterleaved4(read(from[0], lane), read(from[1], lane), read(from[2], lane), read(from[3], lane), words,
                            to + 4 * lane);
    }
  });
}

template <unsigned count>
HWY_INLINE void gather(const uint32_t* from, const Row& offsets, LaneMask lanes, Row* to) {
  for_each_vector([&](size_t lane) {
    const auto positions = hn::BitCast(hn::RebindToSigned<Words>(), read(offsets, lane));
    for (unsigned word = 0; word < count; ++word)
      write(to[word], lane, hn::GatherOffset(words, from + word, positions), lanes);
  });
}

template <class Element, unsigned count>
HWY_INLINE void load(std::byte* memory, const Footprint& footprint, const Row* /*operands*/, Row* results) {
  const LaneMask lanes = footprint.lanes;
  const bool local = footprint.space == Space::local;
  if (footprint.pattern == Pattern::uniform && !local) {
    for (size_t word = 0; word < count; ++word) {
      const Vector value = hn::Set(words, fetch<Element>(memory + 4 * word));
      for_each_vector([&](size_t lane) { write(results[word], lane, value, lanes); });
    }
    return;
  }
  if constexpr (sizeof(Element) == 4) {
    const auto* from = reinterpret_cast<const uint32_t*>(memory);
    if (footprint.pattern == Pattern::uniform) {
      const Row* rows = reinterpret_cast<const Row*>(memory) + footprint.lowest / 4;
      for (unsigned word = 0; word < count; ++word) copy_row(rows[word], results[word], lanes);
      return;
    }
    if (!local && footprint.pattern == Pattern::scattered)
      return gather<count>(from, *footprint.offsets, lanes, results);
    if (!local && lanes == all_lanes) return load_adjacent<count>(from, results);
  }
  for_each_element<count>(footprint, [&](unsigned lane, unsigned word, size_t position) {
    results[word].lane[lane] = fetch<Element>(memory + position);
  });
}

template <class Element, unsigned count>
HWY_INLINE void store(std::byte* memory, const Footprint& footprint, const Row* operands, Row* /*results*/) {
  if constexpr (sizeof(Element) == 4) {
    const bool local = footprint.space == Space::local;
    if (local && footprint.pattern == Pattern::uniform) {
      Row* rows = reinterpret_cast<Row*>(memory) + footprint.lowest / 4;
      for (unsigned word = 0; word < count; ++word) copy_row(operands[word], rows[word], footprint.lanes);
      return;
    }
    if (!local && footprint.pattern == Pattern::unit && footprint.lanes == all_lanes) {
      return store_adjacent<count>(operands, reinterpret_cast<uint32_t*>(memory));
    }
  }
  for_each_element<count>(footprint, [&](unsigned lane, unsigned word, size_t position) {
    const auto value = static_cast<Element>(operands[word].lane[lane]);
    std::memcpy(memory + position, &value, sizeof value);
  });
}

template <class Element, unsigned count>
struct Mover {
  static constexpr uint8_t bytes = sizeof(Element) * count;

  static void load_transfer(std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
    load<Element, count>(memory, footprint, operands, results);
  }
  static void store_transfer(std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
    store<Element, count>(memory, footprint, operands, results);
  }
  static void load_handler(Registers& registers, const Op& op, LaneMask lanes) {
    const Request request{Footprint::Kind::load, load_transfer, {}, registers.row(op.destinations[0])};
    access_operand_inline(registers, op, lanes, request, bytes);
  }
  static void store_handler(Registers& registers, const Op& op, LaneMask lanes) {
    const Request request{Footprint::Kind::store, store_transfer, {registers.row(op.sources[3]), count}};
    access_operand_inline(registers, op, lanes, request, bytes);
  }
  static constexpr Moves moves{load_transfer, store_transfer, load_handler, store_handler};
};

Moves pick_moves(unsigned bytes, bool extend_sign) {
  switch (bytes) {
    case 1:
      return extend_sign ? Mover<int8_t, 1>::moves : Mover<uint8_t, 1>::moves;
    case 2:
      return extend_sign ? Mover<int16_t, 1>::moves : Mover<uint16_t, 1>::moves;
    case 4:
      return Mover<uint32_t, 1>::moves;
    case 8:
      return Mover<uint32_t, 2>::moves;
    case 16:
      return Mover<uint32_t, 4>::moves;
    default:
      return {};
  }
}

LaneMask find_lanes(const Row& row, uint32_t value) {
  LaneMask found = 0;
  for_each_vector([&](size_t lane) {
    uint64_t bits = 0;
    hn::StoreMaskBits(words, hn::Eq(read(row, lane), hn::Set(words, value)), reinterpret_cast<uint8_t*>(&bits));
    found |= static_cast<LaneMask>(bits << lane);
  });
  return found;
}

void copy_some_lanes(const Row& from, Row& to, LaneMask lanes) { copy_row(from, to, lanes); }

}  // namespace
}  // namespace warpsim::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpsim::isa {

HWY_EXPORT(access_operand);
HWY_EXPORT(access_rows);
HWY_EXPORT(pick_moves);
HWY_EXPORT(find_lanes);
HWY_EXPORT(copy_some_lanes);

bool access(Registers& registers, const Op& op, LaneMask lanes, const Request& request) {
  return HWY_DYNAMIC_DISPATCH(access_operand)(registers, op, lanes, request);
}

bool access(Machine& machine, const Addresses& addresses, LaneMask lanes, const Request& request) {
  return HWY_DYNAMIC_DISPATCH(access_rows)(machine, addresses, lanes, request);
}

Moves moves_of(unsigned bytes, bool extend_sign) { return HWY_DYNAMIC_DISPATCH(pick_moves)(bytes, extend_sign); }

LaneMask lanes_holding(const Row& row, uint32_t value) { return HWY_DYNAMIC_DISPATCH(find_lanes)(row, value); }

void copy_lanes(const Row& from, Row& to, LaneMask lanes) { HWY_DYNAMIC_DISPATCH(copy_some_lanes)(from, to, lanes); }

}  // namespace warpsim::isa
#endif
