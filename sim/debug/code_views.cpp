// Where the focus is, and the source and instructions around it.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/declarations.h"
#include "sim/debug/source.h"
#include "sim/debug/tokens.h"
#include "sim/debug/views.h"
#include "sim/report/wording.h"

namespace warpsim::debug {
namespace {

using Status = exec::Warp::Status;

constexpr uint32_t lines_listed = 10;
constexpr size_t widest_line = 200;

std::string where(Stop& stop, std::string_view /*arguments*/) {
  constexpr size_t most_listed = 20;
  std::string text = location_text(stop);
  const Thread thread = stop.thread();
  if (thread.resident == nullptr) return text;
  const std::span<const uint32_t> calls = stop.residents.calls.of(thread.warp(), thread.lane);
  for (size_t frame = 1; frame <= calls.size(); ++frame) {
    const uint32_t pc = calls[calls.size() - frame];
    if (frame < most_listed || frame == calls.size()) {
      text += fmt::format(
          "#{:<2} called from {}\n", frame,
          file_of(thread.kernel(), pc).empty() ? place_of(thread.kernel(), pc) : line_text(thread.kernel(), pc));
    } else if (frame == most_listed) {
      text += "...\n";
    }
  }
  return text;
}

std::string file_named(const isa::Kernel& kernel, std::string_view typed) {
  const auto found =
      std::ranges::find_if(kernel.files, [&](const std::string& path) { return names_file(typed, path); });
  return found != kernel.files.end() ? *found : std::string(typed);
}

std::string list(Stop& stop, std::string_view arguments) {
  const isa::Kernel& kernel = stop.thread().kernel();
  if (is_name(arguments) && arguments.find(':') == std::string_view::npos) {
    const Declarations source(kernel);
    const auto lines = source.lines_of_function(arguments);
    if (!lines) throw std::invalid_argument(fmt::format("the kernel's file has no function called '{}'", arguments));
    return list(stop, fmt::format("{}:{},{}", source.path(), lines->first, lines->second));
  }
  const std::string current_file = file_of(kernel, stop.pc());
  const uint32_t current = kernel.code[stop.pc()].source.line;
  const size_t colon = arguments.rfind(':');
  std::string file =
      colon != std::string_view::npos ? file_named(kernel, arguments.substr(0, colon)) : stop.listed_file;
  if (file.empty()) file = current_file;
  if (file.empty()) throw std::invalid_argument("this code has no line numbers; `disassemble` shows it");
  const std::vector<std::string>& lines = lines_of(file);
  if (lines.empty()) throw std::invalid_argument(file + " cannot be read");
  stop.listed_file = file;

  const std::vector<std::string> range = config::split(arguments.substr(colon + 1), ',');
  const auto number = [](const std::string& text) {
    return config::at_place("the line", [&] { return config::parse_integer(text, 1, UINT32_MAX); });
  };
  const auto around = [](uint64_t line) { return std::max<uint64_t>(line, lines_listed / 2 + 1) - lines_listed / 2; };
  uint64_t first = stop.next_line != 0 ? stop.next_line : around(current);
  if (!arguments.empty()) first = range.size() > 1 ? number(range[0]) : around(number(range[0]));
  if (first > lines.size())
    throw std::invalid_argument(fmt::format("the file has {}", report::counted(lines.size(), "line")));
  const uint64_t last =
      std::min<uint64_t>(range.size() > 1 ? number(range[1]) : first + lines_listed - 1, lines.size());
  if (last < first) throw std::invalid_argument("the last line comes before the first");

  std::string text;
  for (uint64_t line = first; line <= last; ++line) {
    const bool is_current = line == current && stop.listed_file == current_file && stop.thread().resident != nullptr;
    text += fmt::format("{:2} {:<4} {}\n", is_current ? "=>" : "", line, report::fitted(lines[line - 1], widest_line));
  }
  stop.next_line = static_cast<uint32_t>(last + 1);
  return text;
}

std::string disassemble(Stop& stop, std::string_view arguments) {
  const Thread thread = stop.thread();
  const isa::Kernel& kernel = thread.kernel();
  const uint32_t current = stop.pc();
  size_t first = 0;
  size_t end = kernel.code.size();
  if (arguments != "all") {
    constexpr uint64_t usual = 8;
    const uint64_t reach = arguments.empty() ? usual : config::parse_integer(arguments, 0, UINT32_MAX);
    first = current - std::min<uint64_t>(current, reach);
    end = std::min<uint64_t>(end, current + reach + 1);
  }
  std::string text;
  for (auto pc = static_cast<uint32_t>(first); pc < end; ++pc) {
    const bool new_line = pc == first || kernel.code[pc].source != kernel.code[pc - 1].source;
    if (new_line && !file_of(kernel, pc).empty()) text += line_text(kernel, pc) + "\n";
    text +=
        fmt::format("{:2} {}\n", pc == current && thread.resident != nullptr ? "=>" : "", instruction_text(kernel, pc));
  }
  return text;
}

constexpr std::array<View, 3> views{{
    {{"where", "bt backtrace frame f", "", "The thread in focus, its line, its next instruction and its callers"},
     where},
    {{"list", "l", "[[FILE:]LINE[,LAST]]",
      "Source lines: these, a function's, or those around the focus or after the last"},
     list},
    {{"disassemble", "disas", "[N|all]", "The instructions within 8, or N, of the next; or the whole kernel"},
     disassemble},
}};

}  // namespace

std::span<const View> code_views() { return views; }

const View& view_named(std::string_view name) {
  for (const std::span<const View> group : {data_views(), code_views(), warp_views()}) {
    const auto found = std::ranges::find(group, name, [](const View& view) { return view.synopsis.name; });
    if (found != group.end()) return *found;
  }
  throw std::logic_error(fmt::format("there is no view called {}", name));
}

Thread Stop::thread() const {
  const exec::Warp* const warp = residents.find(position.warp);
  if (warp == nullptr) return moment.thread;
  return {moment.thread.memory,
          moment.thread.allocations,
          moment.thread.macros,
          warp->block().launch().request(),
          position.warp.launch,
          position.cycle,
          warp,
          position.lane};
}

uint32_t Stop::pc_of(const exec::Warp& warp) const {
  if (warp.status == Status::stuck) return warp.parked().front().pc - 1;
  if (warp.status == Status::at_barrier || warp.status == Status::exited) return warp.pc - 1;
  return moment.kind == Moment::Kind::fault && moment.thread.resident == &warp ? moment.pc : warp.pc;
}

uint32_t Stop::pc() const { return thread().resident != nullptr ? pc_of(thread().warp()) : 0; }

std::string location_text(const Stop& stop) {
  const Thread thread = stop.thread();
  const std::string launch = fmt::format("Launch {} of {}", thread.launch, title_of(thread.kernel()));
  if (thread.resident == nullptr) return launch + " has ended\n";
  const exec::Warp& warp = thread.warp();
  std::string text = fmt::format("{}, block {}, warp {}, thread {}", launch, exec::text_of(warp.block().position()),
                                 warp.index(), exec::text_of(thread.position()));
  if (stop.position.timed) text += fmt::format(", on SM {} in cycle {}", stop.position.sm, stop.position.cycle);
  text += fmt::format("\n{}\n", line_text(thread.kernel(), stop.pc()));
  if (warp.status == Status::exited) return text + "The warp has exited\n";
  if (warp.status == Status::at_barrier || warp.status == Status::stuck)
    return text + fmt::format("The warp waits {}\n", exec::waits_of(warp.block(), warp));
  const std::string lanes =
      warp.active == thread.warp_lanes() ? "" : fmt::format("    (in {})", exec::numbered("lane", warp.active));
  return text + fmt::format("=> {}{}\n", instruction_text(thread.kernel(), stop.pc()), lanes);
}

}  // namespace warpsim::debug
