// The masked 32-lane loop. lanewise.h includes this once for each of Highway's targets, so it has no include guard.
// Highway moves whole vectors and masks, and the compiler widens the inlined body between them.
#include <hwy/highway.h>

#include "isa/ops/binding.h"
#include "isa/ops/float_rules.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::isa::ops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, warp_size>;
inline constexpr unsigned vector_lanes = hn::MaxLanes(Words());

// Room for a value of any type in every lane.
using Scratch = std::array<Row, 2>;

HWY_INLINE void store_row(const Row& from, Row& to, LaneMask lanes) {
  for (unsigned i = 0; i < warp_size; i += vector_lanes) {
    auto value = hn::Load(Words(), &from.lane[i]);
    if (lanes != all_lanes) {
      const uint64_t bits = lanes >> i;
      const auto active = hn::LoadMaskBits(Words(), reinterpret_cast<const uint8_t*>(&bits));
      value = hn::IfThenElse(active, value, hn::Load(Words(), &to.lane[i]));
    }
    hn::Store(value, Words(), &to.lane[i]);
  }
}

HWY_INLINE LaneMask nonzero_lanes(const Row& row) {
  LaneMask lanes = 0;
  for (unsigned i = 0; i < warp_size; i += vector_lanes) {
    uint64_t bits = 0;
    const auto nonzero = hn::Ne(hn::Load(Words(), &row.lane[i]), hn::Zero(Words()));
    hn::StoreMaskBits(Words(), nonzero, reinterpret_cast<uint8_t*>(&bits));
    lanes |= bits << i;
  }
  return lanes;
}

// Applies a source's flags. Most sources have none, so this is kept out of the handlers.
template <class T>
HWY_NOINLINE HWY_FLATTEN void adjust(const Row* HWY_RESTRICT from, unsigned flags, Row* HWY_RESTRICT to) {
  const auto each_lane = [&](auto change) {
    for (unsigned i = 0; i < warp_size; ++i) write_lane(to, i, change(read_lane<Word<T>>(from, i)));
  };
  if constexpr (words_in<T> == 1) {
    if ((flags & (Slot::low_half | Slot::high_half)) != 0) {
      return each_lane([&](uint32_t bits) { return with_sign<T>(flushed<T>(half_of(bits, flags), flags), flags); });
    }
    if ((flags & Slot::flush) != 0)
      return each_lane([&](uint32_t bits) { return with_sign<T>(flushed<T>(bits, flags), flags); });
  }
  each_lane([&](Word<T> bits) { return with_sign<T>(bits, flags); });
}

// What `element` needs in order to give source number `position` in any lane.
template <class T, size_t position>
HWY_INLINE auto open_source(const Registers& registers, const Op& op, LaneMask lanes, Scratch& scratch) {
  if constexpr (std::same_as<T, Lane>) {
    return lanes;
  } else if constexpr (std::same_as<T, Mode> || std::same_as<T, Unused>) {
    return Mode(op);
  } else if constexpr (std::same_as<T, bool>) {
    return registers.mask(op.sources[position]);
  } else {
    const Slot slot = op.sources[position];
    const Row* rows = registers.row(slot);
    if (HWY_LIKELY(slot.flags == 0)) return rows;
    adjust<std::conditional_t<std::is_pointer_v<T>, uint32_t, T>>(rows, slot.flags, scratch.data());
    return static_cast<const Row*>(scratch.data());
  }
}

template <class T>
HWY_INLINE void commit(Registers& registers, Slot slot, const Scratch& result, LaneMask lanes) {
  if constexpr (std::same_as<T, bool>) {
    registers.set_mask(slot, nonzero_lanes(result[0]), lanes);
  } else {
    Row* rows = registers.files[Slot::warp_rows] + slot.index;
    for (unsigned word = 0; word < words_in<T>; ++word) store_row(result[word], rows[word], slot.written(lanes));
  }
}

template <auto body, class Shape = ShapeOf<body>>
struct Loop;

template <auto body, class... Result, size_t... r, class... Source, size_t... s>
struct Loop<body,
            Shape<std::tuple<Result...>, std::index_sequence<r...>, std::tuple<Source...>, std::index_sequence<s...>>> {
  // Inactive lanes are computed too, so a body must be safe on any bits.
  HWY_NOINLINE HWY_FLATTEN static void run(Registers& registers, const Op& op, LaneMask lanes) {
    std::array<Scratch, sizeof...(Source)> scratch;
    compute(registers, op, lanes, open_source<Source, s>(registers, op, lanes, scratch[s])...);
  }

 private:
  template <class... Opened>
  HWY_INLINE static void compute(Registers& registers, const Op& op, LaneMask lanes, Opened... sources) {
    std::array<Scratch, sizeof...(Result)> results;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto value = body(element<Source>(sources, lane)...);
      (write_lane(results[r].data(), lane, result_bits<r>(value)), ...);
    }
    (commit<Result>(registers, op.destinations[r], results[r], lanes), ...);
  }
};

// Applies .ftz and .sat to an f32 result that has been written.
HWY_NOINLINE HWY_FLATTEN inline void finish(Row& row, Mode mode, LaneMask lanes) {
  Row result;
  for (unsigned i = 0; i < warp_size; ++i) write_lane(&result, i, finished(read_lane<float>(&row, i), mode));
  store_row(result, row, lanes);
}

// For a body that returns a float: runs it in the op's rounding direction, and finishes its result.
template <auto body>
void run_in_mode(Registers& registers, const Op& op, LaneMask lanes) {
  const Mode mode(op);
  const RoundingScope scope(mode.rounding());
  Loop<body>::run(registers, op, lanes);
  if (ShapeOf<body>::results[0] == Port::single && finishes(mode)) {
    finish(*registers.row(op.destinations[0]), mode, op.destinations[0].written(lanes));
  }
}

template <Handler handler>
HWY_FLATTEN void widened(Registers& registers, const Op& op, LaneMask lanes) {
  handler(registers, op, lanes);
}

// A body is a function of one lane's values, or else a whole handler whose loops the compiler can widen.
template <auto body>
Handler handler_of(const Op& op) {
  if constexpr (std::same_as<decltype(body), Handler>) {
    return widened<body>;
  } else if constexpr (ShapeOf<body>::gives_float) {
    const Mode mode(op);
    const bool plain = mode.rounding() == Rounding::nearest_even && !finishes(mode);
    return plain ? Loop<body>::run : run_in_mode<body>;
  } else {
    return Loop<body>::run;
  }
}

}  // namespace warpsim::isa::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
