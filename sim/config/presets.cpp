#include "sim/config/presets.h"

namespace warpsim::config {

const std::map<std::string_view, std::string_view>& presets() {
  static const std::map<std::string_view, std::string_view> texts{
#include "presets.inc"
  };
  return texts;
}

}  // namespace warpsim::config
