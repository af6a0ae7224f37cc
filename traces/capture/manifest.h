// All of a capture but the contents of its memory, as one line of JSON.
#pragma once

#include <string>
#include <string_view>

#include "traces/capture/capture.h"

namespace warpsim::capture {

std::string to_manifest(const Capture& capture);
// Throws std::invalid_argument, with no place.
Capture from_manifest(std::string_view text);

}  // namespace warpsim::capture
