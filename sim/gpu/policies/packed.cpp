// Fills one SM before it starts on the next, which leaves the most SMs idle.
#include <algorithm>

#include "sim/gpu/dispatcher.h"

namespace warpsim::gpu {
namespace {

class Packed final : public BlockPlacement {
  size_t pick(std::span<const uint32_t> candidates, std::span<const Resources> in_use, uint64_t /*block*/) override {
    return std::ranges::max_element(candidates, {}, [&](uint32_t sm) { return in_use[sm].warps; }) - candidates.begin();
  }
};

const config::Registered<BlockPlacement, Packed> registered{"packed"};

}  // namespace
}  // namespace warpsim::gpu
