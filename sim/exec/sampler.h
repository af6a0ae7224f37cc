// Samples a texture: finds the texels around each lane's position, loads them, and blends them.
#pragma once

#include <array>

#include "isa/machine.h"
#include "sim/exec/step.h"
#include "sim/exec/texture.h"

namespace warpsim::exec {

// Samples `texture`, whose image is `storage`, for some lanes. Other lanes of `components` are left alone. The texels
// that are read are added to `record`, unless it is null.
void sample(const Texture& texture, const Allocation& storage, const isa::TextureFetch& fetch, isa::LaneMask lanes,
            std::array<isa::Row, 4>& components, Step* record);

}  // namespace warpsim::exec
