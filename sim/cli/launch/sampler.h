// How a texture is sampled, as people say it.
#pragma once

#include <string>

#include "sim/exec/texture.h"

namespace warpsim::config {
class Fields;
}

namespace warpsim::cli {

// A filter, an address mode or both, as in "linear,wrap". Throws std::invalid_argument, with no place.
exec::Sampler parse_sampler(const std::string& text);
// From a texture's table in a launch file. Throws std::invalid_argument with the file and line.
exec::Sampler read_sampler(const config::Fields& fields);

}  // namespace warpsim::cli
