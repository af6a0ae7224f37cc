// Where warpsim's other files are: under the folder that holds its bin/, in a build or an installation alike.
#pragma once

#include <string>

namespace warpsim::session {

// For the `warpsim` program. Throws std::runtime_error if it is missing.
std::string installed(const std::string& relative_path);

}  // namespace warpsim::session
