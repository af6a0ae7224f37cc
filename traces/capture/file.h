// A capture as a file, which docs/captures.md describes. Every later version must read those that this one writes.
#pragma once

#include <string>
#include <string_view>

#include "traces/capture/capture.h"

namespace warpsim::capture {

inline constexpr std::string_view file_extension = ".capture";

// By its extension, in either case.
bool is_capture_file(std::string_view path);

std::string to_bytes(const Capture& capture);
// The bytes may be anything. Throws std::invalid_argument, with no place.
Capture from_bytes(std::string_view bytes);

}  // namespace warpsim::capture
