// Child processes, which end when their parent does, however it ends. So a killed sweep leaves nothing running.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace warpsim::sweep {

inline constexpr int signal_status = 128;

// The path of the running program.
const std::string& own_program();

// Calls `work` for each number below `count`, in a process of its own, `at_once` at a time. Calls `done` here as each
// ends, and ends the rest if that returns false. Throws std::runtime_error, and ends them too, if `work` throws.
void run_in_children(size_t count, size_t at_once, const std::function<void(size_t)>& work,
                     const std::function<bool(size_t)>& done);

// Makes the file this process's stream with that number.
void redirect(int stream, const std::string& path);

// Starts a program, found on PATH, with no shell. `set_up` is called in the child first.
pid_t start_command(const std::vector<std::string>& argv, const std::function<void()>& set_up);
// Also waits for it, and returns its shell_status.
int run_command(const std::vector<std::string>& argv, const std::function<void()>& set_up);
// Of what waitpid gave: 128 and more for a signal, and 127 for a program that could not be started.
int shell_status(int wait_status);

struct Output {
  int status = 0;
  std::string text;
  std::string errors;
};
Output output_of(const std::vector<std::string>& argv);

}  // namespace warpsim::sweep
