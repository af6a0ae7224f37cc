// Text for formats that must be UTF-8, though a file's or a kernel's name may be any bytes.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::report {

// What is not UTF-8 becomes U+FFFD, as it does in the JSON.
std::string as_utf8(std::string_view bytes);

}  // namespace warpsim::report
