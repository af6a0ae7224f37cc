// wmma, as ptxas does it: loads, stores and mma on tiles. PTX leaves the layout of its fragments open; here a
// fragment is the fragments of its mma tiles, one after another.
#include <algorithm>
#include <array>

#include "isa/passes/traits.h"
#include "isa/ptx/instructions/address.h"
#include "isa/ptx/instructions/matrices.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

enum class Matrix : uint8_t { a, b, c };

struct Shape {
  unsigned m, n, k;
  Modifier tile;

  // There is no tile of 8 by 32, so that product is worked out as its transpose, with A and B changing places.
  [[nodiscard]] bool transposed() const { return n > m; }
  [[nodiscard]] unsigned rows() const { return std::max(m, n); }
  [[nodiscard]] unsigned columns() const { return std::min(m, n); }
  [[nodiscard]] unsigned tile_rows() const { return std::min(rows(), 16U); }
};

Shape take_shape(Translator& t) {
  using enum Modifier;
  constexpr std::array<Shape, 7> shapes{{{16, 16, 16, m16n8k16},
                                         {32, 8, 16, m16n8k16},
                                         {8, 32, 16, m16n8k16},
                                         {16, 16, 8, m16n8k4},
                                         {8, 8, 4, m8n8k4},
                                         {8, 8, 32, m8n8k32},
                                         {8, 8, 128, m8n8k128}}};
  t.take("sync");
  t.take("aligned");
  const std::optional<size_t> which =
      t.take_one_of({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4", "m8n8k32", "m8n8k128"});
  if (!which) t.fail("it needs a shape");
  return shapes[*which];
}

// In each piece of a fragment, lane 4g + q holds `run` adjacent elements of line `line` + g, from `along` + q * `run`.
// The lines of A are its rows and those of B its columns.
struct Piece {
  unsigned line;
  unsigned along;
};

struct Layout {
  std::vector<Piece> pieces;
  unsigned run;
  unsigned bits;  // Of an element.
  bool lines_are_rows;

  [[nodiscard]] unsigned piece_words() const { return run * bits / 32; }
};

Layout layout_of(const Shape& shape, Matrix matrix, Type type) {
  const unsigned bits = bits_of(type);
  if (matrix == Matrix::c) {
    Layout layout{.run = 2, .bits = bits, .lines_are_rows = !shape.transposed()};
    for (unsigned along = 0; along < shape.columns(); along += 8) {
      for (unsigned line = 0; line < shape.rows(); line += 8) layout.pieces.push_back({line, along});
    }
    return layout;
  }
  Layout layout{.run = std::max(32 / bits, 1U), .bits = bits, .lines_are_rows = matrix == Matrix::a};
  const unsigned tile_lines = (matrix == Matrix::a) != shape.transposed() ? shape.tile_rows() : 8;
  for (unsigned tile = 0; tile < (matrix == Matrix::a ? shape.m : shape.n); tile += tile_lines) {
    for (unsigned along = 0; along < shape.k; along += 4 * layout.run) {
      for (unsigned line = 0; line < tile_lines; line += 8) layout.pieces.push_back({tile + line, along});
    }
  }
  return layout;
}

// Moves one fragment between memory and registers.
class Mover {
 public:
  Mover(Translator& t, Matrix matrix, size_t address_operand) : t_(t) {
    t.expect_operands(2, 3);
    const Shape shape = take_shape(t);
    const std::optional<size_t> order = t.take_one_of({"row", "col"});
    if (!order) t.fail("it needs .row or .col");
    layout_ = layout_of(shape, matrix, t.type());
    contiguous_ = layout_.lines_are_rows == (*order == 0);
    if (layout_.piece_words() == 0 || (!contiguous_ && layout_.bits < 8)) t.fail("there is no such fragment");
    address_ = read_address(t, address_operand, take_space(t));
    const unsigned row_length = matrix == Matrix::a ? shape.k : shape.n;
    const unsigned column_length = matrix == Matrix::b ? shape.k : shape.m;
    const Arg stride =
        t.operand_count() == 3 ? t.read(2, Type::u32) : t.number(*order == 0 ? row_length : column_length);
    pitch_ = layout_.bits >= 8 ? times(stride, layout_.bits / 8) : t.shift_right(stride, layout_.bits == 4 ? 1 : 3);
    lane_ = t.special(Special::laneid);
  }

  std::vector<Value> load(bool is_factor) {
    std::vector<Value> words;
    const auto append = [&](const Arg& arg) { words.insert(words.end(), arg.words().begin(), arg.words().end()); };
    const bool by_matrix = is_factor && layout_.bits == 16 && address_.space.has(Modifier::shared);
    for (size_t index = 0; index < layout_.pieces.size(); index += by_matrix ? 4 : 1) {
      append(by_matrix ? load_matrices(std::span(layout_.pieces).subspan(index)) : load_piece(layout_.pieces[index]));
    }
    return words;
  }

  void store(std::span<const Value> words) {
    if (words.size() != layout_.pieces.size() * layout_.piece_words()) t_.fail("it has the wrong number of registers");
    for (const Piece& piece : layout_.pieces) {
      const Arg value(words.first(layout_.piece_words()));
      words = words.subspan(value.width);
      if (contiguous_ || layout_.bits == 16) {
        put(run_address(piece), contiguous_ ? value : transposed(value));
        continue;
      }
      const unsigned width = layout_.bits / 32;
      for (unsigned index = 0; index < layout_.run; ++index) {
        put(element_address(piece, index), Arg(value.words().subspan(size_t{index} * width, width)));
      }
    }
  }

 private:
  Arg times(const Arg& a, unsigned factor) { return t_.compute(Opcode::mul, Type::s32, {a, t_.number(factor)}); }

  // The lane's own part of the address comes first, so that every piece shares it.
  std::vector<Arg> address_of(const Arg& lane_row, const Arg& lane_bytes, unsigned row, unsigned elements) {
    const auto advance = [&](const Arg& base, const Arg& bytes) {
      return t_.add(base, t_.extend(bytes, 32, false, base.width));
    };
    Address address = address_;
    address.base = advance(advance(address.base, t_.mad(lane_row, pitch_, lane_bytes)), times(pitch_, row));
    address.base = advance(address.base, t_.number(elements * layout_.bits / 8));
    return address.followed_by();
  }

  // Where the piece's runs are, or else those of its transpose.
  std::vector<Arg> run_address(const Piece& piece) {
    return address_of(t_.shift_right(lane_, 2), times(t_.mask(lane_, 3), 4 * layout_.piece_words()),
                      contiguous_ ? piece.line : piece.along, contiguous_ ? piece.along : piece.line);
  }

  std::vector<Arg> element_address(const Piece& piece, unsigned index) {
    return address_of(times(t_.mask(lane_, 3), layout_.run), times(t_.shift_right(lane_, 2), layout_.bits / 8),
                      piece.along + index, piece.line);
  }

  Arg transposed(const Arg& halves) { return t_.compute(Opcode::movmatrix, Type::b16, {halves}, {Modifier::trans}); }

  Arg get(std::vector<Arg> address, unsigned bits) {
    return t_.compute(Opcode::ld, bits == 8 ? Type::u8 : passes::bit_type_of(bits), std::move(address), address_.space);
  }

  void put(std::vector<Arg> address, const Arg& value) {
    address.push_back(value);
    t_.emit({Opcode::st, address_.space, {passes::bit_type_of(32 * size_t{value.width})}, {}, std::move(address)});
  }

  Arg load_piece(const Piece& piece) {
    if (contiguous_) return get(run_address(piece), 32 * layout_.piece_words());
    if (layout_.bits == 16) return transposed(get(run_address(piece), 32));
    std::vector<Value> words;
    for (unsigned index = 0; index < layout_.run; ++index) {
      const Arg element = get(element_address(piece, index), layout_.bits);
      if (layout_.bits == 8 && index > 0) {
        words[0] = t_.add(words[0], t_.shift_left(element, 8 * index))[0];
      } else {
        words.insert(words.end(), element.words().begin(), element.words().end());
      }
    }
    return Arg(words);
  }

  // Up to four pieces at once. Lanes 8i to 8i + 7 give the rows of the ith.
  Arg load_matrices(std::span<const Piece> pieces) {
    const auto row_of = [&](const Piece& piece) { return contiguous_ ? piece.line : piece.along; };
    const auto column_of = [&](const Piece& piece) { return contiguous_ ? piece.along : piece.line; };
    const unsigned count = pieces.size() >= 4 ? 4 : 2;
    Arg row = t_.mask(lane_, 7);
    Arg bytes = zero;
    for (unsigned step = 1; step < count; step *= 2) {
      const Arg bit = t_.mask(t_.shift_right(lane_, 2 + step), 1);
      row = t_.mad(bit, t_.number(row_of(pieces[step]) - row_of(pieces[0])), row);
      bytes = t_.mad(bit, t_.number(uint64_t{2} * (column_of(pieces[step]) - column_of(pieces[0]))), bytes);
    }
    Modifiers modifiers{Modifier::shared, count == 4 ? Modifier::x4 : Modifier::x2};
    if (!contiguous_) modifiers.add(Modifier::trans);
    const Arg result = t_.function().fresh_words(count);
    t_.emit({Opcode::ldmatrix,
             modifiers,
             {Type::b16},
             {result},
             address_of(row, bytes, row_of(pieces[0]), column_of(pieces[0]))});
    return result;
  }

  Translator& t_;
  Layout layout_;
  bool contiguous_ = false;  // The elements of a line are adjacent in memory.
  Address address_;
  Arg pitch_;  // In bytes.
  Arg lane_;
};

template <Matrix matrix>
void load(Translator& t) {
  std::vector<Value> words = Mover(t, matrix, 1).load(matrix != Matrix::c);
  // A factor of f16 always has eight registers. The spare ones repeat the rest.
  if (matrix != Matrix::c && t.type() == Type::f16) {
    for (size_t index = 0; words.size() < 8; ++index) words.push_back(words[index]);
  }
  write_fragment(t, 0, words, t.type());
}

void store(Translator& t) { Mover(t, Matrix::c, 0).store(read_fragment(t, 1, t.type())); }

Arg convert(Translator& t, Type to, Type from, std::vector<Arg> sources) {
  const Arg result = t.fresh(to);
  t.emit(
      {Opcode::cvt, to == Type::f32 ? Modifiers{} : Modifiers{Modifier::rn}, {to, from}, {result}, std::move(sources)});
  return result;
}

std::vector<Value> widened(Translator& t, const std::vector<Value>& pairs) {
  std::vector<Value> singles;
  for (const Value pair : pairs) {
    for (const unsigned shift : {0, 16})
      singles.push_back(convert(t, Type::f32, Type::f16, {t.shift_right(pair, shift)})[0]);
  }
  return singles;
}

std::vector<Value> narrowed(Translator& t, const std::vector<Value>& singles) {
  std::vector<Value> pairs;
  for (size_t index = 1; index < singles.size(); index += 2) {
    pairs.push_back(convert(t, Type::f16x2, Type::f32, {singles[index], singles[index - 1]})[0]);
  }
  return pairs;
}

void multiply(Translator& t) {
  t.expect_operands(4);
  const Shape shape = take_shape(t);
  while (t.take_one_of({"row", "col"})) {
  }
  const bool of_halves = t.types()[2] == Type::none;
  std::array<Type, 4> types = of_halves ? std::array{t.type(0), Type::f16, Type::f16, t.type(1)} : t.types();
  const Modifiers modifiers = t.take_modifiers() | Modifiers{shape.tile};
  if (shape.transposed()) std::swap(types[1], types[2]);
  const std::vector<Value> left = read_fragment(t, shape.transposed() ? 2 : 1, types[1]);
  const std::vector<Value> right = read_fragment(t, shape.transposed() ? 1 : 2, types[2]);
  std::vector<Value> addend = read_fragment(t, 3, types[3]);
  if (types[0] != types[3]) {  // Then the sum is in f32.
    if (types[3] == Type::f16) addend = widened(t, addend);
    types[0] = types[3] = Type::f32;
  }

  // The `index`th tile of a fragment whose tiles have this many elements.
  const auto tile = [&](std::span<const Value> words, size_t index, unsigned elements, Type type) {
    const size_t width = elements * bits_of(type) / (32 * 32);
    if (width == 0 || width > Arg::max_width || (index + 1) * width > words.size())
      t.fail("a fragment does not fit its shape");
    return Arg(words.subspan(index * width, width));
  };
  std::vector<Value> result;
  const unsigned tile_rows = shape.tile_rows();
  for (unsigned index = 0; index < shape.rows() / tile_rows * shape.columns() / 8; ++index) {
    const bool down = shape.rows() > tile_rows;
    const Arg sum = tile(addend, index, tile_rows * 8, types[3]);
    const Arg product = t.function().fresh_words(std::min(tile_rows * bits_of(types[0]) / 128, Arg::max_width));
    const Arg a = tile(left, down ? index : 0, tile_rows * shape.k, types[1]);
    const Arg b = tile(right, down ? 0 : index, 8 * shape.k, types[2]);
    if (shape.tile == Modifier::m16n8k4) {
      emit_in_halves(t, {Opcode::mma, modifiers, types, {product}}, a.words(), b.words(), sum);
    } else {
      t.emit({Opcode::mma, modifiers, types, {product}, {a, b, sum}});
    }
    result.insert(result.end(), product.words().begin(), product.words().end());
  }
  write_fragment(t, 0, types[0] != t.type() ? narrowed(t, result) : result, t.type());
}

const Rules rules("Matrices", {
                                  {"wmma.load.a", load<Matrix::a>},
                                  {"wmma.load.b", load<Matrix::b>},
                                  {"wmma.load.c", load<Matrix::c>},
                                  {"wmma.store.d", store},
                                  {"wmma.mma", multiply},
                              });

}  // namespace
}  // namespace warpsim::isa::ptx
