// Matrix operations. The whole warp takes part in them, so they write every lane.
#include <algorithm>

#include "isa/ops/lanewise.h"
#include "isa/ops/tensor_core.h"

namespace warpsim::isa::ops {
namespace {

struct Matrices {
  Matrices(const Registers& registers, const Op& op)
      : d(registers.row(op.destinations[0])),
        a(registers.row(op.sources[0])),
        b(registers.row(op.sources[1])),
        c(registers.row(op.sources[2])) {}

  Row* d;
  const Row* a;
  const Row* b;
  const Row* c;
};

// Kept in Op::detail, for the forms that are not compiled for each shape.
struct Extent {
  uint16_t halves;  // Of 8 rows.
  uint16_t chunks;  // A lane's values, or words of values, of B.
};

template <FloatFormat sum_format>
Tile<float> load_sums(const Row* rows) {
  return sum_format == f16_format ? load_f16_tile(rows) : load_tile<float>(rows, 2);
}

template <FloatFormat sum_format>
void store_sums(const Tile<float>& tile, Row* rows) {
  sum_format == f16_format ? store_f16_tile(tile, rows) : store_tile(tile, rows, 2);
}

template <FloatFormat format, unsigned chunks, FloatFormat sum_format>
void multiply_floats(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  Tile<float> tile = load_sums<sum_format>(matrices.c);
  TensorProducts<format, chunks>(matrices.a, matrices.b).template add_to<sum_format>(tile);
  store_sums<sum_format>(tile, matrices.d);
}

// Two of the four 8-bit floats in each word, as f16.
template <size_t count>
std::array<Row, count> unpack_fp8(const Row* rows, Type type, unsigned shift) {
  const auto half = [&](uint32_t bits) {
    return choose(type == Type::e4m3, narrow<f16_format>(widen<e4m3_format>(bits)), (bits & 0xff) << 8);
  };
  std::array<Row, count> halves;
  for (size_t i = 0; i < count; ++i) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      halves[i].lane[lane] = pack(half(rows[i].lane[lane] >> shift), half(rows[i].lane[lane] >> (shift + 8)));
    }
  }
  return halves;
}

// sm_90 runs these as two f16 passes that start from zero, and then adds C.
template <unsigned chunks, FloatFormat sum_format>
void multiply_fp8(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  Tile<float> tile{};
#pragma GCC unroll 1
  for (unsigned shift = 0; shift < 32; shift += 16) {
    const auto a = unpack_fp8<2 * chunks>(matrices.a, op.instruction->types[1], shift);
    const auto b = unpack_fp8<chunks>(matrices.b, op.instruction->types[2], shift);
    TensorProducts<f16_format, chunks>(a.data(), b.data()).template add_to<sum_format>(tile);
  }
  const Tile<float> c = load_sums<sum_format>(matrices.c);
  for (unsigned n = 0; n < groups; ++n) {
    for (size_t m = 0; m < c[n].size(); ++m) tile[n][m] = from_bits<float>(result_bits<0>(c[n][m] + tile[n][m]));
  }
  store_sums<sum_format>(tile, matrices.d);
}

// Calls `add(sum, a, b)` for each element of the tile and each value of its row and column, in order.
template <class T, class Sum>
void for_each_term(const Matrices& matrices, Extent extent, Tile<Sum>& tile, auto add) {
  for (unsigned chunk = 0; chunk < extent.chunks; ++chunk) {
    const auto columns =
        gather_columns<T>(matrices.a + chunk * extent.halves * words_in<T>, extent.halves, words_in<T>);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const T b = read_lane<T>(matrices.b + chunk * words_in<T>, lane);
      Column<Sum>& sums = tile[lane / lanes_per_group];
#pragma GCC unroll 1
      for (size_t m = 0; m < sums.size(); ++m) sums[m] = add(sums[m], columns[lane % lanes_per_group][m], b);
    }
  }
}

void multiply_doubles(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  const auto extent = std::bit_cast<Extent>(op.detail);
  const RoundingScope scope(rounding_of(op.instruction->modifiers));
  Tile<double> tile = load_tile<double>(matrices.c, extent.halves);
  for_each_term<double>(matrices, extent, tile, [](double sum, double a, double b) { return fused(a, b, sum); });
  store_tile(tile, matrices.d, extent.halves);
}

// The dot product of two words of `bits`-bit integers.
template <unsigned bits>
struct WordProduct {
  explicit WordProduct(const Instruction& instruction)
      : a_sign(sign_of(instruction.types[1])), b_sign(sign_of(instruction.types[2])) {}

  int32_t operator()(int32_t sum, uint32_t a, uint32_t b) const {
    const auto element = [](uint32_t word, int32_t sign) {
      return (static_cast<int32_t>(word % (1U << bits)) ^ sign) - sign;
    };
    for (unsigned shift = 0; shift < 32; shift += bits)
      sum += element(a >> shift, a_sign) * element(b >> shift, b_sign);
    return sum;
  }
  static int32_t sign_of(Type type) { return is_signed(type) ? 1 << (bits - 1) : 0; }

  int32_t a_sign;
  int32_t b_sign;
};

struct BitProduct {
  explicit BitProduct(const Instruction& instruction) : exclusive(instruction.has(Modifier::xor_)) {}

  int32_t operator()(int32_t sum, uint32_t a, uint32_t b) const {
    return sum + std::popcount(exclusive ? a ^ b : a & b);
  }

  bool exclusive;
};

template <class Product>
void multiply_integers(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  const auto extent = std::bit_cast<Extent>(op.detail);
  const bool saturates = op.instruction->has(Modifier::satfinite);
  Tile<int32_t> products{};
  for_each_term<uint32_t>(matrices, extent, products, Product(*op.instruction));
  Tile<int32_t> tile = load_tile<int32_t>(matrices.c, extent.halves);
  for (unsigned n = 0; n < groups; ++n) {
    for (size_t m = 0; m < tile[n].size(); ++m) {
      const int64_t sum = int64_t{tile[n][m]} + products[n][m];
      tile[n][m] = static_cast<int32_t>(saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  }
  store_tile(tile, matrices.d, extent.halves);
}

// m8n8k4 on f16 is four separate products, each in lanes 4q to 4q + 3 and the four that are 16 above them.
class QuadPair {
 public:
  explicit QuadPair(unsigned lane) : lane_(lane) {}

  // Of the f32 or f16 value of C or D that has the number `i` in this lane.
  [[nodiscard]] std::pair<unsigned, unsigned> row_and_column(unsigned i, Type type) const {
    const unsigned upper = lane_ / 16 * 4;
    if (type == Type::f16) return {upper + lane_ % 4, i};
    return {upper + (lane_ & 1) + (i & 2), (i & 4) + (lane_ & 2) + (i & 1)};
  }

  // `line` is a row of A or a column of B. A lane has either one whole line, or one value from each of four.
  [[nodiscard]] float factor(const Row* rows, bool whole_lines, unsigned line, unsigned k) const {
    return half_at(rows, lane_with(line, whole_lines ? line % 4 : k), whole_lines ? k : line % 4);
  }

  [[nodiscard]] float addend(const Row* rows, Type type, unsigned row, unsigned column) const {
    if (type == Type::f16) return half_at(rows, lane_with(row, row % 4), column);
    return read_lane<float>(rows + (column & 4) + (row & 2) + (column & 1), lane_with(row, (column & 2) + (row & 1)));
  }

 private:
  [[nodiscard]] unsigned lane_with(unsigned line, unsigned t) const { return (lane_ & 12) + line / 4 * 16 + t; }
  static float half_at(const Row* rows, unsigned lane, unsigned i) {
    return widen<f16_format>(rows[i / 2].lane[lane] >> 16 * (i % 2));
  }

  unsigned lane_;
};

// sm_90 has no tensor instruction for these. The compiler's sequence uses single-precision arithmetic.
void multiply_quad_pairs(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  const Instruction& instruction = *op.instruction;
  const bool narrow_result = instruction.type() == Type::f16;
  std::array<Row, 8> d{};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const QuadPair quads(lane);
    for (unsigned i = 0; i < d.size(); ++i) {
      const auto [row, column] = quads.row_and_column(i, instruction.type());
      std::array<float, 4> p{};
      for (unsigned k = 0; k < p.size(); ++k) {
        p[k] = quads.factor(matrices.a, !instruction.has(Modifier::acol), row, k) *
               quads.factor(matrices.b, !instruction.has(Modifier::brow), column, k);
      }
      const float c = quads.addend(matrices.c, instruction.types[3], row, column);
      if (narrow_result) {
        d[i / 2].lane[lane] |= narrow<f16_format>(c + (p[0] + p[1]) + (p[2] + p[3])) << 16 * (i % 2);
      } else {
        d[i].lane[lane] = result_bits<0>(0.0F + p[0] + p[1] + p[2] + p[3] + c);
      }
    }
  }
  std::copy_n(d.begin(), narrow_result ? 4 : 8, matrices.d);
}

void transpose(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Row a = *registers.row(op.sources[0]);
  const auto at = [&](unsigned row, unsigned column) {
    return a.lane[row * lanes_per_group + column / 2] >> 16 * (column % 2);
  };
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const unsigned g = lane / lanes_per_group;
    const unsigned t = lane % lanes_per_group;
    registers.row(op.destinations[0])->lane[lane] = pack(at(2 * t, g), at(2 * t + 1, g));
  }
}

using enum Modifier;
using enum Type;

struct MatrixShape {
  Modifier name;
  unsigned m;
  unsigned k;
};

constexpr std::array<MatrixShape, 11> shapes{{
    {m8n8k4, 8, 4},
    {m8n8k16, 8, 16},
    {m8n8k32, 8, 32},
    {m8n8k128, 8, 128},
    {m16n8k4, 16, 4},
    {m16n8k8, 16, 8},
    {m16n8k16, 16, 16},
    {m16n8k32, 16, 32},
    {m16n8k64, 16, 64},
    {m16n8k128, 16, 128},
    {m16n8k256, 16, 256},
}};

// Checks the operands against the shape. Nothing if there is no shape, or it does not fill whole registers.
std::optional<Extent> extent_of(const Instruction& instruction) {
  const auto [d, a, b, c] = instruction.types;
  const auto* const shape = std::ranges::find_if(shapes, [&](const MatrixShape& s) { return instruction.has(s.name); });
  if (shape == shapes.end() || c != d || bits_of(a) != bits_of(b) || bits_of(a) == 0) return std::nullopt;
  const unsigned b_words = shape->k * bits_of(b) / (32 * lanes_per_group);
  const unsigned halves = shape->m / groups;
  const unsigned sum_words = halves * 2 * bits_of(d) / 32;
  if (b_words == 0) return std::nullopt;
  expect_widths(instruction, {sum_words}, {halves * b_words, b_words, sum_words});
  return Extent{static_cast<uint16_t>(halves), static_cast<uint16_t>(b_words / words_of(b))};
}

template <unsigned chunks, FloatFormat sum_format>
Handler float_handler(Type a, Type b, const Op& op) {
  constexpr Types fp8{e4m3, e5m2};
  if (fp8.has(a) && fp8.has(b)) return vectorised<multiply_fp8<chunks, sum_format>>(op);
  if (a == f16 && b == f16) return vectorised<multiply_floats<f16_format, chunks, sum_format>>(op);
  if constexpr (sum_format == f32_format) {
    if (a == bf16 && b == bf16) return vectorised<multiply_floats<bf16_format, chunks, sum_format>>(op);
    if (a == tf32 && b == tf32) return vectorised<multiply_floats<tf32_format, chunks, sum_format>>(op);
  }
  return nullptr;
}

template <FloatFormat sum_format>
Handler select_floats(const Instruction& instruction, Op& op) {
  const auto extent = extent_of(instruction);
  if (!extent || extent->halves != 2 || extent->chunks > 2) return nullptr;
  const auto select = extent->chunks == 1 ? float_handler<1, sum_format> : float_handler<2, sum_format>;
  return select(instruction.types[1], instruction.types[2], op);
}

Handler select_exact(const Instruction& instruction, Op& op) {
  const auto extent = extent_of(instruction);
  const auto [d, a, b, c] = instruction.types;
  if (!extent) return nullptr;
  op.detail = std::bit_cast<uint32_t>(*extent);
  if (d == f64) return a == f64 && b == f64 ? vectorised<multiply_doubles>(op) : nullptr;
  if (!is_integer(a) || !is_integer(b)) return nullptr;
  if (a == b1)
    return instruction.modifiers.has_any({and_, xor_}) ? vectorised<multiply_integers<BitProduct>>(op) : nullptr;
  if (bits_of(a) == 4) return vectorised<multiply_integers<WordProduct<4>>>(op);
  return bits_of(a) == 8 ? vectorised<multiply_integers<WordProduct<8>>>(op) : nullptr;
}

Handler select_quad_pairs(const Instruction& instruction, Op& /*op*/) {
  const auto [d, a, b, c] = instruction.types;
  if (a != f16 || b != f16 || (c != f16 && c != f32)) return nullptr;
  expect_widths(instruction, {bits_of(d) / 4}, {2, 2, bits_of(c) / 4});
  return multiply_quad_pairs;
}

Handler select_transpose(const Instruction& instruction, Op& /*op*/) {
  expect_widths(instruction, {1}, {1});
  return transpose;
}

const Family family{
    "Matrices",
    {
        define(Opcode::mma, "d <- a, b, c",
               "D = A * B + C, with the types of d, a, b and c. Each is a range of registers, laid out as in PTX.",
               on<Pipe::tensor>,
               {{{f16, f32}, select_quad_pairs, {m8n8k4}, {arow, acol, brow, bcol}},
                {{f16}, select_floats<f16_format>, {}, {m16n8k8, m16n8k16, m16n8k32, arow, bcol}},
                {{f32}, select_floats<f32_format>, {}, {m16n8k4, m16n8k8, m16n8k16, m16n8k32, arow, bcol}},
                {{f64}, select_exact, {}, {m8n8k4, m16n8k4, m16n8k8, m16n8k16, arow, bcol, rn, rz, rm, rp}},
                {{s32}, select_exact, {}, {m8n8k16, m8n8k32, m16n8k16, m16n8k32, m16n8k64, arow, bcol, satfinite}},
                {{s32}, select_exact, {}, {m8n8k128, m16n8k128, m16n8k256, arow, bcol, and_, xor_, popc}}}),
        define(Opcode::movmatrix, "d <- a", "Transposes an 8 by 8 matrix.", on<Pipe::lsu>,
               {{{b16}, select_transpose, {}, {trans}}}),
    }};

}  // namespace
}  // namespace warpsim::isa::ops
