// What the debugger's two halves say to each other. The console, in `warpsim debug`, keeps whatever must outlive a run.
// The engine sits beside the device, in whichever process holds it, and is started afresh for each replay.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::debug {

// Only `warpsim debug` sets it: the path of the socket at which the console listens.
inline constexpr std::string_view socket_option = "--debugger";

struct WarpId {
  uint64_t launch = 0;
  uint64_t block = 0;
  uint32_t warp = 0;

  bool operator==(const WarpId&) const = default;
};

// A moment of the run, and the thread that is in focus there.
struct Position {
  uint64_t moment = 0;  // Counted from 1, and the same in every run.
  uint64_t digest = 0;  // Of all that has run, to tell whether a replay is faithful.
  WarpId warp;
  uint32_t lane = 0;
  bool timed = false;
  uint32_t sm = 0;
  uint64_t cycle = 0;  // Of that SM. It may be an idle one, before the moment's own.
};

// Watchpoints too.
struct Breakpoint {
  enum class Kind : uint8_t { kernel, line, address, operation, write, read, access };

  uint32_t number = 0;  // 0 for the place that `until` goes to.
  Kind kind = Kind::kernel;
  bool enabled = true;
  bool temporary = false;
  std::string description;
  std::string condition;
  std::string name;    // Of the kernel, the file, the operation, or the type of what is watched.
  uint64_t place = 0;  // The line, the code address, or the generic address of what is watched.
  uint64_t bytes = 0;
  WarpId owner;  // Whose shared or local memory is watched.
  uint32_t lane = 0;

  bool operator==(const Breakpoint&) const = default;
  [[nodiscard]] bool watches() const { return kind >= Kind::write; }
  [[nodiscard]] std::string title() const {
    if (number == 0) return "Arrived";
    return (watches() ? "Watchpoint " : "Breakpoint ") + std::to_string(number);
  }
};

// How far the run should go.
struct Goal {
  enum class Mode : uint8_t {
    forward,  // From `position`, by `count` units. For cycles, to its cycle.
    search,   // From the start to `position`, noting where each unit ends.
    replay,   // From the start to `position`. For cycles, to its cycle if that comes first.
  };
  enum class Unit : uint8_t { none, instruction, line, line_over_calls, cycle, breakpoint, function };

  Mode mode = Mode::forward;
  Unit unit = Unit::none;
  uint64_t count = 1;
  Position position;
  bool from_here = false;  // A breakpoint at `position` itself counts.
};

struct Order {
  enum class Kind : uint8_t { go, interrupt, view, define };

  Kind kind = Kind::go;
  Goal goal;
  std::vector<Breakpoint> breakpoints;  // To go: all of them. To define: the one whose place `text` gives.
  std::string view;
  std::string text;
};

struct Reply {
  enum class Kind : uint8_t {
    answer,
    refusal,
    stopped,
    faulted,      // Stopped, at a fault or a finding.
    interrupted,  // Stopped, short of the goal.
    progress,     // A launch has ended, and the run goes on.
  };

  Kind kind = Kind::answer;
  std::string text;
  Position position;
  std::vector<Breakpoint> breakpoints;  // The one that was defined, or hit.
  std::vector<Position> marks;          // After a search: the last that it noted, in order.
};

// One end of a socket, which it closes.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  // Each returns a descriptor, or -1 with errno set.
  static int listen_at(const std::string& path);
  static int connect_to(const std::string& path);

  // If the other end has gone, the next receive says so.
  template <class Message>
  void send(const Message& message) const;
  // Nothing once the other end has gone.
  template <class Message>
  [[nodiscard]] std::optional<Message> receive() const;
  // Whether `receive` would not have to wait.
  [[nodiscard]] bool ready() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace warpsim::debug
