// Plain interleaving. A stride that is a multiple of the bins uses only one of them.
#include "sim/memory/address_map.h"

namespace warpsim::memory {
namespace {

class ModuloHash final : public AddressHash {
  [[nodiscard]] Placed place(uint64_t number, const Divisor& bins) const override { return bins.divide(number); }
};

const config::Registered<AddressHash, ModuloHash> registered{"modulo"};

}  // namespace
}  // namespace warpsim::memory
