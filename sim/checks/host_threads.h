// Whether anything on the host could still come to the aid of a spinning kernel.
#pragma once

namespace warpsim::checks {

// Besides the calling one. warpsim's own threads have names that start with "warpsim:", and do not count.
bool program_has_other_threads();

}  // namespace warpsim::checks
