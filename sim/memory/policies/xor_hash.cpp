// The classic cheap hash: the upper bits, folded together by exclusive or, shift the bin. It spreads strides that are
// powers of two, but some others still pile up.
#include <bit>

#include "sim/memory/address_map.h"

namespace warpsim::memory {
namespace {

class XorHash final : public AddressHash {
  [[nodiscard]] Placed place(uint64_t number, const Divisor& bins) const override {
    const auto [position, round] = bins.divide(number);
    const unsigned width = std::bit_width((bins.value() - 1) | 1U);
    uint64_t folded = 0;
    for (uint64_t rest = round; rest != 0; rest >>= width) folded ^= rest & ((1U << width) - 1);
    return {bins.divide(position + folded).bin, round};
  }
};

const config::Registered<AddressHash, XorHash> registered{"xor"};

}  // namespace
}  // namespace warpsim::memory
