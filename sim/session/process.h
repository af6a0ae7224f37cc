// Runs another program, with no shell.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace warpsim::session {

struct Process {
  std::vector<std::string> argv;                   // argv[0] is looked for on PATH.
  std::map<std::string, std::string> environment;  // Over ours.
  bool stdout_to_stderr = false;
  std::vector<int> files;  // Descriptors of ours, which become its 3, 4 and so on.
};

struct ProcessEnd {
  int status = 0;  // As a shell gives it: 128 + `signal`, if there was one.
  int signal = 0;
};

// Waits for it. Meanwhile a signal that would end us goes to it instead, so that we outlive it and can clean up.
// Throws std::invalid_argument if it cannot be started.
ProcessEnd run_process(const Process& process);

}  // namespace warpsim::session
