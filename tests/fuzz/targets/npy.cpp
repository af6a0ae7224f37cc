// NumPy's .npy files.
#include "sim/cli/launch/npy.h"

#include <fstream>

#include "sim/session/temporary_folder.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void parse(std::string_view input) {
  static const session::TemporaryFolder folder;
  const std::string path = folder.path() + "/input.npy";
  std::ofstream(path, std::ios::binary) << input;
  static_cast<void>(cli::read_npy(path).contents());
}

const Target target("npy", parse);

}  // namespace
}  // namespace warpsim::fuzz
