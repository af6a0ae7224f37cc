// Kernel names as people read and type them.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::report {

// "ns::scale<4>", of the kernel "void ns::scale<4>(float*)".
std::string short_name(const std::string& mangled);

// The short name in at most `width` bytes. One that is too long loses its namespaces before it is cut.
std::string fitted_name(const std::string& mangled, size_t width);

// Whether `typed` is either of those, the mangled name, "ns::scale", "scale<4>" or "scale". Spaces do not count.
bool names_kernel(std::string_view typed, const std::string& mangled);

}  // namespace warpsim::report
