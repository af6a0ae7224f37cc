// Independent thread scheduling, as since Volta: a path that waits lets the others run, so locks within a warp work.
#include "sim/gpu/divergence.h"

namespace warpsim::gpu {
namespace {

const config::Registered<exec::DivergencePolicy, exec::DivergencePolicy> registered{"independent"};

}  // namespace
}  // namespace warpsim::gpu
