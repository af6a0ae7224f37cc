// Kernel names as people read and type them.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::report {

// "void ns::scale<4>(float*)". A name that is not mangled is returned as it is.
std::string demangled(const std::string& mangled);
// "ns::scale<4>"
std::string short_name(const std::string& mangled);

// Whether `typed` is any of those, or "ns::scale", "scale<4>" or "scale". Spaces do not count.
bool names_kernel(std::string_view typed, const std::string& mangled);

}  // namespace warpsim::report
