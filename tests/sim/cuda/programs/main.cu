// Runs one case of a test program, or lists them.
#include "check.h"

int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto& [name, body] : cases) std::puts(name.c_str());
    return 0;
  }
  cases.at(argv[1])();
  return failures == 0 ? 0 : 3;
}
