// The rules here were worked out from an H100's results, and the tests hold them to its readings.
// Each step is a loop over all 32 lanes, which the compiler widens for each of Highway's targets.
#include "sim/exec/sampler.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "isa/float_formats.h"
#include "sim/exec/texture_position.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/sampler.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpsim::exec::HWY_NAMESPACE {
namespace {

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
    Row row;
    each_lane([&](unsigned lane) {
      Stored value;
      std::memcpy(&value, image + offsets[lane] + channel * sizeof value, sizeof value);
      row.lane[lane] = static_cast<uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is wanted.
    });
    if (sizeof(Stored) == 2 && format.kind == Kind::floating) {
      each_lane([&](unsigned lane) {
        row.lane[lane] = std::bit_cast<uint32_t>(isa::widen<isa::f16_format>(row.lane[lane]));
      });
    }
    texels[channel] = row;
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

class Sampling {
 public:
  Sampling(const Texture& texture, const Allocation& storage, const isa::TextureFetch& fetch, Step* record)
      : texture_(texture), format_(texture.image.format), storage_(storage), fetch_(fetch), record_(record) {}

  Texels run(LaneMask lanes) {
    const Sampler& sampler = texture_.sampler;
    TexturePosition position;
    locate(texture_, fetch_, lanes, position);
    const bool gathers = fetch_.gather != isa::TextureFetch::no_gather;
    const bool filters = !fetch_.integer_coordinates && (format_.kind == Kind::floating || sampler.normalized_values);
    between_texels_ = gathers || (filters && sampler.linear_filter);
    const bool between_levels = filters && sampler.linear_between_levels && texture_.image.levels > 1;
    blends_ = !gathers && (between_texels_ || between_levels);
    Row weights;
    weights.lane.fill(whole);
    if (texture_.image.levels == 1) {
      read_level(texture_.image, position, weights, lanes);
    } else {
      read_levels(position, lanes, between_levels);
    }
    finish(gathers);
    return results_;
  }

 private:
  void read_levels(const TexturePosition& position, LaneMask lanes, bool between) {
    for (unsigned side = 0; side < (between ? 2 : 1); ++side) {
      Row levels;
      Row weights;
      each_lane([&](unsigned lane) {
        const uint32_t level = position.level.lane[lane];
        const uint32_t fraction = between ? level % whole : 0;
        levels.lane[lane] = (between ? level : level + whole / 2) / whole + side;
        weights.lane[lane] = side == 0 ? whole - fraction : fraction;
      });
      isa::for_each_value(levels, lanes & ~isa::lanes_holding(weights, 0), [&](uint32_t level, LaneMask same) {
        Row kept{};
        isa::copy_lanes(weights, kept, same);
        read_level(texture_.image.level(level), position, kept, same);
      });
    }
  }

  [[nodiscard]] Span span_of(const TexturePosition& position, unsigned axis, uint32_t length) const {
    Sampler sampler = texture_.sampler;
    sampler.linear_filter = between_texels_;
    sampler.normalized_coordinates |= texture_.image.cube;
    Mode mode = sampler.address_modes[axis];
    if (!sampler.normalized_coordinates && mode != Mode::border) mode = Mode::clamp;
    if (texture_.image.layout == Image::Layout::linear) mode = Mode::border;
    Span span;
    if (fetch_.integer_coordinates) {
      span.index[0] = std::bit_cast<Lanes<int32_t>>(position.coordinates[axis]);
      span.fraction = {};
    } else {
      const Lanes<int32_t> positions = positions_of(position.coordinates[axis], sampler, mode, length);
      each_lane([&](unsigned lane) {
        span.index[0][lane] = positions[lane] >> weight_bits;
        span.fraction.lane[lane] = between_texels_ ? positions[lane] & (whole - 1) : 0;
      });
    }
    if (fetch_.offsets != nullptr) {
      each_lane([&](unsigned lane) {
        span.index[0][lane] += static_cast<int32_t>(fetch_.offsets->lane[lane] << (28 - 4 * axis)) >> 28;
      });
    }
    if (between_texels_) {
      each_lane([&](unsigned lane) { span.index[1][lane] = span.index[0][lane] + 1; });
      apply_mode(span.index[1], mode, static_cast<int32_t>(length));
    }
    apply_mode(span.index[0], mode, static_cast<int32_t>(length));
    if (between_texels_ && mode == Mode::clamp) {
      each_lane([&](unsigned lane) { span.fraction.lane[lane] *= span.index[0][lane] != span.index[1][lane] ? 1 : 0; });
    }
    return span;
  }

  // A weight is split between slices, then between columns, and then between rows, with a rounding each time.
  void read_level(const Image& image, const TexturePosition& position, const Row& weights, LaneMask lanes) {
    const Span x = span_of(position, 0, image.size.x);
    const Span y = position.axes > 1 ? span_of(position, 1, image.size.y) : Span{};
    if (position.axes < 3)
      return read_slice(image, x, y, std::bit_cast<Lanes<int32_t>>(position.slice), weights, lanes, position.axes);
    const Span z = span_of(position, 2, image.size.z);
    std::array<Row, 2> parts;
    each_lane([&](unsigned lane) {
      parts[0].lane[lane] = share(weights.lane[lane], whole - z.fraction.lane[lane]);
      parts[1].lane[lane] = weights.lane[lane] - parts[0].lane[lane];
    });
    read_slice(image, x, y, z.index[0], parts[0], lanes, 2);
    const LaneMask far = lanes & ~isa::lanes_holding(z.fraction, 0);
    if (far != 0) read_slice(image, x, y, z.index[1], parts[1], far, 2);
  }

  void read_slice(const Image& image, const Span& x, const Span& y, const Lanes<int32_t>& z, const Row& weights,
                  LaneMask lanes, unsigned axes) {
    Quad quad;
    quad.corners = between_texels_ ? 2 * axes : 1;
    for (unsigned corner = 0; corner < quad.corners; ++corner) {
      load(image, x.index[corner % 2], y.index[corner / 2], z, lanes, quad.texels[corner]);
    }
    if (!blends_) return pick(quad, lanes);
    each_lane([&](unsigned lane) {
      const uint32_t right = share(weights.lane[lane], x.fraction.lane[lane]);
      const uint32_t left = weights.lane[lane] - right;
      quad.weights[0].lane[lane] = share(left, whole - y.fraction.lane[lane]);
      quad.weights[2].lane[lane] = left - quad.weights[0].lane[lane];
      quad.weights[3].lane[lane] = share(right, y.fraction.lane[lane]);
      quad.weights[1].lane[lane] = right - quad.weights[3].lane[lane];
    });
    const LaneMask right = lanes & ~isa::lanes_holding(x.fraction, 0);
    const LaneMask lower = lanes & ~isa::lanes_holding(y.fraction, 0);
    quad.reached = {lanes, right, lower, right & lower};
    for (unsigned channel = 0; channel < format_.channels; ++channel) blend(quad, channel);
    has_sums_ = true;
  }

  void pick(const Quad& quad, LaneMask lanes) {
    constexpr std::array<unsigned, 4> gathered{2, 3, 1, 0};  // A gather goes round from the lower left.
    for (unsigned i = 0; i < (quad.corners == 1 ? format_.channels : results_.size()); ++i) {
      const unsigned channel = quad.corners == 1 ? i : fetch_.gather;
      isa::copy_lanes(channel < format_.channels ? quad.texels[gathered[i] % quad.corners][channel] : Row{},
                      results_[i], lanes);
    }
  }

  void blend(const Quad& quad, unsigned channel) {
    const isa::FloatFormat stored = format_.bits == 16 ? isa::f16_format : single;
    Sum part;
    Sum& sum = sums_[channel];
    if (format_.kind == Kind::floating) {
      sum_floats(quad, channel, stored, has_sums_ ? part : sum);
      if (has_sums_) add_floats(part, stored, sum);
    } else {
      sum_integers(quad, channel, has_sums_ ? part : sum);
      if (has_sums_) each_lane([&](unsigned lane) { sum.value[lane] += part.value[lane]; });
    }
  }

  void load(const Image& image, const Lanes<int32_t>& x, const Lanes<int32_t>& y, const Lanes<int32_t>& z,
            LaneMask lanes, Texels& texels) {
    Row outside;
    Row within_row;
    Row rows;
    const uint32_t texel_bytes = format_.bytes();
    const bool tiled = image.is_tiled();
    each_lane([&](unsigned lane) {
      outside.lane[lane] = static_cast<uint32_t>((x[lane] | y[lane] | z[lane]) >> 31);
      const uint32_t byte = (x[lane] & ~outside.lane[lane]) * texel_bytes;
      const uint32_t row = y[lane] & ~outside.lane[lane];
      within_row.lane[lane] = tiled ? Image::tiled_x(byte) + Image::tiled_y(row, 0U) : byte;
      rows.lane[lane] = tiled ? row / Image::tile_height * Image::tile_height : row;
    });
    const auto row_bytes = static_cast<uint32_t>(image.row_bytes());
    const auto slice_rows = static_cast<uint32_t>(image.slice_rows());
    Lanes<uint64_t> offsets;
    each_lane([&](unsigned lane) {
      offsets[lane] =
          uint64_t{(z[lane] & ~outside.lane[lane]) * slice_rows + rows.lane[lane]} * row_bytes + within_row.lane[lane];
    });

    const std::byte* const start = storage_.host + (image.address - storage_.address);
    const bool has_sign = format_.kind == Kind::signed_int;
    if (format_.bits == 32) load_channels<uint32_t>(start, offsets, format_, texels);
    if (format_.bits == 16)
      (has_sign ? load_channels<int16_t> : load_channels<uint16_t>)(start, offsets, format_, texels);
    if (format_.bits == 8) (has_sign ? load_channels<int8_t> : load_channels<uint8_t>)(start, offsets, format_, texels);
    const LaneMask inside = isa::lanes_holding(outside, 0);
    for (unsigned channel = 0; inside != isa::all_lanes && channel < format_.channels; ++channel) {
      Row border;
      border.lane.fill(border_texel(texture_, channel));
      isa::copy_lanes(border, texels[channel], ~inside);
    }
    note(offsets, storage_.physical + (image.address - storage_.address), lanes & inside);
  }

  void note(const Lanes<uint64_t>& offsets, Address start, LaneMask lanes) {
    if (record_ == nullptr || lanes == 0) return;
    // Lanes with other textures or levels share an access where there is room.
    const std::span<Access> earlier(record_->accesses.data(), record_->access_count);
    const auto found = std::ranges::find_if(earlier, [&](const Access& access) { return (access.lanes & lanes) == 0; });
    if (found != earlier.end()) {
      isa::for_each_bit(lanes, [&](unsigned lane) { found->addresses[lane] = start + offsets[lane]; });
      found->lanes |= lanes;
    } else if (earlier.size() < record_->accesses.size()) {
      Access& access = record_->accesses[record_->access_count++];
      access.space = Space::texture;
      access.kind = Access::Kind::load;
      access.pattern = Access::Pattern::scattered;
      access.bytes = static_cast<uint8_t>(format_.bytes());
      access.lanes = lanes;
      each_lane([&](unsigned lane) { access.addresses[lane] = start + offsets[lane]; });
    }
  }

  void finish(bool gathers) {
    const bool normalizes = format_.kind != Kind::floating && texture_.sampler.normalized_values;
    const auto one = static_cast<float>((1ULL << (format_.bits - (format_.kind == Kind::signed_int ? 1 : 0))) - 1);
    for (unsigned channel = 0; channel < results_.size(); ++channel) {
      Row& result = results_[channel];
      if (channel >= format_.channels && !gathers) {
        result = {};
      } else if (blends_) {
        result =
            normalizes ? normalized(sums_[channel].value, format_) : rounded(sums_[channel].value, format_.bits == 16);
      } else if (normalizes) {
        each_lane([&](unsigned lane) {
          result.lane[lane] = std::bit_cast<uint32_t>(
              std::max(static_cast<float>(static_cast<int32_t>(result.lane[lane])) / one, -1.0F));
        });
      }
    }
  }

  const Texture& texture_;
  const TexelFormat format_;
  const Allocation& storage_;
  const isa::TextureFetch& fetch_;
  Step* record_;
  bool between_texels_ = false;
  bool blends_ = false;
  bool has_sums_ = false;
  alignas(64) std::array<Sum, 4> sums_;
  Texels results_;
};

void sample_lanes(const Texture& texture, const Allocation& storage, const isa::TextureFetch& fetch, LaneMask lanes,
                  Texels& components, Step* record) {
  const Texels results = Sampling(texture, storage, fetch, record).run(lanes);
  for (size_t i = 0; i < results.size(); ++i) isa::copy_lanes(results[i], components[i], lanes);
}

}  // namespace
}  // namespace warpsim::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpsim::exec {

HWY_EXPORT(sample_lanes);

void sample(const Texture& texture, const Allocation& storage, const isa::TextureFetch& fetch, isa::LaneMask lanes,
            std::array<isa::Row, 4>& components, Step* record) {
  HWY_DYNAMIC_DISPATCH(sample_lanes)(texture, storage, fetch, lanes, components, record);
}

}  // namespace warpsim::exec
#endif
