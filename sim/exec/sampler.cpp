#include "sim/exec/sampler.h"

namespace warpsim::exec {

void sample(const Texture& /*texture*/, const Allocation& /*storage*/, const isa::TextureFetch& /*fetch*/,
            isa::LaneMask lanes, std::array<isa::Row, 4>& /*components*/, Step* /*record*/) {
  throw isa::Violation{isa::Violation::Kind::illegal_instruction, isa::first_lane(lanes),
                       "texture fetches are not supported"};
}

}  // namespace warpsim::exec
