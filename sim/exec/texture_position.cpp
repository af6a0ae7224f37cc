#include "sim/exec/texture_position.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "isa/float_formats.h"

namespace warpsim::exec {
namespace {

using Vector = std::array<float, 3>;
using Level = isa::TextureFetch::Level;
constexpr float whole = 1U << weight_bits;

float float_in(const isa::Row& row, unsigned lane) { return std::bit_cast<float>(row.lane[lane]); }

// The face that a direction points at, and how that face's coordinates run.
struct Face {
  explicit Face(const Vector& direction) {
    const auto [x, y, z] = direction;
    axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
    sign = std::signbit(direction[axis]) ? -1 : 1;
    scale = 1 / std::abs(direction[axis]);
  }

  [[nodiscard]] uint32_t number() const { return 2 * axis + (sign < 0 ? 1 : 0); }
  // Across and down the face, which reaches from -1 to 1.
  [[nodiscard]] Vector project(const Vector& v) const {
    const float across = axis == 0 ? -sign * v[2] : axis == 1 ? v[0] : sign * v[0];
    return {across * scale, (axis == 1 ? sign * v[2] : -v[1]) * scale, 0};
  }

  unsigned axis;
  float sign;
  float scale;
};

Vector vector_in(const isa::Row* rows, unsigned axes, unsigned lane) {
  Vector vector{};
  for (unsigned axis = 0; axis < axes; ++axis) vector[axis] = float_in(rows[axis], lane);
  return vector;
}

// The hardware's estimate of a length.
float length_of(Vector vector) {
  for (float& each : vector) each = std::isnan(each) ? 0 : std::abs(each);
  std::ranges::sort(vector, std::greater());
  return vector[0] + vector[1] * 11 / 32 + vector[2] / 4;
}

// In 256ths, rounded down, by repeated squaring: the host's libm would not give the same bits everywhere.
float log2_of(float value) {
  if (value == 0 || std::isinf(value)) return value == 0 ? -INFINITY : value;
  int exponent = 0;
  double fraction = 2 * std::frexp(value, &exponent);
  int result = exponent - 1;
  for (unsigned bit = 0; bit < weight_bits; ++bit) {
    fraction *= fraction;
    result = 2 * result + (fraction >= 2 ? 1 : 0);
    if (fraction >= 2) fraction /= 2;
  }
  return static_cast<float>(result);
}

// From the longest of the steps to the next pixel: along x, along y, and along the diagonals, which count for 11/16.
float level_from_gradients(const Texture& texture, const isa::TextureFetch& fetch, unsigned lane) {
  const unsigned axes = isa::axes_of(fetch.geometry);
  std::array<Vector, 4> steps{vector_in(fetch.level, axes, lane), vector_in(fetch.level + axes, axes, lane)};
  const isa::Dim3 size = texture.image.size;
  Vector scale{static_cast<float>(size.x), static_cast<float>(size.y), static_cast<float>(size.z)};
  if (fetch.geometry >= isa::Geometry::cube) {
    const Face face(vector_in(fetch.coordinates + (isa::has_layer(fetch.geometry) ? 1 : 0), axes, lane));
    steps = {face.project(steps[0]), face.project(steps[1])};
    scale = {scale[0] / 2, scale[1] / 2, 0};
  }
  for (unsigned axis = 0; axis < axes; ++axis) {
    steps[0][axis] *= scale[axis];
    steps[1][axis] *= scale[axis];
    steps[2][axis] = (steps[0][axis] + steps[1][axis]) * 11 / 16;
    steps[3][axis] = (steps[0][axis] - steps[1][axis]) * 11 / 16;
  }
  return log2_of(std::max({length_of(steps[0]), length_of(steps[1]), length_of(steps[2]), length_of(steps[3])}));
}

uint32_t level_of(const Texture& texture, const isa::TextureFetch& fetch, unsigned lane) {
  const auto fixed = [](float value) { return std::isnan(value) ? 0 : std::trunc(value * whole); };
  const Sampler& sampler = texture.sampler;
  float level = -INFINITY;  // With no level, the sampler's least is used, whatever its bias.
  if (fetch.level_kind == Level::gradients) level = level_from_gradients(texture, fetch, lane);
  if (fetch.level_kind == Level::given) {
    level =
        fixed(fetch.integer_coordinates ? static_cast<float>(fetch.level->lane[lane]) : float_in(*fetch.level, lane));
  }
  if (!fetch.integer_coordinates) {
    level = std::min(std::max(fixed(sampler.min_level), level + fixed(sampler.level_bias)), fixed(sampler.max_level));
  }
  return static_cast<uint32_t>(std::clamp(level, 0.0F, static_cast<float>(texture.image.levels - 1) * whole));
}

}  // namespace

void locate(const Texture& texture, const isa::TextureFetch& fetch, isa::LaneMask lanes, TexturePosition& position) {
  const Image& image = texture.image;
  const bool layered = isa::has_layer(fetch.geometry);
  const bool cube = fetch.geometry >= isa::Geometry::cube;
  const isa::Row* const coordinates = fetch.coordinates + (layered ? 1 : 0);
  position.axes = isa::axes_of(fetch.geometry);
  std::copy_n(coordinates, position.axes, position.coordinates.begin());
  position.slice = {};
  // A line is sampled as a plane at y = 0, which is half way into the border if there is one.
  if (fetch.geometry == isa::Geometry::d1 && !fetch.integer_coordinates &&
      texture.sampler.address_modes[1] == Sampler::AddressMode::border) {
    position.coordinates[position.axes++] = {};
  }
  if (layered || cube) {
    const uint32_t faces = cube ? Image::cube_faces : 1;
    isa::for_each_bit(lanes, [&](unsigned lane) {
      const uint32_t layers = std::max(image.size.z / faces, 1U);
      uint32_t slice = layered ? std::min(fetch.coordinates->lane[lane], layers - 1) * faces : 0;
      if (cube) {
        const Vector direction = vector_in(coordinates, 3, lane);
        const Face face(direction);
        slice += face.number();
        for (unsigned axis = 0; axis < 2; ++axis) {
          const float fixed = std::floor(face.project(direction)[axis] * 0x1p22F);
          position.coordinates[axis].lane[lane] = std::bit_cast<uint32_t>(fixed * 0x1p-23F + 0.5F);
        }
      }
      position.slice.lane[lane] = std::min(slice, image.size.z - 1);
    });
  }
  if (cube) position.axes = 2;
  if (image.levels > 1) {
    position.level = {};
    isa::for_each_bit(lanes, [&](unsigned lane) { position.level.lane[lane] = level_of(texture, fetch, lane); });
  }
}

uint32_t border_texel(const Texture& texture, unsigned channel) {
  const TexelFormat format = texture.image.format;
  const float color = texture.image.layout == Image::Layout::linear ? 0 : texture.sampler.border[channel];
  const auto bits = std::bit_cast<uint32_t>(color);
  const bool has_sign = format.kind == TexelFormat::Kind::signed_int;
  if (format.kind == TexelFormat::Kind::floating) {
    return format.bits == 32
               ? bits
               : std::bit_cast<uint32_t>(isa::widen<isa::f16_format>(isa::narrow<isa::f16_format>(color)));
  }
  if (!texture.sampler.normalized_values) {
    const unsigned unused = 32 - format.bits;
    return has_sign ? static_cast<int32_t>(bits << unused) >> unused : bits << unused >> unused;
  }
  const auto one = static_cast<double>((1ULL << (format.bits - (has_sign ? 1 : 0))) - 1);
  return static_cast<uint32_t>(
      static_cast<int64_t>(std::ceil(std::fmin(std::fmax(color, has_sign ? -1 : 0), 1) * one - 0.5)));
}

}  // namespace warpsim::exec
