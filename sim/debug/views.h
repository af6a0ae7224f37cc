// The commands that look at a stopped run, or move the focus within it. They run in the engine, and return their text.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/debug/format.h"
#include "sim/debug/moment.h"
#include "sim/debug/residents.h"

namespace warpsim::debug {

// A command as `help` lists it.
struct Synopsis {
  std::string_view name;     // "print", or "info warps".
  std::string_view aliases;  // For its last word, with spaces between. They win over whatever else starts so.
  std::string_view arguments;
  std::string_view meaning;
};

struct Stop {
  const Moment& moment;
  const Residents& residents;
  Position position;

  // Where `list` and `x` go on from.
  std::string listed_file;
  uint32_t next_line = 0;
  uint64_t next_address = 0;
  const Element* examined_type = nullptr;
  Format examined_format;

  // The one in focus.
  [[nodiscard]] Thread thread() const;
  // The instruction that the warp is at: its next, or the one at fault, or the last that it executed.
  [[nodiscard]] uint32_t pc_of(const exec::Warp& warp) const;
  [[nodiscard]] uint32_t pc() const;
};

struct View {
  Synopsis synopsis;
  // Throws std::invalid_argument.
  std::string (*show)(Stop& stop, std::string_view arguments);
};

std::span<const View> data_views();
std::span<const View> code_views();
std::span<const View> warp_views();
const View& view_named(std::string_view name);

// The thread in focus, its line and its next instruction.
std::string location_text(const Stop& stop);
// After a step by cycles, what the SM has issued.
std::string issues_text(const Stop& stop);

}  // namespace warpsim::debug
