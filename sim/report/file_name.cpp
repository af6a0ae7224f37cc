#include "sim/report/file_name.h"

namespace warpsim::report {

std::string file_name_from(std::string_view text) {
  constexpr size_t longest = 64;
  std::string name;
  for (const char c : text) {
    const bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (plain || !name.ends_with('_')) name += plain ? c : '_';
  }
  if (name.size() > 1 && name.ends_with('_')) name.pop_back();
  return name.substr(0, longest);
}

}  // namespace warpsim::report
