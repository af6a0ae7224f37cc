// Reads what follows `break` or `watch`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "isa/names.h"
#include "sim/config/input.h"
#include "sim/debug/breakpoints.h"
#include "sim/debug/declarations.h"
#include "sim/debug/format.h"
#include "sim/debug/source.h"
#include "sim/debug/tokens.h"
#include "sim/report/kernel_name.h"

namespace warpsim::debug {
namespace {

using Kind = Breakpoint::Kind;

constexpr std::string_view pending =
    "Nothing that is loaded has it yet. It applies to any code that is loaded later.\n";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The condition for "3", or for "3,1" or "(3, 1, 0)", after one of the words that limit a breakpoint.
std::string condition_on(std::string_view word, std::string_view value) {
  if (value.starts_with('(') && value.ends_with(')')) value = value.substr(1, value.size() - 2);
  const std::vector<std::string> numbers = config::split(value, ',');
  if (numbers.size() > (word == "block" || word == "thread" ? 3 : 1) || !std::ranges::all_of(numbers, is_number))
    throw std::invalid_argument(fmt::format("{0} needs a number, as in `{0} 3`", word));
  if (numbers.size() == 1) return fmt::format("${} == {}", word, numbers.front());
  std::vector<std::string> tests;
  for (size_t axis = 0; axis < numbers.size(); ++axis)
    tests.push_back(fmt::format("{}Idx.{} == {}", word, "xyz"[axis], numbers[axis]));
  return fmt::format("{}", fmt::join(tests, " && "));
}

// Takes the like of "block 1 thread 33 if $r4 > 0" off the end of `text`, as one condition.
std::string take_condition(std::string_view& text) {
  constexpr std::array<std::string_view, 7> keywords{"if", "launch", "sm", "block", "warp", "thread", "lane"};
  std::vector<std::string_view> starts;
  const std::vector<std::string_view> tokens = tokens_of(text);
  for (size_t i = 0; i < tokens.size() && (starts.empty() || starts.back() != "if"); ++i) {
    const bool has_number = i + 1 < tokens.size() && (is_number(tokens[i + 1]) || tokens[i + 1] == "(");
    if (tokens[i] == "if" || (has_number && std::ranges::count(keywords, tokens[i]) != 0)) starts.push_back(tokens[i]);
  }
  std::vector<std::string> tests;
  for (; !starts.empty(); starts.pop_back()) {
    const auto start = static_cast<size_t>(starts.back().data() - text.data());
    const std::string_view value = config::trim(text.substr(start + starts.back().size()));
    if (value.empty()) throw std::invalid_argument("`if` needs a condition");
    const std::string condition = starts.size() == 1 ? std::string(value) : fmt::format("({})", value);
    tests.insert(tests.begin(), starts.back() == "if" ? condition : condition_on(starts.back(), value));
    text = config::trim(text.substr(0, start));
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

bool is_in(const Breakpoint& breakpoint, const isa::Kernel& kernel) {
  return std::ranges::any_of(sites_of(breakpoint, kernel), [](Site site) { return site != Site::none; });
}

// Calls `visit` with the thread's kernel and then the others of its module, until it returns true.
template <class Visit>
bool any_kernel(const Thread& thread, Visit visit) {
  if (visit(thread.kernel())) return true;
  const isa::Program& program = thread.request.kernel->module->program();
  for (size_t i = 0; i < program.kernels().size(); ++i) {
    try {
      if (program.kernels()[i].name != thread.kernel().signature.name && visit(program.lower(i))) return true;
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): one that cannot run has no place to stop.
    }
  }
  return false;
}

// As in gdb, a line with no code stands for the next that has some.
std::string define_line(Breakpoint& breakpoint, std::string_view file, std::string_view line, const Thread& thread) {
  const uint64_t wanted = config::at_place("the line", [&] { return config::parse_integer(line, 1, UINT32_MAX); });
  std::optional<uint64_t> nearest;
  bool has_file = false;
  any_kernel(thread, [&](const isa::Kernel& kernel) {
    for (uint32_t pc = 0; pc < kernel.code.size(); ++pc) {
      if (!names_file(file, file_of(kernel, pc))) continue;
      has_file = true;
      const uint64_t each = kernel.code[pc].source.line;
      if (each >= wanted) nearest = std::min(nearest.value_or(each), each);
    }
    return nearest == wanted;
  });
  const std::string_view name = file.substr(file.rfind('/') + 1);
  if (has_file && !nearest)
    throw std::invalid_argument(fmt::format("{} has no GPU code at line {} or after it", name, wanted));
  breakpoint.kind = Kind::line;
  breakpoint.name = file;
  breakpoint.place = nearest.value_or(wanted);
  breakpoint.description = fmt::format("{}:{}", name, breakpoint.place);
  if (!has_file) return std::string(pending);
  return nearest == wanted ? "" : fmt::format("Line {} has no code of its own.\n", wanted);
}

std::string define_kernel(Breakpoint& breakpoint, std::string_view name, const Thread& thread) {
  breakpoint.name = name;
  breakpoint.description = fmt::format("kernel {}", name);
  std::vector<std::string> known;
  for (const isa::Signature& each : thread.request.kernel->module->program().kernels()) {
    if (report::names_kernel(name, each.name)) return "";
    known.push_back(report::short_name(each.name));
  }
  const std::string hint = config::did_you_mean(name, known);
  return fmt::format("No kernel that is loaded has this name{}\n",
                     hint.empty() ? ". It applies to any that is loaded later." : hint);
}

// Only the source knows a device function's name. The place is its first line with code, inlined or not.
std::string define_function(Breakpoint& breakpoint, std::string_view name, const Thread& thread) {
  std::string remark = define_kernel(breakpoint, name, thread);
  const Declarations source(thread.kernel());
  const auto lines = source.lines_of_function(name);
  if (remark.empty() || !lines) return remark;
  const bool has_code = any_kernel(thread, [&](const isa::Kernel& kernel) {
    for (uint32_t pc = 0; pc < kernel.code.size(); ++pc) {
      const uint32_t line = kernel.code[pc].source.line;
      if (line >= lines->first && line <= lines->second && file_of(kernel, pc) == source.path()) return true;
    }
    return false;
  });
  if (!has_code) throw std::invalid_argument(fmt::format("{} has no GPU code, and host code is not debugged", name));
  define_line(breakpoint, source.path(), std::to_string(lines->first), thread);
  breakpoint.description = fmt::format("{} at {}", name, breakpoint.description);
  return "";
}

// "0x90" or "reduce+0x90".
std::string define_address(Breakpoint& breakpoint, std::string_view text, const Thread& thread) {
  const size_t plus = text.rfind('+');
  const std::string name(plus == std::string_view::npos ? thread.kernel().signature.name
                                                        : config::trim(text.substr(0, plus)));
  std::string remark = define_kernel(breakpoint, name, thread);
  breakpoint.kind = Kind::address;
  breakpoint.place = wrapped(parse_expression(text.substr(plus + 1), thread).value(thread));
  breakpoint.description = fmt::format("{}+{:#06x}", report::short_name(name), breakpoint.place);
  if (remark.empty() && !any_kernel(thread, [&](const isa::Kernel& kernel) { return is_in(breakpoint, kernel); }))
    throw std::invalid_argument(
        fmt::format("there is no instruction at {}; `disassemble` shows their addresses", breakpoint.description));
  return remark;
}

std::string define_place(Breakpoint& breakpoint, std::string_view text, const Thread& thread, uint32_t pc) {
  const size_t colon = text.rfind(':');
  const auto [word, rest] = first_word(text);
  if (text.empty()) return define_address(breakpoint, std::to_string(thread.kernel().code[pc].cost.address), thread);
  if (text.starts_with('*')) return define_address(breakpoint, text.substr(1), thread);
  if (colon != std::string_view::npos && is_number(text.substr(colon + 1)))
    return define_line(breakpoint, text.substr(0, colon), text.substr(colon + 1), thread);
  if (is_number(text)) {
    const std::string file = file_of(thread.kernel(), pc);
    if (file.empty()) throw std::invalid_argument("this code has no line numbers; nvcc gives them with -lineinfo");
    return define_line(breakpoint, file, text, thread);
  }
  if (word == "op" && !rest.empty()) {
    if (!isa::from_name<isa::Opcode>(rest.substr(0, rest.find('.'))))
      throw std::invalid_argument(fmt::format("no operation is called '{}'; `disassemble` shows their names", rest));
    breakpoint.kind = Kind::operation;
    breakpoint.name = rest;
    breakpoint.description = fmt::format("every {}", rest);
    return "";
  }
  if (!is_name(text)) throw std::invalid_argument(fmt::format("'{}' is not a line, a function or a *address", text));
  return define_function(breakpoint, text, thread);
}

// The address is worked out now, for the thread in focus. A pointer or a plain number is taken as an address.
void define_watch(Breakpoint& watchpoint, std::string_view text, const Thread& thread) {
  const auto [format, target] = format_and_rest(text);
  if (target.empty()) throw std::invalid_argument("say what to watch, as in `watch values[3]`");
  Expression object = parse_expression(target, thread);
  if (!object.address && target.find('$') != std::string_view::npos && object.pointee == nullptr &&
      object.type->bytes != sizeof(uint64_t))
    throw std::invalid_argument("only memory can be watched; for a register, give a breakpoint a condition");
  if (!object.address) object = object_at(object, object.pointee != nullptr ? *object.pointee : Element::named("i32"));
  const Format shown(format);
  const Element& type = shown.shown_as(*object.type);
  watchpoint.name = type.name;
  watchpoint.place = wrapped(object.address(thread));
  watchpoint.bytes = object.count == 0 ? type.bytes : object.count * object.type->bytes;
  watchpoint.description = target;
  static_cast<void>(thread.load(watchpoint.place, type));

  const isa::Space space = space_of(watchpoint.place);
  if (space == isa::Space::constant) throw std::invalid_argument("constant memory does not change during a launch");
  if (space == isa::Space::global) return;
  watchpoint.owner = id_of(thread.warp());
  watchpoint.lane = thread.lane;
  if (space == isa::Space::local) watchpoint.description += " of thread " + exec::text_of(thread.position());
  watchpoint.description += " in block " + exec::text_of(thread.warp().block().position());
}

}  // namespace

std::string define(Breakpoint& breakpoint, std::string_view text, const Thread& thread, uint32_t pc) {
  breakpoint.condition = take_condition(text);
  std::string remark;
  if (!breakpoint.description.empty()) {
    if (!text.empty()) throw std::invalid_argument(fmt::format("unexpected '{}'", text));
  } else if (breakpoint.watches()) {
    define_watch(breakpoint, text, thread);
  } else {
    remark = define_place(breakpoint, text, thread, pc);
  }
  // Names in the condition can be checked only in the kernel at hand.
  if (!breakpoint.condition.empty() && (breakpoint.watches() || is_in(breakpoint, thread.kernel())))
    parse_expression(breakpoint.condition, thread);
  return remark;
}

}  // namespace warpsim::debug
