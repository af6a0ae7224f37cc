// Making composites and taking them apart, and the products of vectors and matrices.
#include <algorithm>

#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

void undefined(Translator& t) {
  Scalars zeros;
  Layout{&t.result_type()}.each_scalar(
      [&](const DataType& part, uint64_t) { zeros.push_back(Scalar::from_bits(t, 0, part.scalar)); });
  t.define(std::move(zeros));
}

void construct(Translator& t) {
  Scalars all;
  for (size_t index = 0; index < t.operand_count(); ++index)
    std::ranges::copy(t.scalars(index), std::back_inserter(all));
  t.define(std::move(all));
}

void extract(Translator& t) {
  const Part part = part_of(*t.datum(0).type, t.statement().from(1));
  const auto scalars = std::span(t.scalars(0)).subspan(part.first_scalar, part.type->scalars);
  t.define(Scalars(scalars.begin(), scalars.end()));
}

void insert(Translator& t) {
  const Part part = part_of(*t.datum(1).type, t.statement().from(2));
  require(part.type->scalars == t.scalars(0).size(), "a part does not fit its place");
  Scalars all = t.scalars(1);
  std::ranges::copy(t.scalars(0), std::span(all).subspan(part.first_scalar).begin());
  t.define(std::move(all));
}

// A component that is left undefined is the first.
void shuffle(Translator& t) {
  Scalars both = t.scalars(0);
  std::ranges::copy(t.scalars(1), std::back_inserter(both));
  Scalars chosen;
  for (const uint32_t given : t.statement().from(2)) {
    const uint32_t index = given == UINT32_MAX ? 0 : given;
    require(index < both.size(), "an index is outside its composite");
    chosen.push_back(both[index]);
  }
  t.define(std::move(chosen));
}

void extract_by_index(Translator& t) {
  Scalar chosen = Scalar::from_bits(t, 0, t.result_type().scalar);
  for (int index = 0; In each : t.scalars(0)) {
    chosen = index == 0 ? each : select(equal(t.scalar(1), index), each, chosen);
    ++index;
  }
  t.define({chosen});
}

void insert_by_index(Translator& t) {
  int index = 0;
  t.define_each(0, [&](In each) { return select(equal(t.scalar(2), index++), t.scalar(1), each); });
}

// Scalars in columns, one after another. A vector is one column.
struct Matrix {
  explicit Matrix(const Datum& datum)
      : scalars(datum.scalars),
        rows(datum.type->kind == DataType::Kind::matrix ? datum.type->element->count : scalars.size()) {
    require(rows != 0 && scalars.size() <= 16, "an operand should be a vector or a matrix");
  }

  [[nodiscard]] size_t columns() const { return scalars.size() / rows; }
  [[nodiscard]] std::span<const Scalar> column(size_t index) const {
    return std::span(scalars).subspan(index * rows, rows);
  }
  [[nodiscard]] Matrix transposed() const {
    Matrix result = *this;
    result.rows = columns();
    for (size_t at = 0; at < scalars.size(); ++at) result.scalars[at % rows * result.rows + at / rows] = scalars[at];
    return result;
  }

  Scalars scalars;
  size_t rows;
};

// A vector that is to be a row is transposed.
template <bool first_is_row, bool second_is_row = false>
void multiply(Translator& t) {
  const Matrix rows = first_is_row ? Matrix(t.datum(0)) : Matrix(t.datum(0)).transposed();
  const Matrix columns = second_is_row ? Matrix(t.datum(1)).transposed() : Matrix(t.datum(1));
  Scalars product;
  for (size_t column = 0; column < columns.columns(); ++column) {
    for (size_t row = 0; row < rows.columns(); ++row) product.push_back(dot(rows.column(row), columns.column(column)));
  }
  t.define(std::move(product));
}

using enum Op;

constexpr Rule<Op> rules[] = {
    {OpUndef, undefined},
    {OpCompositeConstruct, construct},
    {OpCopyLogical, construct},
    {OpCompositeExtract, extract},
    {OpCompositeInsert, insert},
    {OpVectorShuffle, shuffle},
    {OpVectorExtractDynamic, extract_by_index},
    {OpVectorInsertDynamic, insert_by_index},
    {OpTranspose, [](Translator& t) { t.define(Matrix(t.datum(0)).transposed().scalars); }},
    {OpDot, multiply<true>},
    {OpVectorTimesMatrix, multiply<true>},
    {OpMatrixTimesVector, multiply<false>},
    {OpMatrixTimesMatrix, multiply<false>},
    {OpOuterProduct, multiply<false, true>},
};

}  // namespace

Rules composite_rules() { return rules; }

}  // namespace warpsim::isa::spirv
