// Whether an instruction's address may be in one array at one time or in one thread, and in another otherwise.
#pragma once

#include <cstdint>

#include "sim/checks/code.h"

namespace warpsim::checks {

// True of `(low ? a : b)[i]`, of pointers that a loop swaps or a table holds, and wherever it is not plain.
bool may_choose_array(const Code& code, uint32_t pc);

}  // namespace warpsim::checks
