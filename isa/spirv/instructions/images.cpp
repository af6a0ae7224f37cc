// Sampled textures and storage images. The machine's surfaces hold bytes, so formats are converted here.
#include <algorithm>

#include "isa/machine.h"
#include "isa/passes/traits.h"
#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

using passes::Value;

constexpr size_t channel_count = 4;

const ImageShape& shape_of(const Datum& image) {
  require(image.type->kind == DataType::Kind::image, "an operand should be an image");
  return image.type->image;
}

Scalar descriptor_word(const Datum& image, size_t offset) {
  require(image.type->kind == DataType::Kind::image, "an operand should be an image");
  return image.scalars[offset / sizeof(uint32_t)];
}

Arg handle_of(const Datum& image) { return descriptor_word(image, offsetof(ImageDescriptor, handle)).arg(); }

Modifier plain_geometry(unsigned axes, bool layered) {
  if (layered) return axes == 1 ? Modifier::a1d : Modifier::a2d;
  return axes == 1 ? Modifier::d1 : axes == 2 ? Modifier::d2 : Modifier::d3;
}

std::vector<Value> leading_words(const Scalars& scalars, size_t count, Type type) {
  require(count <= scalars.size(), "an image's coordinates have too few components");
  std::vector<Value> words;
  for (In each : std::span(scalars).first(count)) words.push_back(each.to(type).arg()[0]);
  return words;
}

// SPIR-V has the layer last, and in the type of the rest. The machine has it first, as an integer.
std::vector<Value> machine_coordinates(const Scalars& given, unsigned axes, bool layered, Type type) {
  std::vector<Value> words = leading_words(given, axes + (layered ? 1 : 0), type);
  if (!layered) return words;
  words.pop_back();
  words.insert(words.begin(), (is_float(type) ? whole(given[axes], Modifier::rni) : given[axes]).word()[0]);
  return words;
}

// The optional operands that follow a mask. Each is the position of its operand, or zero.
struct ImageOperands {
  ImageOperands(const Translator& t, size_t mask_operand) {
    using enum spv::ImageOperandsMask;
    const uint32_t mask = mask_operand < t.operand_count() ? t.statement()[mask_operand] : 0;
    if ((mask & mask_of(Bias, Sample, MinLod, Offsets)) != 0)
      fail("a bias, sample, least level or list of varying offsets is not supported");
    size_t next = mask_operand + 1;
    const auto take = [&](uint32_t bits, size_t count) {
      return (mask & bits) != 0 ? std::exchange(next, next + count) : 0;
    };
    level = take(mask_of(Lod), 1);
    gradients = take(mask_of(Grad), 2);
    offset = take(mask_of(ConstOffset, Offset), 1);
    four_offsets = take(mask_of(ConstOffsets), 1);
  }

  size_t level;
  size_t gradients;
  size_t offset;
  size_t four_offsets;
};

// The first two operands are the image and the coordinates. An alpha that the image lacks is one.
Scalars fetch(Translator& t, passes::Node node, const Scalars& coordinates, const ImageOperands& operands,
              const Scalars& offset) {
  const Datum& image = t.datum(0);
  const ImageShape& shape = shape_of(image);
  const Type type = node.types[1];
  const unsigned axes = shape.cube ? 3 : shape.axes;
  node.modifiers.add(!shape.cube     ? plain_geometry(axes, shape.layered)
                     : shape.layered ? Modifier::acube
                                     : Modifier::cube);
  node.types[0] = shape.value;
  node.sources = {
      is_float(type) ? handle_of(image) : descriptor_word(image, offsetof(ImageDescriptor, fetch_handle)).arg(),
      Arg(machine_coordinates(coordinates, axes, shape.layered, type)), passes::zero};
  if (operands.gradients != 0) {
    std::vector<Value> words = leading_words(t.scalars(operands.gradients), axes, Type::f32);
    std::ranges::copy(leading_words(t.scalars(operands.gradients + 1), axes, Type::f32), std::back_inserter(words));
    node.modifiers.add(Modifier::grad);
    node.sources[2] = Arg(words);
  } else if (operands.level != 0) {
    node.modifiers.add(Modifier::level);
    node.sources[2] = t.scalar(operands.level).to(type).arg();
  }
  if (!offset.empty()) node.sources.push_back(t.texel_offsets(leading_words(offset, axes, Type::s32)));

  Scalars channels;
  while (channels.size() < channel_count)
    node.destinations.push_back(channels.emplace_back(Scalar::fresh(t, shape.value)).arg());
  const Scalar has_alpha = equal(descriptor_word(image, offsetof(ImageDescriptor, channels)), channel_count);
  const size_t first_alpha = node.opcode == Opcode::tex  ? channel_count - 1
                             : node.has(Modifier::alpha) ? 0
                                                         : channel_count;
  t.emit(std::move(node));
  for (Scalar& alpha : std::span(channels).subspan(first_alpha)) alpha = select(has_alpha, alpha, 1);
  return channels;
}

void define_channels(Translator& t, Scalars channels) {
  channels.resize(std::min<size_t>(channels.size(), t.result_type().scalars), channels[0]);
  t.define(std::move(channels));
}

template <Type coordinate_type, bool projects = false>
void sample(Translator& t) {
  Scalars coordinates = t.scalars(1);
  if (projects) {
    const size_t axes = shape_of(t.datum(0)).axes;
    require(axes < coordinates.size(), "an image's coordinates have too few components");
    for (Scalar& each : std::span(coordinates).first(axes)) each = each / coordinates[axes];
  }
  const ImageOperands operands(t, 2);
  const Scalars offset = operands.offset != 0 ? t.scalars(operands.offset) : Scalars{};
  define_channels(t, fetch(t, {Opcode::tex, {}, {Type::none, coordinate_type}}, coordinates, operands, offset));
}

Scalar query(Translator& t, TextureQuery what) {
  return t.word(t.compute(Opcode::txq, Type::b32, {handle_of(t.datum(0)), t.number(static_cast<uint32_t>(what))}));
}

// The machine's offsets reach only from -8 to 7, and a gather's may be larger, so they move the coordinates instead.
Scalars gather_at(Translator& t, std::span<const Scalar> offset) {
  constexpr std::array channels{Modifier::red, Modifier::green, Modifier::blue, Modifier::alpha};
  require(shape_of(t.datum(0)).axes == 2 && offset.size() <= std::min<size_t>(t.scalars(1).size(), 2),
          "a gather is from a 2D image");
  Scalars coordinates = t.scalars(1);
  for (size_t axis = 0; axis < offset.size(); ++axis) {
    const Scalar side = query(t, static_cast<TextureQuery>(axis));
    coordinates[axis] = coordinates[axis] + offset[axis].as_signed().to(Type::f32) / side.to(Type::f32);
  }
  return fetch(t, {Opcode::tld4, {channels[t.known(2) % channel_count]}, {Type::none, Type::f32}}, coordinates,
               ImageOperands(t, 3), {});
}

void gather(Translator& t) {
  const ImageOperands operands(t, 3);
  if (operands.four_offsets == 0)
    return t.define(gather_at(t, operands.offset != 0 ? t.scalars(operands.offset) : Scalars{}));
  const Scalars& offsets = t.scalars(operands.four_offsets);
  require(offsets.size() == 2 * channel_count, "a gather has four offsets");
  Scalars texels;
  for (size_t at = 0; at < offsets.size(); at += 2)
    texels.push_back(gather_at(t, std::span(offsets).subspan(at, 2)).back());
  t.define(std::move(texels));
}

void query_size(Translator& t) {
  const ImageShape& shape = shape_of(t.datum(0));
  Scalars sides;
  for (unsigned axis = 0; axis < shape.axes; ++axis) {
    const Scalar side = query(t, static_cast<TextureQuery>(axis));
    sides.push_back(t.operand_count() > 1 ? max(side >> t.scalar(1), 1) : side);
  }
  if (shape.layered) sides.push_back(query(t, TextureQuery::layers));
  t.define(std::move(sides));
}

passes::Node surface_access(Translator& t, Opcode opcode) {
  const Texel texel = texel_at(t, t.datum(0), t.scalars(1));
  const TexelFormat format = shape_of(t.datum(0)).format;
  return {opcode,
          {texel.geometry, Modifier::zero},
          {passes::bit_type_of(size_t{bits_of(format.channel)} * format.channels)},
          {},
          {texel.handle, texel.coordinates}};
}

void read(Translator& t) {
  passes::Node node = surface_access(t, Opcode::suld);
  node.destinations = {t.function().fresh_words(words_of(node.type()))};
  const ImageShape& shape = shape_of(t.datum(0));
  Scalars channels = unpack(t, t.emit(std::move(node)).result(), shape.format.channel, shape.format.channels);
  for (Scalar& each : channels) each = shape.format.normalised ? from_normalised(each) : each.to(shape.value);
  while (channels.size() < channel_count)
    channels.push_back(channels[0].like(channels.size() + 1 == channel_count ? 1 : 0));
  define_channels(t, std::move(channels));
}

// An integer that does not fit its channel is clamped.
Scalar to_channel(In value, const TexelFormat& format) {
  if (format.normalised) return to_normalised(value, format.channel);
  if (is_float(format.channel) || bits_of(format.channel) == 32) return value.to(format.channel);
  const Scalar word = value.as_integer(is_signed(format.channel));
  const double span = 1U << (bits_of(format.channel) - (is_signed(format.channel) ? 1 : 0));
  return clamp(word, is_signed(format.channel) ? -span : 0, span - 1).to(format.channel);
}

void write(Translator& t) {
  passes::Node node = surface_access(t, Opcode::sust);
  const ImageShape& shape = shape_of(t.datum(0));
  Scalars channels = t.scalars(2);
  channels.resize(shape.format.channels, Scalar::from_bits(t, 0, shape.value));
  for (Scalar& each : channels) each = to_channel(each, shape.format);
  node.sources.push_back(pack(channels));
  t.emit(std::move(node));
}

void point_to_texel(Translator& t) {
  const Pointer image = t.pointer(0);
  t.define(Pointer{.layout = {&t.module().pointee(t.statement().type)},
                   .texel = texel_at(t, {image.layout.type, image.load(t)}, t.scalars(1))});
}

void same_image(Translator& t) { t.define(t.scalars(0)); }

void compare_depth(Translator& /*t*/) { fail("shadow samplers, which compare depths, are not supported"); }

using enum Op;

constexpr Rule<Op> rules[] = {
    {OpSampledImage, same_image},
    {OpImage, same_image},
    // glslang asks for an implicit level where HLSL does. A compute shader has no derivatives, so it is the first.
    {OpImageSampleImplicitLod, sample<Type::f32>},
    {OpImageSampleExplicitLod, sample<Type::f32>},
    {OpImageSampleProjExplicitLod, sample<Type::f32, true>},
    {OpImageFetch, sample<Type::s32>},
    {OpImageGather, gather},
    {OpImageSampleDrefExplicitLod, compare_depth},
    {OpImageSampleProjDrefExplicitLod, compare_depth},
    {OpImageDrefGather, compare_depth},
    {OpImageQuerySize, query_size},
    {OpImageQuerySizeLod, query_size},
    {OpImageQueryLevels, [](Translator& t) { t.define({query(t, TextureQuery::levels)}); }},
    {OpImageRead, read},
    {OpImageWrite, write},
    {OpImageTexelPointer, point_to_texel},
};

}  // namespace

// A cube's faces are layers here. An x far outside the image must not wrap into it when it becomes bytes.
Texel texel_at(Translator& t, const Datum& image, const Scalars& coordinates) {
  const ImageShape& shape = shape_of(image);
  require(shape.storage, "an operand should be a storage image");
  const bool layered = shape.layered || shape.cube;
  std::vector<Value> words = machine_coordinates(coordinates, shape.axes, layered, Type::s32);
  Value& x = words[layered ? 1 : 0];
  const uint32_t bytes = bytes_of(shape.format.channel) * shape.format.channels;
  x = (min(t.word(x), INT32_MAX / bytes) * bytes).arg()[0];
  return {plain_geometry(shape.axes, layered), handle_of(image), Arg(words)};
}

Rules image_rules() { return rules; }

}  // namespace warpsim::isa::spirv
