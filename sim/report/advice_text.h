// A launch's limit and advice, as text.
#pragma once

#include <string>

#include "sim/report/document.h"
#include "sim/report/style.h"

namespace warpsim::report {

// Empty for a launch that has no diagnosis.
std::string advice_text(const Json& launch, Style style);

// "Bank conflicts at transpose.cu:24"
std::string headline(const Json& finding);

}  // namespace warpsim::report
