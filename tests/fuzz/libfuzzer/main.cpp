// libFuzzer's way into the one target that is linked with it.
#include <cstddef>
#include <cstdint>

#include "tests/fuzz/target.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  warpsim::fuzz::Target::all().front()->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
