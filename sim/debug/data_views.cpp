// Registers, arguments and memory.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/text/syntax.h"
#include "sim/debug/declarations.h"
#include "sim/debug/expression.h"
#include "sim/debug/source.h"
#include "sim/debug/tokens.h"
#include "sim/debug/views.h"
#include "sim/report/wording.h"

namespace warpsim::debug {
namespace {

constexpr uint64_t most_printed = 256;

// Values in aligned rows, each after the label of its first.
template <class Label>
std::string rows(const std::vector<std::string>& values, Label label) {
  size_t width = 0;
  for (const std::string& value : values) width = std::max(width, value.size());
  const size_t per_row = width <= 11 ? 8 : width <= 24 ? 4 : 2;
  const size_t label_width = label((values.size() - 1) / per_row * per_row, values.size() - 1).size();
  std::string text;
  for (size_t first = 0; first < values.size(); first += per_row) {
    const size_t end = std::min(first + per_row, values.size());
    text += fmt::format("  {:<{}}", label(first, end - 1), label_width);
    for (size_t i = first; i < end; ++i) text += fmt::format(" {:>{}}", values[i], width + 1);
    text += '\n';
  }
  return text;
}

std::vector<std::string> elements_at(const Thread& thread, uint64_t address, uint64_t count, const Element& type,
                                     const Format& format) {
  std::vector<std::string> values;
  for (uint64_t i = 0; i < count; ++i) {
    try {
      values.push_back(format.text(thread.load(address + i * type.bytes, type), type));
    } catch (const std::invalid_argument&) {
      if (i == 0) throw;
      break;
    }
  }
  return values;
}

std::string value_text(const Expression& expression, const Thread& thread, const Format& format) {
  const Number value = expression.value(thread);
  const bool plain = format.letter == 0 && format.element == nullptr;
  return expression.pointee != nullptr && plain ? fmt::format("{:#x}", wrapped(value))
                                                : format.text(value, *expression.type);
}

// Lanes that are not active are in parentheses. In them, or in others, an expression may have no value.
std::string across_lanes(const Expression& expression, const Thread& thread, const Format& format) {
  std::vector<std::string> values;
  bool any = false;
  isa::for_each_bit(thread.warp_lanes(), [&](unsigned lane) {
    try {
      values.push_back(value_text(expression, thread.in_lane(lane), format));
      any = true;
    } catch (const std::invalid_argument&) {
      values.emplace_back("?");
    }
  });
  if (!any) return value_text(expression, thread, format);
  if (std::ranges::count(values, values.front()) == std::ssize(values))
    return fmt::format(" = {} in every lane\n", values.front());
  isa::for_each_bit(thread.warp_lanes() & ~thread.warp().active,
                    [&](unsigned lane) { values[lane] = "(" + values[lane] + ")"; });
  return ":\n" + rows(values, [](size_t first, size_t last) { return fmt::format("lanes {}-{}", first, last); });
}

std::string print_one(std::string_view text, const Thread& thread, const Format& format) {
  const Expression expression = parse_expression(text, thread);
  const Element& shown = format.shown_as(*expression.type);
  if (expression.count != 0) {
    const uint64_t count = std::max<uint64_t>(expression.count * expression.type->bytes / shown.bytes, 1);
    const auto values =
        elements_at(thread, wrapped(expression.address(thread)), std::min(count, most_printed), shown, format);
    return fmt::format("{} ({}x{}):\n{}{}", text, shown.name, count,
                       rows(values, [](size_t first, size_t) { return fmt::format("[{}]", first); }),
                       values.size() < count ? "  ...\n" : "");
  }
  const std::string title = expression.pointee != nullptr ? fmt::format("{} ({}*)", text, expression.pointee->name)
                                                          : fmt::format("{} ({})", text, shown.name);
  if (expression.by_lane && thread.resident != nullptr) return title + across_lanes(expression, thread, format);
  return fmt::format("{} = {}\n", title, value_text(expression, thread, format));
}

std::string print(Stop& stop, std::string_view arguments) {
  const auto [format, text] = format_and_rest(arguments);
  return print_one(text, stop.thread(), Format(format));
}

std::string examine(Stop& stop, std::string_view arguments) {
  const Thread thread = stop.thread();
  const auto [given, text] = format_and_rest(arguments);
  const Format format = given.empty() && text.empty() ? stop.examined_format : Format(given);
  if (format.letter == 'i') return view_named("disassemble").show(stop, std::to_string(format.count));
  if (!text.empty()) {
    const Expression start = decayed(parse_expression(text, thread));
    stop.next_address = wrapped(start.value(thread));
    stop.examined_type = start.pointee != nullptr ? start.pointee : &Element::named("i32");
  }
  if (stop.examined_type == nullptr) throw std::invalid_argument("say where, as in `x/8f values`");
  const Element& type = format.shown_as(*stop.examined_type);
  const uint64_t start = stop.next_address;
  const uint64_t count = std::max<uint64_t>(format.count, 1);
  const std::vector<std::string> values = elements_at(thread, start, count, type, format);
  stop.next_address += values.size() * type.bytes;
  stop.examined_format = format;
  return rows(values, [&](size_t first, size_t) { return thread.name_of(start + first * type.bytes) + ":"; }) +
         (values.size() < count ? "  The memory ends there.\n" : "");
}

std::string registers(Stop& stop, std::string_view arguments) {
  const Thread thread = stop.thread();
  std::string text;
  for (auto words = first_word(arguments); !words.first.empty(); words = first_word(words.second))
    text += print_one(fmt::format("{}{}", words.first.starts_with('$') ? "" : "$", words.first), thread, Format());
  if (!text.empty()) return text;

  text = fmt::format("In lane {}:\n", thread.lane);
  const isa::Registers& state = thread.warp().registers;
  for (const auto& [key, place] : registers_of(*thread.request.kernel)) {
    const isa::Operand operand{.kind = key.first, .index = key.second};
    text += fmt::format("  {:<5} ", isa::text::register_name(operand));
    if (operand.is_register()) {
      const uint32_t bits = state.files[isa::Slot::warp_rows][place].lane[thread.lane];
      text += fmt::format("{:#010x} {:>12} {:>15}\n", bits, static_cast<int32_t>(bits), std::bit_cast<float>(bits));
    } else {
      const isa::LaneMask lanes = state.masks[place] & thread.warp_lanes();
      text += fmt::format("{} {}\n", operand.is_predicate() ? "true in" : "holds",
                          lanes == 0 ? "no lane" : exec::numbered("lane", lanes));
    }
  }
  return text;
}

std::string kernel_arguments(Stop& stop, std::string_view /*arguments*/) {
  const Thread thread = stop.thread();
  const std::vector<std::string> names = Declarations(thread.kernel()).parameters();
  std::string text;
  for (size_t i = 0; i < names.size(); ++i)
    text += print_one(names[i].empty() ? fmt::format("arg{}", i) : names[i], thread, Format());
  return text.empty() ? "The kernel has no parameters.\n" : text;
}

std::string locals(Stop& stop, std::string_view /*arguments*/) {
  const Thread thread = stop.thread();
  std::string text;
  for (const std::string& name : Declarations(thread.kernel()).locals()) {
    try {
      text += fmt::format("  {} = {}\n", name, value_text(parse_expression(name, thread), thread, Format()));
    } catch (const std::invalid_argument&) {
      text += fmt::format("  {} = ?\n", name);
    }
  }
  return text.empty() ? "The source shows no locals. `info registers` lists the registers.\n"
                      : fmt::format("In lane {}, as worked out from their definitions:\n{}", thread.lane, text);
}

std::string memory(Stop& stop, std::string_view /*arguments*/) {
  const Thread thread = stop.thread();
  std::string text = "Global memory:\n";
  uint64_t listed = 0;
  for (const auto& [address, allocation] : thread.allocations) {
    // The C++ library's headers give a module dozens of empty objects.
    if (!exec::demangled(allocation->name).starts_with("_INTERNAL_") && ++listed <= most_printed)
      text += fmt::format("  {:#x} {:>13} bytes  {}\n", address, report::with_commas(allocation->size),
                          exec::demangled(allocation->name));
  }
  if (listed > most_printed) text += fmt::format("  and {} more\n", report::with_commas(listed - most_printed));
  if (thread.resident == nullptr) return text;
  exec::Launch& launch = thread.warp().block().launch();
  text += fmt::format("The block's shared memory: {}\n",
                      report::counted(launch.shared_end() - isa::abi::shared_start, "byte"));
  for (const isa::SharedVariable& variable : thread.request.kernel->shared_variables()) {
    text += fmt::format("  {:<14} {:>13} bytes  {}\n",
                        thread.name_of(generic_address(isa::Space::shared, variable.address)),
                        report::with_commas(variable.size), plain_name(variable.name));
  }
  return text + fmt::format("The thread's local memory: {}\nConstant memory: {}\n",
                            report::counted(launch.local_bytes_per_thread(), "byte"),
                            report::counted(launch.bank(isa::abi::module_bank).size(), "byte"));
}

constexpr std::array<View, 6> views{{
    {{"print", "p whatis ptype", "[/F] EXPRESSION",
      "A value, across the warp's lanes if they differ; see `help expressions`"},
     print},
    {{"x", "", "[/NFU] [ADDRESS]", "N values from memory in any space, as in x/8f values or x/4x shared"}, examine},
    {{"info registers", "r", "[NAME...]", "Every register of the lane in focus, or some across the lanes"}, registers},
    {{"info args", "", "", "The kernel's arguments"}, kernel_arguments},
    {{"info locals", "", "", "The kernel's variables that follow from the thread and the arguments"}, locals},
    {{"info memory", "", "", "The allocations, and the sizes of the other spaces"}, memory},
}};

}  // namespace

std::span<const View> data_views() { return views; }

}  // namespace warpsim::debug
