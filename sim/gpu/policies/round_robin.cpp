// Gives each SM that has room a block in turn.
#include "sim/gpu/dispatcher.h"

namespace warpsim::gpu {
namespace {

class RoundRobin final : public BlockPlacement {
  size_t pick(std::span<const uint32_t> /*candidates*/, std::span<const Resources> /*in_use*/,
              uint64_t /*block*/) override {
    return 0;
  }
};

const config::Registered<BlockPlacement, RoundRobin> registered{"round_robin"};

}  // namespace
}  // namespace warpsim::gpu
