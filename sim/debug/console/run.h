// One run of what is being debugged, in a process group of its own, and the way to its engine.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "sim/debug/protocol.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::debug {

struct Target {
  // Called in a child process, once for each run. Its engine must be given this socket. Returns the exit status.
  std::function<int(const std::string& socket)> simulate;
  std::string input;  // The file that each run has as its standard input.
};

class Run {
 public:
  explicit Run(const Target& target);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  // Gives the order, and waits for the reply. Nothing if the run ends first. What the run prints meanwhile is passed
  // on, unless it is a replay. Ctrl-C asks the engine to stop, and a second one ends the run.
  std::optional<Reply> ask(const Order& order);

  // Once it has ended: as a shell gives it.
  [[nodiscard]] int status() const { return status_; }
  // The last place that it is known to have reached.
  [[nodiscard]] const std::optional<Position>& reached() const { return reached_; }

 private:
  // Its standard output and error, and a pipe that only the child itself holds, which closes when it ends.
  enum Pipe : uint8_t { out, err, alive, pipe_count };

  [[noreturn]] void be_child(const Target& target, const std::array<int, pipe_count>& ends) const;
  void pass_on_output(bool shown);
  void interrupt(bool again);
  std::optional<Reply> receive();
  void end();

  session::TemporaryFolder folder_;
  std::string socket_;
  std::optional<Channel> listener_;
  std::optional<Channel> engine_;
  std::array<int, pipe_count> pipes_{};
  pid_t child_ = 0;
  int status_ = 0;
  std::optional<Position> reached_;
};

}  // namespace warpsim::debug
