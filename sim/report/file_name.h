// Files that are named after a kernel or a workload.
#pragma once

#include <string>
#include <string_view>

namespace warpsim::report {

// "ns::scale<4>" becomes "ns_scale_4": letters, digits and single underscores, and not too many.
std::string file_name_from(std::string_view text);

}  // namespace warpsim::report
