// The vector code of memory instructions: describing a warp's addresses to the machine, and acting on its answer.
#include "isa/ops/access.h"

#include <tuple>

#include "isa/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/ops/access.cpp"
#include <hwy/foreach_target.h>

#include "isa/ops/transfers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::isa::HWY_NAMESPACE {
namespace {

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
  if (lanes == 0) __builtin_unreachable();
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

template <class Element, unsigned count>
struct Mover {
  static constexpr uint8_t bytes = sizeof(Element) * count;

  static void load_handler(Registers& registers, const Op& op, LaneMask lanes) {
    const Request request{Footprint::Kind::load, load<Element, count>, {}, registers.row(op.destinations[0])};
    access_operand_inline(registers, op, lanes, request, bytes);
  }
  static void store_handler(Registers& registers, const Op& op, LaneMask lanes) {
    const Request request{Footprint::Kind::store, store<Element, count>, {registers.row(op.sources[3]), count}};
    access_operand_inline(registers, op, lanes, request, bytes);
  }
  static constexpr Moves moves{load<Element, count>, store<Element, count>, load_handler, store_handler};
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
