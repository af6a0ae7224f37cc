// One launch in detail, in words that a student can read.
#pragma once

#include <string>

#include "sim/report/document.h"
#include "sim/report/style.h"

namespace warpsim::report {

inline constexpr size_t screen_width = 100;

std::string launch_text(const Json& launch, const Json& head, Style style);

// The reason with the most warp-cycles.
std::string_view top_stall(const stats::Stalls& stalls);

}  // namespace warpsim::report
