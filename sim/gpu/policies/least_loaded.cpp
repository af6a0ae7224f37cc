// Gives a block to the SM with the fewest warps, which evens out launches that share the GPU.
#include <algorithm>

#include "sim/gpu/dispatcher.h"

namespace warpsim::gpu {
namespace {

class LeastLoaded final : public BlockPlacement {
  size_t pick(std::span<const uint32_t> candidates, std::span<const Resources> in_use, uint64_t /*block*/) override {
    return std::ranges::min_element(candidates, {}, [&](uint32_t sm) { return in_use[sm].warps; }) - candidates.begin();
  }
};

const config::Registered<BlockPlacement, LeastLoaded> registered{"least_loaded"};

}  // namespace
}  // namespace warpsim::gpu
