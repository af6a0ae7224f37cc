// Writes the whole conformance suite as one PTX file: write_ptx FOLDER OUT.ptx
#include <fstream>
#include <span>

#include "tests/conformance/suite.h"

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 3) return 2;
  const warpsim::conformance::Suite suite(arguments[1]);
  return (std::ofstream(arguments[2]) << to_ptx(suite.batches()) << std::flush).good() ? 0 : 1;
}
