// Linked by scripts/record-workloads with --wrap=main: runs a program ROUNDS times in one process.
#include <cstdlib>

extern "C" int __real_main(int argc, char** argv);

extern "C" int __wrap_main(int argc, char** argv) {
  const char* rounds = std::getenv("ROUNDS");
  int status = 0;
  for (int left = rounds ? std::atoi(rounds) : 1; left > 0 && status == 0; --left) status = __real_main(argc, argv);
  return status;
}
