// The lengths of ptxas's sequences.
#include "isa/passes/cost.h"

namespace warpsim::isa::passes {

Cost cost_of(const Function& /*function*/, const Node& node) {
  return {.issues = static_cast<uint16_t>(node.free ? 0 : 1)};
}

}  // namespace warpsim::isa::passes
