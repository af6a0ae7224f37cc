#include "sim/config/policy.h"

#include <stdexcept>

namespace warpsim::config {

void broken_policy(std::string_view how) { throw std::logic_error("a policy is at fault: " + std::string(how)); }

}  // namespace warpsim::config
