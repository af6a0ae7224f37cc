// Sixteen 16-bit numbers in two of the host's vector registers, with the few operations that the wake list needs.
#pragma once

#include <cstdint>

namespace warpsim::sm {

class Offsets {
 public:
  static constexpr unsigned size = 16;

  explicit Offsets(uint16_t value = 0) : low_(Half{} + value), high_(low_) {}

  [[nodiscard]] uint16_t operator[](unsigned index) const {
    return index < size / 2 ? low_[index] : high_[index % (size / 2)];
  }

  // It writes whole vectors: the host cannot forward a narrow store to the wide load that follows.
  void set(unsigned index, uint16_t value) { set_where(Offsets(low_bits, high_bits), 1U << index, value); }
  void set_where(const Offsets& keys, uint16_t key, uint16_t value) {
    low_ = keys.low_ == key ? Half{} + value : low_;
    high_ = keys.high_ == key ? Half{} + value : high_;
  }

  friend Offsets max(const Offsets& a, const Offsets& b) {
    return {a.low_ > b.low_ ? a.low_ : b.low_, a.high_ > b.high_ ? a.high_ : b.high_};
  }

  [[nodiscard]] uint16_t least() const {
    return reduce(low_, high_, [](Half a, Half b) { return a < b ? a : b; });
  }
  // A bit for each.
  [[nodiscard]] uint16_t at_most(uint16_t limit) const {
    return reduce(low_ <= limit ? low_bits : Half{}, high_ <= limit ? high_bits : Half{},
                  [](Half a, Half b) { return a | b; });
  }

 private:
  using Half [[gnu::vector_size(16)]] = uint16_t;
  static constexpr Half low_bits{1, 2, 4, 8, 16, 32, 64, 128};
  static constexpr Half high_bits{256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

  Offsets(Half low, Half high) : low_(low), high_(high) {}

  template <class Combine>
  static uint16_t reduce(Half a, Half b, Combine combine) {
    Half all = combine(a, b);
    all = combine(all, __builtin_shufflevector(all, all, 4, 5, 6, 7, 0, 1, 2, 3));
    all = combine(all, __builtin_shufflevector(all, all, 2, 3, 0, 1, 6, 7, 4, 5));
    return combine(all, __builtin_shufflevector(all, all, 1, 0, 3, 2, 4, 5, 6, 7))[0];
  }

  Half low_;
  Half high_;
};

}  // namespace warpsim::sm
