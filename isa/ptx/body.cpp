// Parsing the body of a kernel or function.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "isa/library_header.h"
#include "isa/ptx/syntax.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint32_t deepest_scope = 256;
constexpr size_t most_statements = 1'000'000;  // With each label and each pair of braces as one.

class BodyParser {
 public:
  BodyParser(const Routine& routine, const Module& module) : lexer_(routine.body, routine.body_place) {
    for (const auto& [number, path] : module.files) is_library_[number] = is_library(path);
    body_.scopes.emplace_back();
    for (const auto* list : {&routine.results, &routine.parameters}) {
      for (const Declaration& declaration : *list) declare(declaration);
    }
  }

  Body run() {
    while (!lexer_.at(Token::Kind::end)) {
      if (body_.statements.size() + body_.scopes.size() > most_statements) {
        lexer_.place().fail(fmt::format("a function may have at most {} instructions", most_statements));
      }
      if (lexer_.accept("{")) {
        open_scope();
      } else if (lexer_.accept("}")) {
        scope_ = scope().parent;
        --depth_;
      } else if (lexer_.at(Token::Kind::directive)) {
        parse_directive();
      } else if (!lexer_.accept(";")) {
        parse_statement();
      }
    }
    return std::move(body_);
  }

 private:
  using Position = std::array<uint32_t, 3>;  // File, line and column.

  Scope& scope() { return body_.scopes[scope_]; }

  void open_scope() {
    if (++depth_ > deepest_scope)
      lexer_.place().fail(fmt::format("braces may be nested at most {} deep", deepest_scope));
    body_.scopes.push_back({.parent = scope_});
    scope_ = static_cast<uint32_t>(body_.scopes.size() - 1);
  }

  void declare(const Declaration& declaration) {
    auto& names = declaration.family > 0 ? scope().families : scope().variables;
    if (!names.emplace(declaration.name, declaration).second) {
      declaration.place.fail(fmt::format("`{}` is declared twice", declaration.name));
    }
  }

  void parse_directive() {
    if (lexer_.accept(".loc")) return parse_location();
    if (lexer_.accept(".pragma")) {
      do {
        if (lexer_.expect(Token::Kind::string, "a string") != "\"nounroll\"") continue;
        body_.statements.push_back({.kind = Statement::Kind::no_unroll});
      } while (lexer_.accept(","));
      return lexer_.expect(";");
    }
    if (!at_declaration(lexer_)) lexer_.unexpected("an instruction or a declaration");
    for (const Declaration& declaration : parse_declarations(lexer_)) declare(declaration);
  }

  Position parse_position() {
    Position position;
    for (uint32_t& number : position) number = parse_integer(lexer_);
    return position;
  }

  // Code inlined from a library is charged to the line that called it. Line 0 marks code that has no line of its own.
  void parse_location() {
    const Position position = parse_position();
    Location location{position[0], position[1]};
    while (lexer_.accept(",")) {
      if (!lexer_.accept("inlined_at")) {
        lexer_.expect("function_name");
        parse_expression(lexer_);
        continue;
      }
      const Position caller = parse_position();
      const auto known = charged_.find(caller);
      const Location outer = known != charged_.end() ? known->second : Location{caller[0], caller[1]};
      if (location.line == 0 || (is_library_[location.file] && !is_library_[outer.file])) location = outer;
    }
    if (location.line != 0) charged_[position] = location_ = location;
  }

  void parse_statement() {
    Statement statement{.scope = scope_, .place = lexer_.place(), .location = location_};
    if (lexer_.accept("@")) {
      const bool invert = lexer_.accept("!");
      const std::string_view name = lexer_.expect(Token::Kind::word, "a predicate");
      statement.guard = {.kind = Expression::Kind::name, .name = name, .invert = invert};
    }
    statement.name = lexer_.expect(Token::Kind::word, "an instruction");
    if (!statement.guard && lexer_.accept(":")) return parse_label(std::move(statement));

    for (size_t dot = statement.name.rfind('.'); dot != std::string_view::npos; dot = statement.name.rfind('.')) {
      statement.suffixes.push_back(statement.name.substr(dot + 1));
      statement.name = statement.name.substr(0, dot);
    }
    std::ranges::reverse(statement.suffixes);
    while (lexer_.at(Token::Kind::directive)) statement.suffixes.push_back(lexer_.next().text.substr(1));
    if (!lexer_.at(";")) {
      statement.operands.reserve(4);
      do statement.operands.push_back(parse_expression(lexer_));
      while (lexer_.accept(","));
    }
    if (!lexer_.accept(";"))
      statement.place.fail(fmt::format("expected `;` after the operands of `{}`", statement.name));
    body_.statements.push_back(std::move(statement));
  }

  void parse_label(Statement label) {
    if (lexer_.accept(".callprototype")) {
      scope().prototypes[label.name] = parse_signature(lexer_);
    } else if (lexer_.accept(".branchtargets") || lexer_.accept(".calltargets")) {
      do scope().targets[label.name].push_back(lexer_.expect(Token::Kind::word, "a target"));
      while (lexer_.accept(","));
    } else {
      if (!scope().labels.emplace(label.name, body_.statements.size()).second) {
        label.place.fail(fmt::format("there are two labels called `{}`", label.name));
      }
      label.kind = Statement::Kind::label;
      body_.statements.push_back(std::move(label));
    }
  }

  Lexer lexer_;
  Body body_;
  uint32_t scope_ = 0;
  uint32_t depth_ = 0;
  Location location_;
  std::map<uint32_t, bool> is_library_;
  std::map<Position, Location> charged_;
};

}  // namespace

Body parse_body(const Routine& routine, const Module& module) { return BodyParser(routine, module).run(); }

}  // namespace warpsim::isa::ptx
