// The arithmetic of sm_90's tensor cores on narrow floats. The products of a row and a column are exact. They and the
// accumulator are aligned to the largest of their exponents, cut to 25 bits below it, added, and rounded once.
#pragma once

#include <algorithm>
#include <cmath>

#include "isa/ops/binding.h"
#include "isa/ops/float_rules.h"
#include "isa/ops/fragments.h"

namespace warpsim::isa::ops {

// One pass of the tensor core: 16 rows of A by 8 columns of B. At most 16 of a row's values are not zero.
template <FloatFormat format>
class TensorProducts {
 public:
  explicit TensorProducts(const Factors& factors)
      : factors_(factors), depth_(factors.chunks * per_word * lanes_per_group) {
    for (unsigned chunk = 0; chunk < factors.chunks; ++chunk) {
      const auto columns = gather_columns<uint32_t>(factors.a + 2 * chunk, 2, 1);
      for (unsigned element = 0; element < per_word; ++element) {
        const unsigned plane = chunk * per_word + element;
        for (unsigned t = 0; t < lanes_per_group; ++t) split(columns[t], element, a_[plane * lanes_per_group + t]);
        split(factors.b[chunk].lane, element, b_[plane]);
      }
    }
  }

  // Adds the products to `tile`. An f32 sum is cut toward zero, and an f16 one rounds to nearest.
  template <FloatFormat sum_format>
  void add_to(Tile<float>& tile) const {
    if (has_special_) add_specials(factors_, tile);
    const Tile<int> top = largest_exponents(tile, sum_format);
    const Tile<int32_t> total = aligned_products(top);
    for (unsigned n = 0; n < groups; ++n) {
      for_each_row([&](unsigned m) {
        const double aligned = std::trunc(tile[n][m] * wide_power_of_two(kept_bits - top[n][m]));
        tile[n][m] = finish<sum_format>((aligned + total[n][m]) * wide_power_of_two(top[n][m] - kept_bits));
      });
    }
  }

 private:
  static constexpr unsigned per_word = format == tf32_format ? 1 : 2;
  static constexpr unsigned rows = 2 * groups;
  // Any product of f16 values is within the range of a float, so they need not be scaled to significands.
  static constexpr bool unscaled = format == f16_format;
  static constexpr int kept_bits = 25;
  static constexpr int lowest_alignment = -133;
  static constexpr int zero_exponent = -1000;  // So that a zero never sets the alignment.

  // A product's exponent is the sum of its factors', though its significand may be anywhere below 4.
  template <size_t count>
  struct alignas(64) Parts {
    std::array<float, count> significand;
    std::array<int, count> exponent;
  };

  static int exponent_of(float value, FloatFormat of) {
    const int exponent = static_cast<int>(to_bits(value) >> 23 & 0xff) - f32_format.bias();
    return choose(value == 0, zero_exponent, std::max(exponent, 1 - of.bias()));
  }

  // Zero for an exponent too low for a float, and finite for one too high.
  static float power_of_two(int exponent) {
    return from_bits<float>(std::clamp(exponent + f32_format.bias(), 0, 254) << 23);
  }
  static double wide_power_of_two(int exponent) {
    return from_bits<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }

  // A tf32 value is the top of its word.
  static uint32_t bits_in_word(uint32_t word, unsigned element) { return word >> (per_word == 1 ? 13 : 16 * element); }
  static float value_in(uint32_t word, unsigned element) { return widen<format>(bits_in_word(word, element)); }

  // Reads infinities and NaNs as large numbers, whose sums `add_specials` overrides.
  template <size_t count>
  void split(const std::array<uint32_t, count>& words, unsigned element, Parts<count>& parts) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t bits = bits_in_word(words[i], element);
      const uint32_t magnitude = bits & format.nan();
      const int field = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
      const auto whole = static_cast<int>(magnitude - (field - 1) * format.smallest_normal());
      const int exponent = field - format.bias();
      const uint32_t unit = ((unscaled ? exponent : 0) + f32_format.bias() - format.fraction_bits) << 23;
      const uint32_t sign = bits << std::countl_zero(format.sign()) & f32_format.sign();
      parts.significand[i] = static_cast<float>(whole) * from_bits<float>(sign | unit);
      parts.exponent[i] = choose(magnitude == 0, zero_exponent, exponent);
      largest = std::max(largest, magnitude);
    }
    has_special_ |= largest >= format.infinity();
  }

  // Infinities and NaNs behave as in any sum. They go into the accumulator, which then passes through unchanged.
  [[gnu::noinline]] static void add_specials(const Factors& factors, Tile<float>& tile) {
    for (unsigned plane = 0; plane < factors.chunks * per_word; ++plane) {
      const unsigned element = plane % per_word;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const double b = value_in(factors.b[plane / per_word].lane[lane], element);
        for (unsigned m = 0; m < rows; ++m) {
          const unsigned a_row = plane / per_word * 2 + m / groups;
          const unsigned a_lane = m % groups * lanes_per_group + lane % lanes_per_group;
          const auto at = [&](const Row* a) { return value_in(a[a_row].lane[a_lane], element); };
          const double product = at(factors.a) * b;
          if (std::isfinite(product) || (factors.present != nullptr && at(factors.present) == 0)) continue;
          tile[lane / lanes_per_group][m] += static_cast<float>(product);
        }
      }
    }
  }

  // Of each sum's terms.
  [[nodiscard]] Tile<int> largest_exponents(const Tile<float>& sums, FloatFormat sum_format) const {
    Tile<int> top;
    for (unsigned n = 0; n < groups; ++n) {
      for_each_row([&](unsigned m) { top[n][m] = std::max(exponent_of(sums[n][m], sum_format), lowest_alignment); });
    }
    for_each_product([&](unsigned m, unsigned n, const auto& a, const auto& b, size_t lane) {
      top[n][m] = std::max(top[n][m], a.exponent[m] + b.exponent[lane]);
    });
    return top;
  }

  // Sixteen terms, each below 2^27, cannot overflow.
  [[nodiscard]] Tile<int32_t> aligned_products(const Tile<int>& top) const {
    Tile<float> scales;
    for (unsigned n = 0; n < groups; ++n) {
      for_each_row([&](unsigned m) { scales[n][m] = power_of_two(kept_bits - top[n][m]); });
    }
    Tile<int32_t> total{};
    for_each_product([&](unsigned m, unsigned n, const auto& a, const auto& b, size_t lane) {
      const float scale =
          unscaled ? scales[n][m] : power_of_two(a.exponent[m] + b.exponent[lane] + (kept_bits - top[n][m]));
      total[n][m] += static_cast<int32_t>(a.significand[m] * b.significand[lane] * scale);
    });
    return total;
  }

  // The columns are unrolled, so that a whole tile of sums can stay in the host's registers.
  void for_each_product(auto visit) const {
    for (size_t k = 0; k < depth_; ++k) {
#pragma GCC unroll 8
      for (unsigned n = 0; n < groups; ++n) {
        const size_t lane = size_t{n} * lanes_per_group + k % lanes_per_group;
        for_each_row([&](unsigned m) { visit(m, n, a_[k], b_[k / lanes_per_group], lane); });
      }
    }
  }

  template <FloatFormat sum_format>
  static float finish(double sum) {
    if constexpr (sum_format == f16_format) {
      const auto nearest = static_cast<float>(sum);
      return widen<f16_format>(narrow<f16_format>(rounded_to_odd(nearest, sum - nearest))) + 0.0F;
    } else {
      // Cut to a float's precision, and then to the last place of its subnormals.
      constexpr unsigned spare_bits = 52 - f32_format.fraction_bits;
      const double cut = std::trunc(from_bits<double>(to_bits(sum) >> spare_bits << spare_bits) * 0x1p149) * 0x1p-149;
      return from_bits<float>(result_bits<0>(static_cast<float>(cut) + 0.0F));
    }
  }

  std::array<Parts<rows>, max_chunks * per_word * lanes_per_group> a_;
  std::array<Parts<warp_size>, max_chunks * per_word> b_;
  Factors factors_;
  unsigned depth_;
  bool has_special_ = false;
};

}  // namespace warpsim::isa::ops
