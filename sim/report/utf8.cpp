#include "sim/report/utf8.h"

#include <algorithm>

#include "sim/report/document.h"

namespace warpsim::report {

std::string as_utf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return std::string(bytes);
  return Json::parse(dump(bytes));
}

}  // namespace warpsim::report
