// Round robin in runs: consecutive blocks often share data, so they go to the same SM while it has room.
#include <algorithm>

#include "sim/gpu/dispatcher.h"

namespace warpsim::gpu {
namespace {

const config::Integer run{
    "launch.neighbours.run", config::Unit::count, {1, 1024}, "Consecutive blocks that go to one SM.", 2};

class Neighbours final : public BlockPlacement {
 public:
  explicit Neighbours(const config::Config& config) : run_(config[run]) {}

 private:
  size_t pick(std::span<const uint32_t> candidates, std::span<const Resources> /*in_use*/, uint64_t block) override {
    auto chosen = std::ranges::find(candidates, last_);
    if (block % run_ == 0 || chosen == candidates.end()) chosen = candidates.begin();
    last_ = *chosen;
    return chosen - candidates.begin();
  }

  uint64_t run_;
  uint32_t last_ = 0;
};

const config::Registered<BlockPlacement, Neighbours> registered{"neighbours"};

}  // namespace
}  // namespace warpsim::gpu
