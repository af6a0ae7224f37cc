#include "sim/cli/launch/shader_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "isa/names.h"
#include "isa/types.h"

namespace warpsim::cli {
namespace {

using isa::spirv::ImageShape;

constexpr uint64_t most_channels = 4;

size_t axes_of(const ImageShape& shape) { return shape.axes + (shape.layered || shape.cube ? 1 : 0); }

[[noreturn]] void refuse(const ImageShape& shape) {
  throw std::invalid_argument(fmt::format(
      "it needs {}, such as {}", shape.storage ? "an image in its own format" : "an image", example_image(shape)));
}

// Hardware has no texels of three channels.
Data with_fourth_channel(const Data& data) {
  Data padded = data;
  padded.layout.shape.back() = most_channels;
  padded.fill = [data](std::span<std::byte> to) {
    const std::vector<std::byte> from = data.contents();
    const size_t bytes = data.layout.element->bytes;
    for (size_t texel = 0; texel < from.size() / (3 * bytes); ++texel) {
      std::copy_n(&from[texel * 3 * bytes], 3 * bytes, &to[texel * most_channels * bytes]);
    }
  };
  return padded;
}

// The channels are a last axis, if there is one to spare. A texel buffer with a format may also be given flat.
uint32_t channels_in(Layout& layout, const ImageShape& shape) {
  std::vector<uint64_t>& sides = layout.shape;
  const uint64_t declared = shape.format.channels;
  if (shape.buffer && sides.size() == 1 && declared > 1 && sides[0] % declared == 0)
    sides = {sides[0] / declared, declared};
  if (sides.size() == axes_of(shape) + 1 && sides.back() == 1) sides.pop_back();
  if (sides.size() == axes_of(shape)) return 1;
  if (sides.size() != axes_of(shape) + 1 || sides.back() > most_channels) refuse(shape);
  return static_cast<uint32_t>(sides.back());
}

void check_fit(const Object& object, const ImageShape& shape) {
  const exec::Image& image = *object.image;
  const Element& element = *object.layout.element;
  const size_t axes = object.layout.shape.size() - (image.format.channels > 1 ? 1 : 0);
  bool fits = axes == axes_of(shape) && image.layered == (shape.layered || shape.cube);
  if (shape.cube) {
    fits = fits && image.size.x == image.size.y && image.size.z % exec::Image::cube_faces == 0;
  }
  if (shape.storage) {
    fits = fits && image.format.channels == shape.format.channels &&
           image.format.bits == isa::bits_of(shape.format.channel) &&
           element.is_float() == isa::is_float(shape.format.channel);
  } else {
    fits = fits && (isa::is_float(shape.value) ? element.is_float() || element.bytes <= 2 : !element.is_float());
  }
  if (!fits) refuse(shape);
}

// Data of its own, or a launch file's buffer, as an image.
BoundImage make_image(const Argument& argument, const std::string& name, const ImageShape& shape, Storage& storage) {
  const bool is_named = argument.kind == Argument::Kind::reference;
  Data data = is_named ? Data{storage.find(argument.text).layout} : argument.data;
  const uint32_t channels = channels_in(data.layout, shape);
  if (channels == 3 && (is_named || shape.storage)) refuse(shape);
  TexturePlan plan{.name = is_named ? argument.text : name, .layered = shape.layered || shape.cube};
  plan.channels = static_cast<uint8_t>(channels == 3 ? most_channels : channels);
  if (is_named) {
    plan.buffer = argument.text;
  } else {
    plan.data = channels == 3 ? with_fourth_channel(data) : data;
  }
  return {&storage.add_texture("", plan), {.channels = channels}};
}

}  // namespace

BoundImage bind_image(const Argument& argument, const std::string& name, const ImageShape& shape,
                      const exec::Sampler& sampler, Storage& storage) {
  const bool is_named = argument.kind == Argument::Kind::reference && argument.first_element == 0;
  if (!is_named && argument.kind != Argument::Kind::buffer) refuse(shape);
  const Object* declared = is_named && storage.find(argument.text).image ? &storage.find(argument.text) : nullptr;
  const auto [object, made] = declared != nullptr ? BoundImage{declared, {.channels = declared->image->format.channels}}
                                                  : make_image(argument, name, shape, storage);
  check_fit(*object, shape);

  exec::Textures& textures = storage.textures();
  exec::Texture texture =
      declared != nullptr ? *textures.find(declared->handle) : exec::Texture{*object->image, sampler};
  texture.image.cube = shape.cube && !shape.storage;
  texture.image.layered = shape.layered || (shape.cube && shape.storage);
  texture.sampler.normalized_coordinates = true;
  texture.sampler.normalized_values = isa::is_float(shape.value) && !object->layout.element->is_float();
  exec::Sampler for_fetches{.normalized_values = texture.sampler.normalized_values};
  for_fetches.address_modes.fill(exec::Sampler::AddressMode::border);
  return {
      object,
      {textures.create(texture.image, texture.sampler), textures.create(texture.image, for_fetches), made.channels}};
}

std::string example_image(const ImageShape& shape) {
  const bool has_format = shape.format.channel != isa::Type::none;
  std::string text(Element::named(isa::name_of(has_format ? shape.format.channel : shape.value)).name);
  if (shape.cube || shape.layered) text += shape.cube ? "x6" : "x2";
  for (unsigned axis = 0; axis < shape.axes; ++axis) text += "x64";
  if (shape.format.channels != 1) text += fmt::format("x{}", has_format ? shape.format.channels : most_channels);
  return text + "=random";
}

}  // namespace warpsim::cli
