// debugPrintfEXT, by way of the runtime's printf. The format and its arguments are both put on the stack.
#include <fmt/core.h>

#include <algorithm>

#include "isa/passes/traits.h"
#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

constexpr size_t longest_format = 4096;

// A vector, as in %v3f, becomes its components with commas between. Each message is a line.
std::string plain_format(std::string_view format) {
  std::string plain;
  for (size_t start = format.find('%'); start != std::string_view::npos; start = format.find('%')) {
    const size_t end = std::min(format.find_first_not_of("-+ #0123456789.vl", start + 1), format.size() - 1) + 1;
    std::string conversion(format.substr(start, end - start));
    // Vulkan's layers spell a 64-bit integer %ul as well as %lu.
    const bool trailing_size = conversion.ends_with('u') && format.substr(end).starts_with('l');
    if (trailing_size) conversion.insert(conversion.end() - 1, 'l');
    int count = 1;
    if (const size_t vector = conversion.find('v'); vector != std::string::npos && vector + 1 < conversion.size()) {
      count = std::clamp(conversion[vector + 1] - '0', 1, 4);
      conversion.erase(vector, 2);
    }
    plain += format.substr(0, start);
    for (int index = 0; index < count; ++index) plain += index == 0 ? conversion : ", " + conversion;
    format.remove_prefix(end + (trailing_size ? 1 : 0));
  }
  plain += format;
  return plain.ends_with('\n') ? plain : plain + '\n';
}

// Returns their generic address. Each is aligned to its size.
Arg put_on_stack(Translator& t, const Scalars& values) {
  passes::Function& function = t.function();
  const uint32_t start = function.add_to_frame(0, sizeof(uint64_t));
  for (In value : values) {
    const uint32_t offset = function.add_to_frame(value.bits() / 8, value.bits() / 8);
    t.emit({Opcode::st,
            {Modifier::local},
            {passes::bit_type_of(value.bits())},
            {},
            {passes::stack_pointer, passes::zero, t.number(offset), value.arg()}});
  }
  return t.compute(Opcode::cvta, Type::u64, {Arg(t.add(passes::stack_pointer, t.number(start))[0], passes::zero)},
                   {Modifier::local});
}

}  // namespace

void print(Translator& t) {
  const std::string format = plain_format(t.module().definition(t.statement()[0], Op::OpString).text(0));
  if (format.size() > longest_format) fail(fmt::format("a format may have at most {} bytes", longest_format));
  std::vector<uint32_t> words(format.size() / sizeof(uint32_t) + 1);
  format.copy(reinterpret_cast<char*>(words.data()), format.size());
  Scalars letters;
  for (const uint32_t word : words) letters.push_back(t.word(t.number(word)));

  Scalars arguments;
  for (size_t index = 1; index < t.operand_count(); ++index) {
    for (In value : t.scalars(index)) {
      arguments.push_back(is_float(value.type())       ? value.to(Type::f64)
                          : value.type() == Type::pred ? value.to(Type::u32)
                                                       : value.widened());
    }
  }
  const Arg text = put_on_stack(t, letters);
  const Arg list = put_on_stack(t, arguments);
  t.emit({Opcode::syscall, {Modifier::vprintf}, {}, {t.function().fresh()}, {text[0], text[1], list[0], list[1]}});
}

}  // namespace warpsim::isa::spirv
