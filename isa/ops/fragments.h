// How the matrices of `mma` are spread over a warp's registers. Lane 4g + t has part of row g of A, of column g of B,
// and columns 2t and 2t + 1 of row g of C and D. With 16 rows, registers alternate between row g and row g + 8.
#pragma once

#include <array>

#include "isa/ops/values.h"

namespace warpsim::isa::ops {

inline constexpr unsigned groups = 8;  // Of lanes.
inline constexpr unsigned lanes_per_group = 4;

// A value for each row. A matrix of 8 rows leaves the rest zero.
template <class T>
using Column = std::array<T, 2 * groups>;

// Left rolled, this becomes vector instructions.
void for_each_row(auto visit) {
#pragma GCC unroll 1
  for (unsigned m = 0; m < 2 * groups; ++m) visit(m);
}

// C or D, by column.
template <class T>
using Tile = std::array<Column<T>, groups>;

// The most registers that B has: its chunks. A has twice as many.
inline constexpr unsigned max_chunks = 4;

// The registers of a product's factors.
struct Factors {
  const Row* a = nullptr;
  const Row* b = nullptr;
  unsigned chunks = 0;
  const Row* present = nullptr;  // If A is sparse: laid out as it is, with ones where it has values.
};

// The words that each lane of a group has, in `halves` values that are `stride` registers apart.
template <class T>
std::array<Column<T>, lanes_per_group> gather_columns(const Row* rows, unsigned halves, unsigned stride) {
  std::array<T, 2 * warp_size> by_row{};
  for (unsigned half = 0; half < halves; ++half) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      by_row[half * warp_size + lane] = read_lane<T>(rows + half * stride, lane);
  }
  std::array<Column<T>, lanes_per_group> columns;
  for_each_row([&](size_t m) {
    for (size_t t = 0; t < lanes_per_group; ++t) columns[t][m] = by_row[m * lanes_per_group + t];
  });
  return columns;
}

template <class T>
Tile<T> load_tile(const Row* rows, unsigned halves) {
  Tile<T> tile;
  for (unsigned odd = 0; odd < 2; ++odd) {
    const auto columns = gather_columns<T>(rows + odd * words_in<T>, halves, 2 * words_in<T>);
    for (unsigned t = 0; t < lanes_per_group; ++t) tile[2 * t + odd] = columns[t];
  }
  return tile;
}

template <class T>
void store_tile(const Tile<T>& tile, Row* rows, unsigned halves) {
  for (unsigned odd = 0; odd < 2; ++odd) {
    std::array<T, 2 * warp_size> by_row;
    for_each_row([&](size_t m) {
      for (size_t t = 0; t < lanes_per_group; ++t) by_row[m * lanes_per_group + t] = tile[2 * t + odd][m];
    });
    for (unsigned half = 0; half < halves; ++half) {
      Row* const value = rows + (2 * half + odd) * words_in<T>;
      for (unsigned lane = 0; lane < warp_size; ++lane) write_lane(value, lane, by_row[half * warp_size + lane]);
    }
  }
}

// An f16 accumulator has both of a lane's columns in one register.
inline Tile<float> load_f16_tile(const Row* rows) {
  std::array<Row, 4> wide;
  for (unsigned value = 0; value < wide.size(); ++value) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      write_lane(&wide[value], lane, widen<f16_format>(rows[value / 2].lane[lane] >> 16 * (value % 2)));
    }
  }
  return load_tile<float>(wide.data(), 2);
}

inline void store_f16_tile(const Tile<float>& tile, Row* rows) {
  std::array<Row, 4> wide;
  store_tile(tile, wide.data(), 2);
  for (unsigned half = 0; half < 2; ++half) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      rows[half].lane[lane] = pack(narrow<f16_format>(read_lane<float>(&wide[2 * half], lane)),
                                   narrow<f16_format>(read_lane<float>(&wide[2 * half + 1], lane)));
    }
  }
}

}  // namespace warpsim::isa::ops
