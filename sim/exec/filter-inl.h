// The texture unit's arithmetic, as worked out from an H100's results. Each step is a loop over all 32 lanes, which the
// compiler widens. sampler.cpp includes this once for each of Highway's targets, so it has no include guard.
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isa/float_formats.h"
#include "sim/exec/texture_position.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::exec::HWY_NAMESPACE {

using isa::LaneMask;
using isa::Row;
using isa::warp_size;
using Kind = TexelFormat::Kind;
using Mode = Sampler::AddressMode;
using Texels = std::array<Row, 4>;  // By channel.

template <class T>
using Lanes = std::array<T, warp_size>;

template <class Body>
HWY_INLINE void each_lane(Body body) {
  for (unsigned lane = 0; lane < warp_size; ++lane) body(lane);
}

// Weights and positions count 256ths.
constexpr int32_t whole = 1 << weight_bits;

// The part of a weight that a fraction takes, to the nearest 256th.
HWY_INLINE uint32_t share(uint32_t weight, uint32_t fraction) { return (weight * fraction + whole / 2) >> weight_bits; }

// The two texels along one axis that a sample lies between. A negative index stands for the border.
struct Span {
  std::array<Lanes<int32_t>, 2> index;
  Row fraction;
};

// In 256ths of a texel, rounded down once the offset to the texels' centres has been taken off.
HWY_INLINE Lanes<int32_t> positions_of(const Row& coordinates, const Sampler& sampler, Mode mode, uint32_t length) {
  const double start = sampler.linear_filter ? 0.5 - whole / 2.0 : 0;
  Lanes<float> values;
  each_lane([&](unsigned lane) {
    const auto value = std::bit_cast<float>(isa::f32_format.flushed(coordinates.lane[lane]));
    constexpr float huge = 0x1p30F;
    values[lane] = std::isnan(value) ? 0 : std::min(std::max(value, -huge), huge);
  });
  Lanes<double> scaled;
  if (sampler.normalized_coordinates) {
    // The coordinate keeps 21 bits of its fraction: measured up to 5,001 texels, with 22 at 9,001 and 23 at 100,001.
    const double unit = length <= 0x2000 ? 0x1p21 : length <= 0x10000 ? 0x1p22 : 0x1p23;
    const double periodic = mode == Mode::wrap || mode == Mode::mirror ? 2 : 0;
    const double scale = length * double{whole} / unit;
    each_lane([&](unsigned lane) {
      const double value = values[lane];
      scaled[lane] = std::floor((value - periodic * std::floor(value / 2)) * unit) * scale;
    });
  } else {
    each_lane([&](unsigned lane) { scaled[lane] = double{values[lane]} * whole; });
  }
  Lanes<int32_t> positions;
  each_lane([&](unsigned lane) {
    positions[lane] = static_cast<int32_t>(std::floor(std::min(std::max(scaled[lane] + start, -0x1p30), 0x1p30)));
  });
  return positions;
}

HWY_INLINE void apply_mode(Lanes<int32_t>& indices, Mode mode, int32_t length) {
  if (mode == Mode::clamp)
    return each_lane([&](unsigned lane) { indices[lane] = std::min(std::max(indices[lane], 0), length - 1); });
  if (mode == Mode::border)
    return each_lane([&](unsigned lane) { indices[lane] = indices[lane] < length ? indices[lane] : -1; });
  const int32_t period = mode == Mode::mirror ? 2 * length : length;
  const float reciprocal = 1 / static_cast<float>(period);
  each_lane([&](unsigned lane) {
    const float periods = std::floor((static_cast<float>(indices[lane]) + 0.5F) * reciprocal);
    const int32_t rest = indices[lane] - period * static_cast<int32_t>(periods);
    indices[lane] = rest < length ? rest : period - 1 - rest;
  });
}

// The bits of a channel's value as a float or, if it is an integer, extended to 32.
template <class Stored>
HWY_INLINE void load_channels(const std::byte* image, const Lanes<uint64_t>& offsets, const TexelFormat& format,
                              Texels& texels) {
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    Row& row = texels[channel];
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      Stored value;
      std::memcpy(&value, image + offsets[lane] + channel * sizeof value, sizeof value);
      row.lane[lane] = static_cast<uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is wanted.
    }
    if (sizeof(Stored) == 2 && format.kind == Kind::floating) {
      each_lane([&](unsigned lane) {
        row.lane[lane] = std::bit_cast<uint32_t>(isa::widen<isa::f16_format>(row.lane[lane]));
      });
    }
  }
}

// The texels of one slice that a sample blends: the upper left first, and then along the rows.
struct Quad {
  unsigned corners = 1;
  std::array<Texels, 4> texels;
  std::array<Row, 4> weights;
  std::array<LaneMask, 4> reached;  // Where the weight was above zero before it was rounded.
};

// One channel's sum of weighted texels.
struct Sum {
  Lanes<double> value;
  Lanes<int32_t> exponent;  // Of its largest texel, biased as a float's.
};

constexpr isa::FloatFormat single = isa::f32_format;
constexpr int32_t guard_bits = 4;

HWY_INLINE int32_t exponent_of(uint32_t bits) {
  return static_cast<int32_t>((bits & single.nan()) >> single.fraction_bits);
}

HWY_INLINE void sum_integers(const Quad& quad, unsigned channel, Sum& sum) {
  sum.value.fill(0);
  for (unsigned corner = 0; corner < quad.corners; ++corner) {
    each_lane([&](unsigned lane) {
      sum.value[lane] +=
          static_cast<int32_t>(quad.texels[corner][channel].lane[lane] * quad.weights[corner].lane[lane]);
    });
  }
}

// Each texel is first cut off `guard_bits` below the last place of the largest. The rest is exact.
HWY_INLINE void sum_floats(const Quad& quad, unsigned channel, isa::FloatFormat stored, Sum& sum) {
  std::array<Row, 4> values;
  sum.exponent.fill(single.bias() - stored.bias() + 1);
  sum.value.fill(-0.0);
  int32_t highest = 0;
  for (unsigned corner = 0; corner < quad.corners; ++corner) {
    each_lane([&](unsigned lane) {
      const uint32_t bits = single.flushed(quad.texels[corner][channel].lane[lane]);
      highest = std::max(highest, exponent_of(bits));
      values[corner].lane[lane] = quad.weights[corner].lane[lane] != 0 ? bits : single.sign();
      sum.exponent[lane] = std::max(int32_t{sum.exponent[lane]}, exponent_of(values[corner].lane[lane]));
    });
  }
  const int32_t always_cut = static_cast<int32_t>(single.fraction_bits - stored.fraction_bits) - guard_bits;
  for (unsigned corner = 0; corner < quad.corners; ++corner) {
    each_lane([&](unsigned lane) {
      const uint32_t bits = values[corner].lane[lane];
      const int32_t cut = std::max(sum.exponent[lane] - exponent_of(bits) + always_cut, 0);
      const uint32_t kept = bits & ~0U << (cut > static_cast<int32_t>(single.fraction_bits) ? 31 : cut);
      sum.value[lane] += double{std::bit_cast<float>(kept)} * static_cast<int32_t>(quad.weights[corner].lane[lane]);
    });
  }
  // An infinity or a NaN counts even if its weight was rounded to zero.
  for (unsigned corner = 0; highest == exponent_of(single.infinity()) && corner < quad.corners; ++corner) {
    isa::for_each_bit(quad.reached[corner], [&](unsigned lane) {
      const auto value = std::bit_cast<float>(quad.texels[corner][channel].lane[lane]);
      if (!std::isfinite(value)) sum.value[lane] += value;
    });
  }
}

// Adds another slice's sum of floats. Both are first rounded down to a place that moves in steps of four bits.
HWY_INLINE void add_floats(const Sum& part, isa::FloatFormat stored, Sum& sum) {
  each_lane([&](unsigned lane) {
    sum.exponent[lane] = std::max(int32_t{sum.exponent[lane]}, part.exponent[lane]);
    const int32_t place =
        (sum.exponent[lane] & ~3) - single.bias() - static_cast<int32_t>(stored.fraction_bits) - guard_bits;
    constexpr int32_t bias = 1023;
    const auto unit = std::bit_cast<double>(int64_t{bias + place} << 52);
    const auto units = std::bit_cast<double>(int64_t{bias - place} << 52);
    sum.value[lane] = (std::floor(sum.value[lane] * units) + std::floor(part.value[lane] * units)) * unit;
  });
}

// Rounds a sum of floats to their own precision, ties away from zero.
HWY_INLINE Row rounded(const Lanes<double>& sums, bool halves) {
  const unsigned dropped = 52 - (halves ? isa::f16_format : isa::f32_format).fraction_bits;
  const uint32_t nan = halves ? 0x7fff'e000 : isa::f32_format.nan();
  // Adding this keeps the last place of a subnormal half where it belongs.
  const double least_normal = halves ? 0x1p-14 : 0;
  Row row;
  each_lane([&](unsigned lane) {
    const double magnitude = std::abs(sums[lane]) / whole;
    const double bias = magnitude < least_normal ? least_normal : 0;
    const uint64_t bits = (std::bit_cast<uint64_t>(magnitude + bias) + (1ULL << (dropped - 1))) >> dropped << dropped;
    const auto value = static_cast<float>(std::copysign(std::bit_cast<double>(bits) - bias, sums[lane]));
    row.lane[lane] = std::isnan(value) ? nan : isa::f32_format.flushed(std::bit_cast<uint32_t>(value));
  });
  return row;
}

// A sum of normalised integers is rounded to 16 bits, whatever their size.
HWY_INLINE Row normalized(const Lanes<double>& sums, const TexelFormat& format) {
  const bool has_sign = format.kind == Kind::signed_int;
  const int32_t widening = format.bits == 8 ? 257 : 1;
  const float one = has_sign ? 32767 : 65535;
  Row row;
  each_lane([&](unsigned lane) {
    const auto sum = static_cast<int32_t>(sums[lane]);
    const int32_t from_signed_bytes = sum + (((sum >> 4) + (sum >> 12) + 4) >> 3);
    const int32_t value = has_sign && widening != 1 ? from_signed_bytes : (sum * widening + whole / 2) >> weight_bits;
    row.lane[lane] = std::bit_cast<uint32_t>(std::max(static_cast<float>(value) / one, -1.0F));
  });
  return row;
}

}  // namespace warpsim::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
