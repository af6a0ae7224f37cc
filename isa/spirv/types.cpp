// Declaring types. What has no explicit layout is packed, with vectors of two and four aligned to their size.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/passes/ir.h"
#include "isa/spirv/module.h"
#include "isa/types.h"

namespace warpsim::isa::spirv {
namespace {

using Kind = DataType::Kind;
using passes::align_up;

constexpr uint32_t deepest_type = 64;
constexpr uint64_t largest_type = 1ULL << 40U;

DataType scalar_type(Type scalar, Kind kind = Kind::scalar) {
  return {.kind = kind, .scalar = scalar, .scalars = 1, .alignment = stored_bytes(scalar)};
}

DataType numeric_type(const Statement& statement) {
  using enum Type;
  const bool is_real = statement.op == Op::OpTypeFloat;
  const bool is_second_kind = is_real ? statement.operands.size() > 1 : statement[1] != 0;
  if (is_real && is_second_kind) fail("floating-point formats other than IEEE's are not supported");
  const std::array choices = is_real          ? std::array{f16, f32, f64, f64}
                             : is_second_kind ? std::array{s8, s16, s32, s64}
                                              : std::array{u8, u16, u32, u64};
  const auto* const found = std::ranges::find(choices, statement[0], bits_of);
  if (found == choices.end()) fail(fmt::format("numbers of {} bits are not supported", statement[0]));
  return scalar_type(*found);
}

DataType pointer_type(uint32_t storage, Id pointee) {
  const auto where = static_cast<spv::StorageClass>(storage);
  const bool is_global = where == spv::StorageClass::StorageBuffer || where == spv::StorageClass::PhysicalStorageBuffer;
  DataType type = scalar_type(is_global ? Type::u64 : Type::u32, Kind::pointer);
  type.storage = where;
  type.pointee = pointee;
  return type;
}

// SPIR-V spells a format as its channels, their bits and their kind, as in Rgba16f or Rg8Snorm.
TexelFormat texel_format(uint32_t number) {
  if (static_cast<spv::ImageFormat>(number) == spv::ImageFormat::Unknown) return {};
  const std::string name = name_in("ImageFormat", number);
  const size_t channels = std::min(name.find_first_of("0123456789"), name.size());
  using enum Type;
  constexpr std::array<std::tuple<std::string_view, Type, bool>, 12> endings{{{"8", u8, true},
                                                                              {"16", u16, true},
                                                                              {"8Snorm", s8, true},
                                                                              {"16Snorm", s16, true},
                                                                              {"16f", f16, false},
                                                                              {"32f", f32, false},
                                                                              {"8ui", u8, false},
                                                                              {"16ui", u16, false},
                                                                              {"32ui", u32, false},
                                                                              {"8i", s8, false},
                                                                              {"16i", s16, false},
                                                                              {"32i", s32, false}}};
  for (const auto& [ending, channel, normalised] : endings) {
    if (name.starts_with('R') && name.substr(channels) == ending)
      return {channel, static_cast<uint8_t>(channels), normalised};
  }
  fail(fmt::format("the image format {} is not supported", name));
}

ImageShape image_shape(const Statement& statement, Type value) {
  const auto dimensions = static_cast<spv::Dim>(statement[1]);
  if (dimensions > spv::Dim::Buffer || dimensions == spv::Dim::Rect) {
    fail(fmt::format("{} images are not supported", name_in("Dim", statement[1])));
  }
  if (statement[4] != 0) fail("multisampled images are not supported");
  if (bits_of(value) != 32) fail(fmt::format("images of {}-bit values are not supported", bits_of(value)));
  ImageShape shape{.layered = statement[3] != 0,
                   .cube = dimensions == spv::Dim::Cube,
                   .buffer = dimensions == spv::Dim::Buffer,
                   .storage = statement[5] == 2,
                   .value = value,
                   .format = texel_format(statement[6])};
  shape.axes = shape.cube ? 2 : shape.buffer ? 1 : static_cast<uint8_t>(statement[1] + 1);
  require(!shape.layered || shape.axes < 3, "a 3D image has no layers");
  if (shape.storage && shape.format.channel == Type::none) shape.format = {value, 4};
  const bool holds_floats = shape.format.normalised || is_float(shape.format.channel);
  require(!shape.storage || holds_floats == is_float(value), "an image's format does not fit its type");
  return shape;
}

}  // namespace

const DataType& Module::type(Id id) const {
  const auto found = types_.find(id);
  require(found != types_.end(), "a type is not declared");
  return found->second;
}

bool Module::declare_type(const Statement& statement) {
  DataType declared;
  Id id = statement.result;
  switch (statement.op) {
    case Op::OpTypeVoid:
    case Op::OpTypeFunction:
    case Op::OpTypeSampler:
      break;
    case Op::OpTypeBool:
      declared = scalar_type(Type::pred);
      break;
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      declared = numeric_type(statement);
      break;
    case Op::OpTypeForwardPointer: {
      const Statement& pointer = definition(id = statement[0], Op::OpTypePointer);
      declared = pointer_type(pointer[0], pointer[1]);
      break;
    }
    case Op::OpTypePointer:
      declared = pointer_type(statement[0], statement[1]);
      break;
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray:
      declared = sequence_type(statement);
      break;
    case Op::OpTypeStruct:
      declared = structure_type(statement);
      break;
    case Op::OpTypeImage:
      declared = image_type(statement);
      break;
    case Op::OpTypeSampledImage:
      declared = type(statement[0]);
      break;
    default:
      return false;
  }
  if (declared.depth > deepest_type) fail(fmt::format("types may be nested at most {} deep", deepest_type));
  declared.scalars = std::min(declared.scalars, most_scalars + 1);
  if (declared.kind == Kind::pointer) declared.stride = decoration(id, spv::Decoration::ArrayStride).value_or(0);
  types_.emplace(id, std::move(declared));
  return true;
}

DataType Module::sequence_type(const Statement& statement) const {
  const DataType& element = type(statement[0]);
  DataType result{.kind = Kind::array, .scalar = element.scalar, .alignment = element.alignment};
  result.depth = element.depth + 1;
  result.element = &element;
  if (statement.op == Op::OpTypeVector || statement.op == Op::OpTypeMatrix) {
    result.kind = statement.op == Op::OpTypeVector ? Kind::vector : Kind::matrix;
    result.count = statement[1];  // glslang makes HLSL's float1 a vector.
    require(element.kind == (result.kind == Kind::vector ? Kind::scalar : Kind::vector) && result.count >= 1 &&
                result.count <= 4,
            "a vector has up to four scalars, and a matrix as many vectors");
    if (result.kind == Kind::vector && result.count != 3)
      result.alignment = std::min(element.alignment * result.count, 16U);
  } else {
    const uint64_t count = statement.op == Op::OpTypeArray ? number(statement[1]) : 0;
    if (statement.op == Op::OpTypeArray && (count == 0 || count > INT32_MAX)) {
      fail(fmt::format("an array cannot have {} elements", static_cast<int32_t>(count)));
    }
    result.count = static_cast<uint32_t>(count);
    result.stride = align_up(Layout{&element}.extent(), element.alignment);
    if (const auto stride = decoration(statement.result, spv::Decoration::ArrayStride)) result.stride = *stride;
    if (result.stride > INT32_MAX || result.stride * count > largest_type) {
      fail("an array may take at most 1 TiB, and each of its elements less than 2 GiB");
    }
  }
  result.scalars = element.scalars * result.count;
  return result;
}

DataType Module::structure_type(const Statement& statement) const {
  using spv::Decoration;
  const Id id = statement.result;
  DataType result{.kind = Kind::structure, .name = name(id)};
  result.block = decoration(id, Decoration::Block).has_value();
  result.buffer_block = decoration(id, Decoration::BufferBlock).has_value();
  for (uint32_t index = 0; index < statement.operands.size(); ++index) {
    const DataType& part = type(statement[index]);
    Member member{.layout = {&part}, .offset = align_up(result.bytes, part.alignment), .first_scalar = result.scalars};
    if (const auto known = names_.find({id, index}); known != names_.end()) member.name = known->second;
    if (const auto offset = decoration(id, Decoration::Offset, index)) member.offset = *offset;
    const DataType* innermost = &part;
    while (innermost->kind == Kind::array) innermost = innermost->element;
    if (innermost->kind == Kind::matrix) {
      member.layout.matrix_stride = decoration(id, Decoration::MatrixStride, index).value_or(0);
      member.layout.row_major = member.layout.matrix_stride != 0 && decoration(id, Decoration::RowMajor, index);
    }
    member.ordering = ordering(id, index);
    member.read_only = decoration(id, Decoration::NonWritable, index).has_value();

    result.bytes = std::max(result.bytes, member.offset + member.layout.extent());
    if (result.bytes > largest_type) fail("a struct may take at most 1 TiB");
    result.scalar = index == 0 || result.scalar == part.scalar ? part.scalar : Type::none;
    result.scalars += part.scalars;
    result.alignment = std::max(result.alignment, part.alignment);
    result.depth = std::max(result.depth, part.depth + 1);
    result.members.push_back(std::move(member));
  }
  return result;
}

DataType Module::image_type(const Statement& statement) const {
  static const DataType word = scalar_type(Type::u32);
  constexpr uint32_t words = sizeof(ImageDescriptor) / sizeof(uint32_t);
  DataType result{.kind = Kind::image, .scalar = word.scalar, .scalars = words, .alignment = word.alignment};
  result.element = &word;
  result.count = words;
  result.image = image_shape(statement, type(statement[0]).scalar);
  return result;
}

}  // namespace warpsim::isa::spirv
