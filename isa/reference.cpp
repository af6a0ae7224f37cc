// The reference to the instruction set, generated from its definitions.
#include "isa/reference.h"

#include <fmt/core.h>

#include "isa/definition.h"
#include "isa/names.h"

namespace warpsim::isa {
namespace {

// The names of the enumerators that are `wanted`, as code.
template <class Enum>
std::string names_where(auto wanted) {
  std::string text;
  for (unsigned i = 0; !name_of(static_cast<Enum>(i)).empty(); ++i) {
    if (wanted(static_cast<Enum>(i))) (text += text.empty() ? "" : " ") += name_of(static_cast<Enum>(i));
  }
  return text.empty() ? text : '`' + text + '`';
}

std::string row_of(const Definition& definition) {
  const Types types = types_of(definition.opcode);
  return fmt::format("| `{}{}{}` | {} | {} | {} |\n", name_of(definition.opcode),
                     definition.operands.empty() ? "" : " ", definition.operands, definition.summary,
                     names_where<Modifier>([&](Modifier modifier) { return definition.modifiers.has(modifier); }),
                     names_where<Type>([&](Type type) { return type != Type::none && types.has(type); }));
}

}  // namespace

std::string reference() {
  std::string page;
  for (const Family* family : families()) {
    page +=
        fmt::format("### {}\n\n| Operation | Meaning | Modifiers | First type |\n|---|---|---|---|\n", family->title);
    for (const Definition& definition : family->definitions) page += row_of(definition);
    page += '\n';
  }
  const auto all = [](auto) { return true; };
  return page + fmt::format("### Names\n\n- Types: {}\n- Special registers: {}\n- Pipes: {}\n",
                            names_where<Type>([](Type type) { return type != Type::none; }), names_where<Special>(all),
                            names_where<Pipe>(all));
}

}  // namespace warpsim::isa
