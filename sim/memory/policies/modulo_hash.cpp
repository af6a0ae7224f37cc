// Plain interleaving. A stride that is a multiple of the bins uses only one of them.
#include "sim/memory/address_map.h"

namespace warpsim::memory {
namespace {

class ModuloHash final : public AddressHash {
  [[nodiscard]] Placed place(uint64_t number, uint32_t bins) const override {
    return {static_cast<uint32_t>(number % bins), number / bins};
  }
};

const config::Registered<AddressHash, ModuloHash> registered{"modulo"};

}  // namespace
}  // namespace warpsim::memory
