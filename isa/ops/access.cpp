// The vector code of memory instructions: classifying a warp's addresses, and moving its data.
#include "isa/ops/access.h"

#include <cstring>
#include <tuple>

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

HWY_INLINE bool is_zero(Vector value) { return hn::AllTrue(words, hn::Eq(value, hn::Zero(words))); }

// Whether each of `lanes` holds `stride` more than the lane before it would.
HWY_INLINE bool has_stride(const Row& row, LaneMask lanes, uint32_t stride) {
  const unsigned first = first_lane(lanes);
  const Vector start = hn::Set(words, row.lane[first] - first * stride);
  Vector differences = hn::Zero(words);
  for_each_vector([&](size_t lane) {
    const Vector expected = hn::Add(start, hn::Mul(hn::Iota(words, lane), hn::Set(words, stride)));
    differences = hn::Or(differences, hn::IfThenElseZero(mask_at(lanes, lane), hn::Xor(read(row, lane), expected)));
  });
  return is_zero(differences);
}

// Gives each of `lanes` its distance from `start`, and says whether all are aligned and at most `spread`.
HWY_INLINE bool measure(const Row& low, uint32_t start, uint32_t spread, const Footprint& footprint, Row& offsets) {
  Vector wrong = hn::Zero(words);
  const Vector limit = hn::Set(words, spread);
  for_each_vector([&](size_t lane) {
    const Vector offset =
        hn::IfThenElseZero(mask_at(footprint.lanes, lane), hn::Sub(read(low, lane), hn::Set(words, start)));
    hn::Store(offset, words, &offsets.lane[lane]);
    wrong =
        hn::Or3(wrong, hn::Xor(hn::Max(offset, limit), limit), hn::And(offset, hn::Set(words, footprint.bytes - 1U)));
  });
  return is_zero(wrong);
}

// The least and the greatest of `lanes`, with `bias` added.
HWY_INLINE std::pair<uint32_t, uint32_t> extremes_of(const Row& low, LaneMask lanes, uint32_t bias) {
  Vector least = hn::Set(words, UINT32_MAX);
  Vector most = hn::Zero(words);
  for_each_vector([&](size_t lane) {
    const Vector address = hn::Add(read(low, lane), hn::Set(words, bias));
    least = hn::IfThenElse(mask_at(lanes, lane), hn::Min(least, address), least);
    most = hn::IfThenElse(mask_at(lanes, lane), hn::Max(most, address), most);
  });
  return {hn::GetLane(hn::MinOfLanes(words, least)), hn::GetLane(hn::MaxOfLanes(words, most))};
}

// Fills in the footprint's pattern and spread, and its lowest address as far as `low` and `bias` go. False if the
// lanes are not equally aligned, or too far apart for a gather.
//
// Addresses nearly always rise from lane to lane. So the answer is guessed from the two ends and only then checked,
// which lets the host go on before the vector work is done.
HWY_INLINE bool classify(const Row& low, uint32_t bias, Footprint& footprint, Row& offsets) {
  const LaneMask lanes = footprint.lanes;
  const unsigned first = first_lane(lanes);
  const unsigned last = std::bit_width(lanes) - 1;
  uint32_t least = low.lane[first] + bias;
  uint32_t most = low.lane[last] + bias;
  if (least == most && has_stride(low, lanes, 0)) {
    footprint.pattern = Pattern::uniform;
  } else if (most == least + uint64_t{last - first} * footprint.bytes && has_stride(low, lanes, footprint.bytes)) {
    footprint.pattern = Pattern::unit;
  } else {
    footprint.pattern = Pattern::scattered;
    footprint.offsets = &offsets;
    if (most < least || !measure(low, least - bias, most - least, footprint, offsets)) {
      std::tie(least, most) = extremes_of(low, lanes, bias);
      if (!measure(low, least - bias, most - least, footprint, offsets)) return false;
    }
  }
  footprint.lowest = least;
  footprint.spread = most - least;
  return footprint.spread <= INT32_MAX;
}

// Describes all of the footprint's lanes at once, or returns false.
HWY_INLINE bool describe(const Addresses& addresses, Footprint& footprint, Row& offsets) {
  const AddressForm form = addresses.form;
  const bool wide = form.space == Space::global;
  if (!classify(*addresses.low, wide ? 0 : static_cast<uint32_t>(addresses.displacement), footprint, offsets))
    return false;
  if (!wide) {
    if (form.space == Space::constant) footprint.lowest |= uint64_t{form.variant} << 32U;
    return true;
  }
  footprint.lowest += addresses.displacement + (uint64_t{addresses.high->lane[first_lane(footprint.lanes)]} << 32U);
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
    // These get copies, so that the originals can stay in the host's registers.
    return access_each_lane(machine, Addresses(addresses), lanes, Request(request));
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

// These two move a vector's worth of lanes, from `lane` on, whose words are adjacent in memory.
template <unsigned count>
HWY_INLINE void load_adjacent(const uint32_t* from, Row* to, size_t lane, LaneMask lanes) {
  Vector a;
  Vector b;
  Vector c;
  Vector d;
  if constexpr (count == 1) a = hn::LoadU(words, from);
  if constexpr (count == 2) hn::LoadInterleaved2(words, from, a, b);
  if constexpr (count == 4) hn::LoadInterleaved4(words, from, a, b, c, d);
  write(to[0], lane, a, lanes);
  if constexpr (count > 1) write(to[1], lane, b, lanes);
  if constexpr (count > 2) write(to[2], lane, c, lanes), write(to[3], lane, d, lanes);
}

template <unsigned count>
HWY_INLINE void store_adjacent(const Row* from, uint32_t* to, size_t lane) {
  if constexpr (count == 1) {
    hn::StoreU(read(from[0], lane), words, to);
  } else if constexpr (count == 2) {
    hn::StoreInterleaved2(read(from[0], lane), read(from[1], lane), words, to);
  } else {
    hn::StoreInterleaved4(read(from[0], lane), read(from[1], lane), read(from[2], lane), read(from[3], lane), words,
                          to);
  }
}

// Whether a vector's worth of offsets rise by `stride`. In a block that is 16 threads wide, they often do.
HWY_INLINE bool vector_has_stride(const Row& offsets, size_t lane, uint32_t stride) {
  const Vector expected =
      hn::Add(hn::Set(words, offsets.lane[lane]), hn::Mul(hn::Iota(words, 0), hn::Set(words, stride)));
  return hn::AllTrue(words, hn::Eq(read(offsets, lane), expected));
}

template <unsigned count>
HWY_INLINE void gather(const uint32_t* from, const Row& offsets, LaneMask lanes, Row* to) {
  for_each_vector([&](size_t lane) {
    const uint32_t* const first = from + offsets.lane[lane] / 4;
    if (vector_has_stride(offsets, lane, 0)) {
      for (unsigned word = 0; word < count; ++word) write(to[word], lane, hn::Set(words, first[word]), lanes);
    } else if (vector_has_stride(offsets, lane, 4 * count)) {
      load_adjacent<count>(first, to, lane, lanes);
    } else if constexpr (count == 1) {
      write(*to, lane, hn::GatherOffset(words, from, hn::BitCast(hn::RebindToSigned<Words>(), read(offsets, lane))),
            lanes);
    } else {
      std::array<uint32_t, size_t{warp_size} * count> packed;
      for (size_t i = 0; i < hn::Lanes(words); ++i)
        std::memcpy(&packed[i * count], from + offsets.lane[lane + i] / 4, size_t{4} * count);
      load_adjacent<count>(packed.data(), to, lane, lanes);
    }
  });
}

// Stores a whole warp if each vector's worth of it is adjacent in memory, and says whether it was.
template <unsigned count>
HWY_INLINE bool store_runs(const Row* from, const Row& offsets, uint32_t* to) {
  bool runs = true;
  for_each_vector([&](size_t lane) { runs = runs && vector_has_stride(offsets, lane, 4 * count); });
  if (!runs) return false;
  for_each_vector([&](size_t step) {
    const size_t lane = warp_size - hn::Lanes(words) - step;  // The lowest lanes last.
    store_adjacent<count>(from, to + offsets.lane[lane] / 4, lane);
  });
  return true;
}

// Whether a row of single words can be moved with some lanes masked off, which touches nothing under those.
template <unsigned count>
constexpr bool can_mask = count == 1 && HWY_MEM_OPS_MIGHT_FAULT == 0;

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
    if (!local && lanes == all_lanes) {
      return for_each_vector([&](size_t lane) { load_adjacent<count>(from + count * lane, results, lane, all_lanes); });
    }
    if (!local && can_mask<count>) {
      return for_each_vector([&](size_t lane) {
        write(*results, lane, hn::MaskedLoad(mask_at(lanes, lane), words, from - first_lane(lanes) + lane), lanes);
      });
    }
  }
  for_each_element<count>(footprint, [&](unsigned lane, unsigned word, size_t position) {
    results[word].lane[lane] = fetch<Element>(memory + position);
  });
}

template <class Element, unsigned count>
HWY_INLINE void store(std::byte* memory, const Footprint& footprint, const Row* operands, Row* /*results*/) {
  if constexpr (sizeof(Element) == 4) {
    const LaneMask lanes = footprint.lanes;
    auto* const to = reinterpret_cast<uint32_t*>(memory);
    if (footprint.space == Space::local) {
      if (footprint.pattern == Pattern::uniform) {
        Row* rows = reinterpret_cast<Row*>(memory) + footprint.lowest / 4;
        for (unsigned word = 0; word < count; ++word) copy_row(operands[word], rows[word], lanes);
        return;
      }
    } else if (footprint.pattern == Pattern::unit && lanes == all_lanes) {
      return for_each_vector([&](size_t lane) { store_adjacent<count>(operands, to + count * lane, lane); });
    } else if (footprint.pattern == Pattern::unit && can_mask<count>) {
      return for_each_vector([&](size_t lane) {
        hn::BlendedStore(read(*operands, lane), mask_at(lanes, lane), words, to - first_lane(lanes) + lane);
      });
    } else if (footprint.pattern == Pattern::scattered && lanes == all_lanes &&
               store_runs<count>(operands, *footprint.offsets, to)) {
      return;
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
