// Stands in for NVIDIA's unpublished hash, which also keeps any stride from piling onto one slice or channel.
#include "sim/memory/address_map.h"

namespace warpsim::memory {
namespace {

class ScrambledHash final : public AddressHash {
  [[nodiscard]] Placed place(uint64_t number, const Divisor& bins) const override { return spread(number, bins); }
};

const config::Registered<AddressHash, ScrambledHash> registered{"scrambled"};

}  // namespace
}  // namespace warpsim::memory
