// Parsing the declarations of variables and the signatures of routines.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "isa/names.h"
#include "isa/ptx/syntax.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint64_t largest_variable = uint64_t{1} << 40;
constexpr size_t most_dimensions = 64;

std::optional<Space> space_named(std::string_view directive) {
  constexpr std::array<std::string_view, 7> names{".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"};
  const auto* found = std::ranges::find(names, directive.substr(0, directive.find("::")));
  if (found == names.end()) return std::nullopt;
  return static_cast<Space>(found - names.begin());
}

void parse_attributes(Lexer& lexer, Declaration& declaration) {
  lexer.expect("(");
  do {
    lexer.expect(".managed");
    declaration.managed = true;
  } while (lexer.accept(","));
  lexer.expect(")");
}

// Everything before the name.
Declaration parse_qualifiers(Lexer& lexer) {
  if (!at_declaration(lexer)) lexer.unexpected("a state space such as .param");
  Declaration declaration{.place = lexer.place(), .space = *space_named(lexer.next().text)};
  bool of_pointee = false;
  while (lexer.at(Token::Kind::directive)) {
    const std::string_view word = lexer.next().text;
    if (word == ".align") {
      const uint32_t alignment = parse_integer(lexer);
      if (!std::has_single_bit(alignment) || alignment > 1U << 30)
        lexer.place().fail(".align needs a power of two, up to 1 GiB");
      if (!of_pointee) declaration.alignment = alignment;
    } else if (word == ".v2" || word == ".v4") {
      declaration.vector = word[2] - '0';
    } else if (word == ".attribute") {
      parse_attributes(lexer, declaration);
    } else if (word == ".texref" || word == ".samplerref" || word == ".surfref") {
      declaration.type = Type::u64;
      if (declaration.space != Space::param) declaration.space = Space::texture;
    } else if (const auto type = from_name<Type>(word.substr(1))) {
      declaration.type = *type;
    } else if (word == ".ptr" || (of_pointee && space_named(word))) {
      of_pointee = true;
      declaration.points_to_constant |= word == ".const";
    } else {
      lexer.place().fail(fmt::format("`{}` is not a type or a qualifier", word));
    }
  }
  if (declaration.type == Type::none) lexer.unexpected("a type");
  declaration.alignment = std::max(declaration.alignment, bytes_of(declaration.type) * declaration.vector);
  return declaration;
}

void parse_name(Lexer& lexer, Declaration& declaration) {
  declaration.name = lexer.expect(Token::Kind::word, "a name");
  if (lexer.accept("<")) {
    declaration.family = parse_integer(lexer);
    lexer.expect(">");
    if (declaration.space > Space::param) {
      declaration.place.fail(
          fmt::format("`{}`: numbered sets are supported only in .reg and .param; use an array", declaration.name));
    }
  }
  uint64_t least_size = std::max<uint64_t>(declaration.size(), 1);  // With 1 for an extent that is not given.
  while (lexer.accept("[")) {
    const Expression extent = lexer.at("]") ? Expression{} : parse_expression(lexer);
    if (extent.kind != Expression::Kind::integer) lexer.place().fail("an array's size must be a whole number");
    if (declaration.extents.size() == most_dimensions)
      lexer.place().fail(fmt::format("`{}` has over {} dimensions", declaration.name, most_dimensions));
    if (extent.bits > largest_variable / least_size)
      lexer.place().fail(fmt::format("`{}` is too large: a variable may take 1 TiB", declaration.name));
    least_size *= std::max<uint64_t>(extent.bits, 1);
    declaration.extents.push_back(extent.bits);
    lexer.expect("]");
  }
}

std::string_view skip_initialiser(Lexer& lexer) {
  if (lexer.at("{")) return lexer.skip_braces();
  const char* start = lexer.peek().text.begin();
  parse_expression(lexer);
  if (lexer.at(Token::Kind::end)) lexer.unexpected("`;`");
  return {start, lexer.peek().text.begin()};
}

std::vector<Declaration> parse_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    Declaration& parameter = parameters.emplace_back(parse_qualifiers(lexer));
    parse_name(lexer, parameter);
    if (parameter.family != 0)
      parameter.place.fail(fmt::format("the parameter `{}` cannot be a numbered set", parameter.name));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

Dim3 parse_shape(Lexer& lexer) {
  Dim3 shape{parse_integer(lexer)};
  if (lexer.accept(",")) shape.y = parse_integer(lexer);
  if (lexer.accept(",")) shape.z = parse_integer(lexer);
  return shape;
}

bool parse_routine_directive(Lexer& lexer, Routine& routine) {
  if (lexer.accept(".maxntid")) {
    routine.max_threads = static_cast<uint32_t>(parse_shape(lexer).count());
  } else if (lexer.accept(".reqntid")) {
    routine.required_block = parse_shape(lexer);
    routine.max_threads = static_cast<uint32_t>(routine.required_block.count());
  } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm")) {
    routine.min_blocks = parse_integer(lexer);
  } else if (lexer.accept(".maxnreg")) {
    routine.max_registers = parse_integer(lexer);
  } else if (lexer.at(".explicitcluster") || lexer.at(".reqnctapercluster") || lexer.at(".blocksareclusters")) {
    routine.cluster_directive = lexer.next().text;
    if (lexer.at(Token::Kind::number)) parse_shape(lexer);
  } else if (lexer.accept(".maxclusterrank") || lexer.accept(".abi_preserve") ||
             lexer.accept(".abi_preserve_control")) {
    parse_integer(lexer);
  } else if (lexer.accept(".pragma")) {
    lexer.expect(Token::Kind::string, "a string");
    lexer.expect(";");
  } else {
    return lexer.accept(".noreturn");
  }
  return true;
}

}  // namespace

uint64_t Declaration::size() const {
  uint64_t bytes = uint64_t{bytes_of(type)} * vector;
  for (const uint64_t extent : extents) bytes *= extent;
  return bytes;
}

bool at_declaration(const Lexer& lexer) { return space_named(lexer.peek().text).has_value(); }

std::vector<Declaration> parse_declarations(Lexer& lexer) {
  const Declaration common = parse_qualifiers(lexer);
  std::vector<Declaration> declarations;
  do {
    Declaration& declaration = declarations.emplace_back(common);
    parse_name(lexer, declaration);
    if (lexer.accept("=")) declaration.initialiser = skip_initialiser(lexer);
    if (!declaration.initialiser.empty() && declaration.space < Space::global) {
      declaration.place.fail(
          fmt::format("`{}`: only .global and .const variables can be given values", declaration.name));
    }
  } while (lexer.accept(","));
  lexer.expect(";");
  return declarations;
}

Routine parse_signature(Lexer& lexer) {
  Routine routine{.place = lexer.place()};
  routine.results = parse_parameters(lexer);
  routine.name = lexer.expect(Token::Kind::word, "a name");
  routine.parameters = parse_parameters(lexer);
  while (parse_routine_directive(lexer, routine)) {
  }
  return routine;
}

}  // namespace warpsim::isa::ptx
