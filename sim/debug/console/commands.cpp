#include "sim/debug/console/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/tokens.h"
#include "sim/debug/views.h"
#include "sim/report/wording.h"

namespace warpsim::debug {
namespace {

using Kind = Breakpoint::Kind;
using Unit = Goal::Unit;

struct Command {
  Synopsis synopsis;
  void (*action)(Interpreter& interpreter, std::string_view arguments) = nullptr;  // Null for a view.
};

struct Group {
  std::string_view title;
  std::vector<Command> commands;
};

uint64_t count_in(std::string_view arguments) {
  return arguments.empty() ? 1 : config::parse_integer(arguments, 1, UINT32_MAX);
}

template <Unit unit>
void forward(Interpreter& interpreter, std::string_view arguments) {
  interpreter.navigator.forward(unit, count_in(arguments));
}

template <Unit unit>
void backward(Interpreter& interpreter, std::string_view arguments) {
  interpreter.navigator.backward(unit, count_in(arguments));
}

std::string summary_of(const Breakpoint& breakpoint) {
  constexpr std::array<std::string_view, 3> watches{"writes to ", "reads of ", "reads and writes of "};
  const auto watch = static_cast<size_t>(breakpoint.kind) - static_cast<size_t>(Kind::write);
  return fmt::format("{}: {}{}{}{}{}{}\n", breakpoint.title(), breakpoint.watches() ? watches.at(watch) : "",
                     breakpoint.description, breakpoint.condition.empty() ? "" : " if ", breakpoint.condition,
                     breakpoint.temporary ? ", once" : "", breakpoint.enabled ? "" : " (disabled)");
}

template <Kind kind, bool temporary = false>
void add_breakpoint(Interpreter& interpreter, std::string_view arguments) {
  Navigator& navigator = interpreter.navigator;
  navigator.breakpoints.push_back(
      navigator.define({.number = interpreter.last_breakpoint + 1, .kind = kind, .temporary = temporary}, arguments));
  ++interpreter.last_breakpoint;
  fmt::print("{}", summary_of(navigator.breakpoints.back()));
}

// Steps stop at the warp's own breakpoints, so this is an endless step with one more.
void until(Interpreter& interpreter, std::string_view place) {
  if (place.empty()) throw std::invalid_argument("say where, as in `until 12`");
  Navigator& navigator = interpreter.navigator;
  navigator.breakpoints.push_back(navigator.define({}, place));
  navigator.forward(Unit::instruction, UINT64_MAX);
  navigator.breakpoints.pop_back();
}

Breakpoint& breakpoint_numbered(Navigator& navigator, std::string_view word) {
  const auto found =
      std::ranges::find(navigator.breakpoints, config::parse_integer(word, 1, UINT32_MAX), &Breakpoint::number);
  if (found == navigator.breakpoints.end()) throw std::invalid_argument(fmt::format("there is no breakpoint {}", word));
  return *found;
}

// Those that are numbered, or else all.
std::vector<uint32_t> chosen(Navigator& navigator, std::string_view arguments) {
  std::vector<uint32_t> numbers;
  for (auto words = first_word(arguments); !words.first.empty(); words = first_word(words.second))
    numbers.push_back(breakpoint_numbered(navigator, words.first).number);
  if (numbers.empty()) std::ranges::transform(navigator.breakpoints, std::back_inserter(numbers), &Breakpoint::number);
  return numbers;
}

void remove(Interpreter& interpreter, std::string_view arguments) {
  const std::vector<uint32_t> numbers = chosen(interpreter.navigator, arguments);
  std::erase_if(interpreter.navigator.breakpoints,
                [&](const Breakpoint& each) { return std::ranges::count(numbers, each.number) != 0; });
}

template <bool enabled>
void enable(Interpreter& interpreter, std::string_view arguments) {
  const std::vector<uint32_t> numbers = chosen(interpreter.navigator, arguments);
  for (Breakpoint& each : interpreter.navigator.breakpoints) {
    if (std::ranges::count(numbers, each.number) != 0) each.enabled = enabled;
  }
}

void condition(Interpreter& interpreter, std::string_view arguments) {
  const auto [number, test] = first_word(arguments);
  Breakpoint& breakpoint = breakpoint_numbered(interpreter.navigator, number);
  breakpoint = interpreter.navigator.define(breakpoint, test.empty() ? "" : fmt::format("if {}", test));
  fmt::print("{}", summary_of(breakpoint));
}

void list_breakpoints(Interpreter& interpreter, std::string_view /*arguments*/) {
  if (interpreter.navigator.breakpoints.empty()) fmt::print("There are no breakpoints or watchpoints.\n");
  for (const Breakpoint& each : interpreter.navigator.breakpoints) fmt::print("{}", summary_of(each));
}

void display(Interpreter& interpreter, std::string_view arguments) {
  Navigator& navigator = interpreter.navigator;
  fmt::print("{}: {}", navigator.displays.size() + 1, navigator.view("print", arguments));
  navigator.displays.emplace_back(arguments);
}

void undisplay(Interpreter& interpreter, std::string_view arguments) {
  std::vector<std::string>& displays = interpreter.navigator.displays;
  if (arguments.empty() || displays.empty()) return displays.clear();
  displays.erase(displays.begin() + static_cast<ptrdiff_t>(config::parse_integer(arguments, 1, displays.size()) - 1));
}

// gdb's scripts end the text with a \n.
void echo(Interpreter& /*interpreter*/, std::string_view text) {
  fmt::print("{}\n", text.ends_with("\\n") ? text.substr(0, text.size() - 2) : text);
}

// gdb's scripts often start by turning off what this debugger never does.
void set(Interpreter& /*interpreter*/, std::string_view arguments) {
  constexpr std::array harmless{"pagination", "confirm", "width", "height", "breakpoint"};
  if (std::ranges::count(harmless, first_word(arguments).first) == 0)
    throw std::invalid_argument("nothing can be changed, since the run must repeat");
}

void help(Interpreter& interpreter, std::string_view topic);

std::vector<Command> commands_of(std::span<const View> views) {
  std::vector<Command> commands;
  for (const View& view : views) commands.push_back({view.synopsis});
  return commands;
}

const std::vector<Group>& groups() {
  static const std::vector<Group> all{
      {"Moving",
       {{{"run", "r", "", "From the start to the first breakpoint"},
         [](Interpreter& it, std::string_view) { it.navigator.run(); }},
        {{"start", "starti", "", "From the start to the first instruction"},
         [](Interpreter& it, std::string_view) { it.navigator.start(); }},
        {{"continue", "c", "[N]", "To the next breakpoint, watchpoint or fault, or to the Nth"},
         forward<Unit::breakpoint>},
        {{"step", "s", "[N]", "The warp in focus, to another source line"}, forward<Unit::line>},
        {{"next", "n", "[N]", "The same, over any calls"}, forward<Unit::line_over_calls>},
        {{"stepi", "si nexti ni", "[N]", "The warp in focus, by one instruction"}, forward<Unit::instruction>},
        {{"cycle", "cy stepc sc", "[N]", "The SM in focus, by one cycle"}, forward<Unit::cycle>},
        {{"until", "u advance", "PLACE", "The warp in focus, until it comes there or exits"}, until},
        {{"finish", "fin", "", "Out of the function, or from the kernel itself to the end of the launch"},
         forward<Unit::function>}}},
      {"Moving back",
       {{{"reverse-continue", "rc", "[N]", "To the last breakpoint or watchpoint before this"},
         backward<Unit::breakpoint>},
        {{"reverse-step", "rs back", "[N]", "The warp in focus, to the start of its last source line"},
         backward<Unit::line>},
        {{"reverse-next", "rn", "[N]", "The same, over any calls"}, backward<Unit::line_over_calls>},
        {{"reverse-stepi", "rsi reverse-nexti rni", "[N]", "The warp in focus, by one instruction"},
         backward<Unit::instruction>},
        {{"reverse-cycle", "rcy", "[N]", "The SM in focus, by one cycle"}, backward<Unit::cycle>}}},
      {"Stopping",
       {{{"break", "b br", "[PLACE] [WHEN]", "Stop at a line, function or instruction; see `help places`"},
         add_breakpoint<Kind::kernel>},
        {{"tbreak", "tb", "[PLACE] [WHEN]", "The same, once"}, add_breakpoint<Kind::kernel, true>},
        {{"watch", "wa", "[/F] MEMORY [WHEN]", "Stop after a write, as in `watch out[3]` or `watch shared[0]@32`"},
         add_breakpoint<Kind::write>},
        {{"rwatch", "", "[/F] MEMORY [WHEN]", "Stop after a read"}, add_breakpoint<Kind::read>},
        {{"awatch", "", "[/F] MEMORY [WHEN]", "Stop after either"}, add_breakpoint<Kind::access>},
        {{"condition", "", "N [EXPRESSION]", "Replace a breakpoint's condition"}, condition},
        {{"delete", "d", "[N...]", "Remove breakpoints, or all of them"}, remove},
        {{"disable", "dis", "[N...]", "Turn them off"}, enable<false>},
        {{"enable", "", "[N...]", "Turn them on again"}, enable<true>},
        {{"info breakpoints", "b watchpoints", "", "List them"}, list_breakpoints}}},
      {"Data", commands_of(data_views())},
      {"Code", commands_of(code_views())},
      {"Warps and the focus", commands_of(warp_views())},
      {"The rest",
       {{{"display", "", "[/F] EXPRESSION", "Print it at every stop"}, display},
        {{"undisplay", "", "[N]", "No longer"}, undisplay},
        {{"source", "", "FILE", "Carry out the commands in a file"},
         [](Interpreter& it, std::string_view path) { it.source(std::string(path)); }},
        {{"echo", "", "[TEXT]", "Print a line"}, echo},
        {{"set", "", "SETTING", "Ignored, for gdb's pagination, confirm, width, height and breakpoint"}, set},
        {{"help", "h", "[COMMAND|TOPIC]", "This list; or one command, `places` or `expressions`"}, help},
        {{"quit", "q exit", "", "End the run and leave"},
         [](Interpreter& it, std::string_view) { it.quitting = true; }}}}};
  return all;
}

// The commands whose names are `prefix` and one more word, which starts with `part`.
std::vector<const Command*> candidates(std::string_view prefix, std::string_view part) {
  std::vector<const Command*> found;
  for (const Group& group : groups()) {
    for (const Command& command : group.commands) {
      const std::string_view name = command.synopsis.name;
      if (name.substr(0, name.find(' ') + 1) == prefix && name.substr(prefix.size()).starts_with(part))
        found.push_back(&command);
    }
  }
  return found;
}

std::vector<std::string> last_words(const std::vector<const Command*>& commands) {
  std::vector<std::string> words;
  for (const Command* command : commands)
    words.emplace_back(command->synopsis.name.substr(command->synopsis.name.find(' ') + 1));
  return words;
}

bool is_info(std::string_view word) { return !word.empty() && std::string_view("info").starts_with(word); }

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t/$*("));
  line = config::trim(line.substr(word.size()));
  return word;
}

// Takes a command's name off the front of the line. Any start of a word will do, if no other has it.
const Command& take_command(std::string_view& line, std::string_view prefix = "") {
  std::string_view word = take_word(line);
  if (word == "cuda" && !line.empty())
    word = take_word(line);  // As in cuda-gdb's `cuda thread 3` and `info cuda warps`.
  if (prefix.empty() && is_info(word)) return take_command(line, "info ");
  for (const Command* command : candidates(prefix, "")) {
    const bool is_alias = !word.empty() && std::ranges::count(config::split(command->synopsis.aliases, ' '), word) != 0;
    if (is_alias || command->synopsis.name.substr(prefix.size()) == word) return *command;
  }
  const std::vector<const Command*> found = candidates(prefix, word);
  if (found.size() == 1) return *found.front();
  const std::string typed(config::trim(fmt::format("{}{}", prefix, report::fitted(word, 40))));
  if (!found.empty() && !typed.empty())
    throw std::invalid_argument(fmt::format("'{}' could be {}", typed, fmt::join(last_words(found), ", ")));
  const std::string hint = config::did_you_mean(word, last_words(candidates(prefix, "")));
  throw std::invalid_argument(fmt::format("there is no command '{}'{}", typed, hint.empty() ? "; try `help`" : hint));
}

void print_synopsis(const Synopsis& synopsis) {
  const std::string_view alias = synopsis.name.starts_with("info") ? "" : first_word(synopsis.aliases).first;
  fmt::print("  {:<36} {}\n",
             fmt::format("{}{}{} {}", synopsis.name, alias.empty() ? "" : ", ", alias, synopsis.arguments),
             synopsis.meaning);
}

void help(Interpreter& /*interpreter*/, std::string_view topic) {
  if (topic == "places") {
    fmt::print(
        "A PLACE is one of these, or else the instruction in focus:\n"
        "  12, reduce.cu:12       A line. Each warp stops when it comes to it\n"
        "  reduce                 A kernel: once for each launch, or with a condition for each warp that meets it\n"
        "  warp_sum               A device function in the kernel's file, at its first line\n"
        "  *0x90, *reduce+0x90    An instruction, by the address that `disassemble` shows\n"
        "  op st.shared           Every instruction whose name starts so\n"
        "WHEN is any of these, in a row. It must hold for one of the warp's lanes, which gets the focus:\n"
        "  block 3   block 1,2   thread 33   thread 0,1   warp 1   lane 0   sm 2   launch 5   if EXPRESSION\n");
  } else if (topic == "expressions") {
    fmt::print(
        "C's operators, casts and indexing, over these names:\n"
        "  $r4 $r2:3 $ur0 $p0 $up0 $b0    Registers. $r4.f32 reads the bits as another type\n"
        "  threadIdx.x blockIdx.y blockDim.x gridDim.x, and as single numbers $thread $block $warp $lane\n"
        "  gl_LocalInvocationID.x, get_global_id(0) and the like\n"
        "  $sm $cycle $launch $pc $active\n"
        "  The kernel's parameters, also as arg0, arg1...; its variables in memory; a launch file's buffers\n"
        "  Its constants, and those of its locals that `info locals` can work out\n"
        "  $shared $local $constant       The starts of those spaces, as pointers to int; $c0 to $c4 are the banks\n"
        "  (shared float*)$r2             An address in shared, or local, memory\n"
        "  values[8]@4                    An array of 4 elements from there\n"
        "The $ may be left out unless the program has the same name.\n"
        "/F is x, d, u, t (binary), f or c, with a size b, h, w or g; or a type such as f16.\n");
  } else if (!topic.empty() && !is_info(topic)) {
    print_synopsis(take_command(topic).synopsis);
  } else {
    for (const Group& group : groups()) {
      fmt::print("{}:\n", group.title);
      for (const Command& command : group.commands) print_synopsis(command.synopsis);
    }
    fmt::print("Any start of a command will do. An empty line repeats a step, and Ctrl-C stops a run.\n");
  }
}

// As in gdb, an empty line repeats a move, and carries on with `list` and `x`.
std::string repetition_of(const Command& command, std::string_view line) {
  const std::string_view name = command.synopsis.name;
  if (name == "list" || name == "x") return std::string(name);
  return std::string(command.synopsis.arguments == "[N]" && name != "undisplay" ? line : "");
}

}  // namespace

void Interpreter::execute(std::string_view line) {
  line = config::trim(line);
  if (line.empty() || line.starts_with('#')) return;
  repeated.clear();
  std::string_view arguments = line;
  const Command& command = take_command(arguments);
  const Synopsis& synopsis = command.synopsis;
  config::at_place(std::string(synopsis.name), [&] {
    if (synopsis.arguments.empty() && !arguments.empty()) throw std::invalid_argument("nothing may follow it");
    command.action != nullptr ? command.action(*this, arguments)
                              : fmt::print("{}", navigator.view(synopsis.name, arguments));
  });
  repeated = repetition_of(command, line);
}

void Interpreter::echo_and_execute(std::string_view line) {
  line = config::trim(line);
  if (!line.empty() && !line.starts_with('#')) fmt::print("{}{}\n", prompt, line);
  execute(line);
}

void Interpreter::source(const std::string& path) {
  constexpr unsigned deepest = 10;
  if (script_depth_ == deepest) throw std::invalid_argument(fmt::format("scripts may be {} deep at most", deepest));
  const std::vector<std::string> lines = config::split(config::read_text_file(path), '\n');
  const auto leave = [](unsigned* depth) { --*depth; };
  const std::unique_ptr<unsigned, decltype(leave)> within(&++script_depth_, leave);
  for (size_t i = 0; i < lines.size() && !quitting && !navigator.interrupted; ++i)
    config::at_place(fmt::format("{}:{}", path, i + 1), [&] { echo_and_execute(lines[i]); });
}

std::vector<std::string> completions(std::string_view earlier, std::string_view part) {
  earlier = config::trim(earlier);
  if (is_info(earlier)) return last_words(candidates("info ", part));
  if (!earlier.empty() && earlier != "help") return {};
  std::vector<std::string> words = last_words(candidates("", part));
  if (std::string_view("info").starts_with(part)) words.emplace_back("info");
  return words;
}

}  // namespace warpsim::debug
