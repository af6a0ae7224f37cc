// Captures. Checksums stop nearly all damage, so an input may also be what `zstd -dc` prints: the manifest and memory.
#include <algorithm>

#include "tests/fuzz/target.h"
#include "traces/capture/file.h"
#include "traces/capture/manifest.h"

namespace warpsim::fuzz {
namespace {

std::string packed(std::string_view plain) {
  const size_t end = std::min(plain.find('\n'), plain.size() - 1);
  capture::Capture capture = capture::from_manifest(plain.substr(0, end));
  capture.bytes = plain.substr(end + 1);
  return capture::to_bytes(capture);
}

void parse(std::string_view input) {
  const capture::Capture capture = capture::from_bytes(input.starts_with('{') ? packed(input) : std::string(input));
  exec::Environment environment(1U << 30U);
  capture::restore(capture, capture::program_of(capture, isa::CodeChoice::automatic), environment)->kernel(0);
}

const Target target("capture", parse);

}  // namespace
}  // namespace warpsim::fuzz
