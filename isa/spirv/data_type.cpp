// Finding the parts of a type.
#include "isa/spirv/data_type.h"

#include "isa/types.h"

namespace warpsim::isa::spirv {

using Kind = DataType::Kind;

uint32_t stored_bytes(Type scalar) { return scalar == Type::pred ? sizeof(uint32_t) : bytes_of(scalar); }

Layout Layout::element() const { return {type->element, matrix_stride, row_major}; }

uint64_t Layout::step() const {
  if (type->kind == Kind::array) return type->stride;
  const uint64_t scalar = stored_bytes(type->scalar);
  if (type->kind != Kind::matrix) return row_major ? matrix_stride : scalar;
  if (matrix_stride == 0) return scalar * type->element->count;
  return row_major ? scalar : matrix_stride;
}

uint64_t Layout::extent() const {
  if (!type->has_elements()) return type->kind == Kind::structure ? type->bytes : stored_bytes(type->scalar);
  return type->count == 0 ? 0 : (type->count - 1) * step() + element().extent();
}

void Layout::each_scalar(const std::function<void(const DataType&, uint64_t)>& visit, uint64_t offset) const {
  if (type->scalars > most_scalars) fail("a value may have at most " + std::to_string(most_scalars) + " scalars");
  if (type->scalars == 0) return;
  if (type->kind == Kind::scalar || type->kind == Kind::pointer) return visit(*type, offset);
  for (const Member& member : type->members) member.layout.each_scalar(visit, offset + member.offset);
  for (uint32_t index = 0; index < type->count; ++index) element().each_scalar(visit, offset + index * step());
}

Part part_of(const DataType& whole, std::span<const uint32_t> indices) {
  Part part{&whole, 0};
  for (const uint32_t index : indices) {
    const DataType& type = *part.type;
    require(index < type.count + type.members.size(), "an index is outside its composite");
    part.type = type.has_elements() ? type.element : type.members[index].layout.type;
    part.first_scalar += type.has_elements() ? index * type.element->scalars : type.members[index].first_scalar;
  }
  return part;
}

}  // namespace warpsim::isa::spirv
