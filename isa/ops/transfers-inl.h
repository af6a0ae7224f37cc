// Moves a warp's data between its registers and memory.
// access.cpp includes this once for each of Highway's targets, so it has no include guard.
#include <hwy/highway.h>

#include <cstring>

#include "isa/machine.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::isa::HWY_NAMESPACE {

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
void load(std::byte* memory, const Footprint& footprint, const Row* /*operands*/, Row* results) {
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
void store(std::byte* memory, const Footprint& footprint, const Row* operands, Row* /*results*/) {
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

}  // namespace warpsim::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
