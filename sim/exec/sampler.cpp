#include "sim/exec/sampler.h"

#include "isa/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/sampler.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/filter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpsim::exec::HWY_NAMESPACE {
namespace {

class Sampling {
 public:
  Sampling(const Texture& texture, const Allocation& storage, const isa::TextureFetch& fetch, Step* record)
      : texture_(texture), format_(texture.image.format), storage_(storage), fetch_(fetch), record_(record) {}

  const Texels& run(LaneMask lanes) {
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
    each_lane([&](unsigned lane) {
      outside.lane[lane] = static_cast<uint32_t>((x[lane] | y[lane] | z[lane]) >> 31);
      within_row.lane[lane] = (x[lane] & ~outside.lane[lane]) * texel_bytes;
      rows.lane[lane] = y[lane] & ~outside.lane[lane];
    });
    if (image.is_tiled()) {
      each_lane([&](unsigned lane) {
        within_row.lane[lane] = Image::tiled_x(within_row.lane[lane]) + Image::tiled_y(rows.lane[lane], 0U);
        rows.lane[lane] -= rows.lane[lane] % Image::tile_height;
      });
    }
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
  Sampling sampling(texture, storage, fetch, record);
  const Texels& results = sampling.run(lanes);
  if (lanes == isa::all_lanes) {
    components = results;
    return;
  }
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
