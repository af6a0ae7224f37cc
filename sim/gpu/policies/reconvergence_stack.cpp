// The classic stack: a path runs until it reconverges, so one that spins on another of its warp's lanes never ends.
#include "sim/gpu/divergence.h"

namespace warpsim::gpu {
namespace {

class ReconvergenceStack final : public exec::DivergencePolicy {
  [[nodiscard]] bool yields() const override { return false; }
};

const config::Registered<exec::DivergencePolicy, ReconvergenceStack> registered{"stack"};

}  // namespace
}  // namespace warpsim::gpu
