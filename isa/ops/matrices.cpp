// Matrix operations. The whole warp takes part in them, so they write every lane.
#include <algorithm>

#include "isa/ops/lanewise.h"
#include "isa/ops/tensor_core.h"

namespace warpsim::isa::ops {
namespace {

// Kept in Op::detail.
struct Extent {
  uint8_t halves = 0;       // Of 8 rows.
  uint8_t chunks = 0;       // A lane's words of B, or its values if they are f64.
  uint8_t sparse_bits = 0;  // Of the units of which a sparse A has two in every four; 0 if A is dense.
  uint8_t selector = 0;     // Which lanes of each group say where those are.
};

// An mma's operands, with a sparse A spread out among zeros.
class Matrices {
 public:
  Matrices(const Registers& registers, const Op& op)
      : extent(std::bit_cast<Extent>(op.detail)),
        factors{registers.row(op.sources[0]), registers.row(op.sources[1]), extent.chunks},
        c(registers.row(op.sources[2])),
        d(registers.row(op.destinations[0])) {
    if (extent.sparse_bits != 0) spread(*registers.row(op.sources[3]));
  }

  Extent extent;
  Factors factors;
  const Row* c;
  Row* d;

 private:
  // The stored units are laid out as a dense A of half the depth. Each has two bits of metadata: its place among four.
  [[gnu::noinline]] void spread(const Row& metadata) {
    dense_ = present_ = {};
    for (unsigned stored = 0; stored < extent.chunks; ++stored) {
      for (unsigned g = 0; g < groups; ++g) spread_row(metadata, stored, g * lanes_per_group);
    }
    factors.a = dense_.data();
    factors.present = present_.data();
  }

  // The part of one row that is in the register `stored` of the four lanes from `first_lane`.
  void spread_row(const Row& metadata, unsigned stored, unsigned first_lane) {
    const unsigned bits = extent.sparse_bits;
    const uint32_t unit_mask = (1U << bits) - 1;
    const unsigned per_word = 32 / bits;
    const unsigned per_chunk = lanes_per_group * per_word;
    const unsigned half = stored % 2;
    // A lane's metadata covers two registers of 16-bit units, or one of 8-bit ones.
    const unsigned holder = first_lane + (extent.selector * extent.chunks + stored) * per_word / 4;
    const uint32_t places = metadata.lane[holder] >> (bits == 16 ? 16 * half : 0);
    for (unsigned i = 0; i < per_chunk; ++i) {
      const uint32_t unit = factors.a[stored].lane[first_lane + i / per_word] >> (i % per_word * bits) & unit_mask;
      const unsigned k = (stored / 2 * per_chunk + i) / 2 * 4 + (places >> 2 * i & 3);
      const unsigned row = k / per_chunk * 2 + half;
      const unsigned lane = first_lane + k % per_chunk / per_word;
      dense_[row].lane[lane] |= unit << (k % per_word * bits);
      present_[row].lane[lane] |= unit_mask << (k % per_word * bits);
    }
  }

  std::array<Row, 2 * max_chunks> dense_;
  std::array<Row, 2 * max_chunks> present_;
};

Tile<float> load_sums(const Row* c, const Op& op) {
  return op.instruction->types[3] == Type::f16 ? load_f16_tile(c) : load_tile<float>(c, 2);
}

void store_sums(const Tile<float>& tile, Row* d, const Op& op) {
  op.instruction->type() == Type::f16 ? store_f16_tile(tile, d) : store_tile(tile, d, 2);
}

template <FloatFormat format, FloatFormat sum_format>
void multiply_floats(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  Tile<float> tile = load_sums(matrices.c, op);
  TensorProducts<format>(matrices.factors).template add_to<sum_format>(tile);
  store_sums(tile, matrices.d, op);
}

// Two of the four 8-bit floats in each word, as f16.
std::array<Row, max_chunks> unpack_fp8(const Row* rows, unsigned count, Type type, unsigned shift) {
  const auto half = [&](uint32_t bits) {
    return choose(type == Type::e4m3, narrow<f16_format>(widen<e4m3_format>(bits)), (bits & 0xff) << 8);
  };
  std::array<Row, max_chunks> halves;
  for (size_t i = 0; i < count; ++i) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      halves[i].lane[lane] = pack(half(rows[i].lane[lane] >> shift), half(rows[i].lane[lane] >> (shift + 8)));
    }
  }
  return halves;
}

// sm_90 runs these as two f16 passes that start from zero, and then adds C.
template <FloatFormat sum_format>
void multiply_fp8(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  const unsigned chunks = matrices.extent.chunks;
  Tile<float> tile{};
#pragma GCC unroll 1
  for (unsigned shift = 0; shift < 32; shift += 16) {
    const auto a = unpack_fp8(matrices.factors.a, 2 * chunks, op.instruction->types[1], shift);
    const auto b = unpack_fp8(matrices.factors.b, chunks, op.instruction->types[2], shift);
    TensorProducts<f16_format>({a.data(), b.data(), chunks}).template add_to<sum_format>(tile);
  }
  const Tile<float> c = load_sums(matrices.c, op);
  for (unsigned n = 0; n < groups; ++n) {
    for (size_t m = 0; m < c[n].size(); ++m) tile[n][m] = from_bits<float>(result_bits<0>(c[n][m] + tile[n][m]));
  }
  store_sums(tile, matrices.d, op);
}

// Calls `add(sum, a, b)` for each element of the tile and each value of its row and column, in order.
template <class T, class Sum>
void for_each_term(const Matrices& matrices, Tile<Sum>& tile, auto add) {
  const Extent extent = matrices.extent;
  for (unsigned chunk = 0; chunk < extent.chunks; ++chunk) {
    const auto columns =
        gather_columns<T>(matrices.factors.a + chunk * extent.halves * words_in<T>, extent.halves, words_in<T>);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const T b = read_lane<T>(matrices.factors.b + chunk * words_in<T>, lane);
      Column<Sum>& sums = tile[lane / lanes_per_group];
      for_each_row([&](unsigned m) { sums[m] = add(sums[m], columns[lane % lanes_per_group][m], b); });
    }
  }
}

void multiply_doubles(Registers& registers, const Op& op, LaneMask /*lanes*/) {
  const Matrices matrices(registers, op);
  const RoundingScope scope(rounding_of(op.instruction->modifiers));
  Tile<double> tile = load_tile<double>(matrices.c, matrices.extent.halves);
  for_each_term<double>(matrices, tile, [](double sum, double a, double b) { return fused(a, b, sum); });
  store_tile(tile, matrices.d, matrices.extent.halves);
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
  const bool saturates = op.instruction->has(Modifier::satfinite);
  Tile<int32_t> products{};
  for_each_term<uint32_t>(matrices, products, Product(*op.instruction));
  Tile<int32_t> tile = load_tile<int32_t>(matrices.c, matrices.extent.halves);
  for (unsigned n = 0; n < groups; ++n) {
    for (size_t m = 0; m < tile[n].size(); ++m) {
      const int64_t sum = int64_t{tile[n][m]} + products[n][m];
      tile[n][m] = static_cast<int32_t>(saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  }
  store_tile(tile, matrices.d, matrices.extent.halves);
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
        p[k] = quads.factor(matrices.factors.a, !instruction.has(Modifier::acol), row, k) *
               quads.factor(matrices.factors.b, !instruction.has(Modifier::brow), column, k);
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

// clang-format off
constexpr std::array<MatrixShape, 11> shapes{{
    {m8n8k4, 8, 4},     {m8n8k16, 8, 16},     {m8n8k32, 8, 32},   {m8n8k128, 8, 128},
    {m16n8k4, 16, 4},   {m16n8k8, 16, 8},     {m16n8k16, 16, 16}, {m16n8k32, 16, 32},
    {m16n8k64, 16, 64}, {m16n8k128, 16, 128}, {m16n8k256, 16, 256},
}};
// clang-format on

// Checks the operands against the shape, and fills in the op's Extent. False if there is no such shape for the types.
bool measure(const Instruction& instruction, Op& op) {
  const auto [d, a, b, c] = instruction.types;
  const bool sparse = instruction.has(sp);
  const auto* const shape = std::ranges::find_if(shapes, [&](const MatrixShape& s) { return instruction.has(s.name); });
  if (shape == shapes.end() || bits_of(a) != bits_of(b) || bits_of(a) == 0) return false;
  const unsigned halves = shape->m / groups;
  const unsigned b_words = shape->k * bits_of(b) / (32 * lanes_per_group);
  const unsigned a_words = halves * b_words / (sparse ? 2 : 1);

  const bool fits = d == f64 ? b_words > 0 && b_words <= 2 * max_chunks : a_words >= halves && a_words <= 2 * halves;
  if (!fits || instruction.sources.size() != (sparse ? 5 : 3) || (halves != 2 && (sparse || d == f16 || d == f32)))
    return false;
  expect_widths(instruction, {halves * bits_of(d) / 16}, {a_words, b_words, halves * bits_of(c) / 16, 1});

  Extent extent{.halves = static_cast<uint8_t>(halves), .chunks = static_cast<uint8_t>(b_words / words_of(b))};
  if (sparse) {
    const Operand& selector = instruction.sources[4];
    extent.sparse_bits = std::clamp(bits_of(a), 8U, 16U);
    const unsigned choices = extent.sparse_bits / 2 / extent.chunks;
    if (selector.kind == Operand::Kind::immediate ? selector.value >= choices : selector != Operand::zero())
      return false;
    extent.selector = selector.value;
  }
  op.detail = std::bit_cast<uint32_t>(extent);
  return true;
}

template <FloatFormat sum_format>
Handler float_handler(const Instruction& instruction, Op& op) {
  constexpr Types fp8{e4m3, e5m2};
  const auto [d, a, b, c] = instruction.types;
  if (!measure(instruction, op)) return nullptr;
  if (fp8.has(a) && fp8.has(b)) return instruction.has(sp) ? nullptr : vectorised<multiply_fp8<sum_format>>(op);
  if (a == f16 && b == f16) return vectorised<multiply_floats<f16_format, sum_format>>(op);
  if constexpr (sum_format == f32_format) {
    if (a == bf16 && b == bf16) return vectorised<multiply_floats<bf16_format, sum_format>>(op);
    if (a == tf32 && b == tf32) return vectorised<multiply_floats<tf32_format, sum_format>>(op);
  }
  return nullptr;
}

// The sum is in f32 unless both C and D are f16.
Handler select_floats(const Instruction& instruction, Op& op) {
  const auto [d, a, b, c] = instruction.types;
  if (c == f16 && d == f16) return float_handler<f16_format>(instruction, op);
  return c == f16 || c == f32 ? float_handler<f32_format>(instruction, op) : nullptr;
}

Handler select_exact(const Instruction& instruction, Op& op) {
  const auto [d, a, b, c] = instruction.types;
  if (c != d || !measure(instruction, op)) return nullptr;
  if (d == f64) return a == f64 && b == f64 ? vectorised<multiply_doubles>(op) : nullptr;
  if (!is_integer(a) || !is_integer(b) || (a == b1) != instruction.modifiers.has_any({and_, xor_})) return nullptr;
  if (a == b1) return vectorised<multiply_integers<BitProduct>>(op);
  if (bits_of(a) == 4) return vectorised<multiply_integers<WordProduct<4>>>(op);
  return bits_of(a) == 8 ? vectorised<multiply_integers<WordProduct<8>>>(op) : nullptr;
}

Handler select_quad_pairs(const Instruction& instruction, Op& /*op*/) {
  const auto [d, a, b, c] = instruction.types;
  if (a != f16 || b != f16 || (c != f16 && c != f32) || instruction.sources.size() != 3) return nullptr;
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
        define(Opcode::mma, "d <- a, b, c [metadata, selector]",
               "D = A * B + C, with the types of d, a, b and c. Each is a range of registers, laid out as in PTX. With "
               "`.sp`, A is sparse.",
               on<Pipe::tensor>,
               {{{f16, f32}, select_quad_pairs, {m8n8k4}, {arow, acol, brow, bcol}},
                {{f16, f32}, select_floats, {}, {m16n8k4, m16n8k8, m16n8k16, m16n8k32, arow, bcol, sp}},
                {{f64}, select_exact, {}, {m8n8k4, m16n8k4, m16n8k8, m16n8k16, arow, bcol, rn, rz, rm, rp}},
                {{s32},
                 select_exact,
                 {},
                 {m8n8k16, m8n8k32, m16n8k16, m16n8k32, m16n8k64, m16n8k128, arow, bcol, satfinite, sp}},
                {{s32}, select_exact, {}, {m8n8k128, m16n8k128, m16n8k256, arow, bcol, and_, xor_, popc}}}),
        define(Opcode::movmatrix, "d <- a", "Transposes an 8 by 8 matrix.", on<Pipe::lsu>,
               {{{b16}, select_transpose, {}, {trans}}}),
    }};

}  // namespace
}  // namespace warpsim::isa::ops
