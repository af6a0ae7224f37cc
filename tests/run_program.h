// Runs a program as a user would, with no shell, and keeps what it prints.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "sim/config/input.h"
#include "tests/scratch_folder.h"

namespace warpsim {

struct Outcome {
  int status = -1;  // Stays so if the program could not start, or was ended by a signal.
  std::string out;
  std::string err;
};

// argv[0] is looked for on PATH.
inline Outcome run_program(std::vector<std::string> argv) {
  const ScratchFolder folder;
  const std::string out = folder.write("out", "");
  const std::string err = folder.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_APPEND, 0);
  std::vector<char*> words;
  for (std::string& word : argv) words.push_back(word.data());
  words.push_back(nullptr);

  pid_t child = 0;
  int status = 0;
  const bool exited = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0 &&
                      waitpid(child, &status, 0) == child && WIFEXITED(status);
  posix_spawn_file_actions_destroy(&actions);
  return {exited ? WEXITSTATUS(status) : -1, config::read_file(out), config::read_file(err)};
}

}  // namespace warpsim
