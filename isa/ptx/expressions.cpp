// Parsing operands and constant expressions.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "isa/float_formats.h"
#include "isa/lanes.h"
#include "isa/ptx/syntax.h"

namespace warpsim::isa::ptx {
namespace {

using Kind = Expression::Kind;

constexpr int deepest_nesting = 64;

Expression parse_number(Lexer& lexer) {
  const Place place = lexer.place();
  const std::string_view text = lexer.next().text;
  Expression number;
  const auto convert = [&](std::string_view digits, auto& value, auto... base) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base...);
    if (error != std::errc{} || end != digits.end()) place.fail(fmt::format("`{}` is not a number that fits", text));
  };
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('U') ? 1 : 0));
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Kind::f32 : Kind::f64;
    convert(text.substr(2), number.bits, 16);
  } else if (prefix == 'x' || prefix == 'b') {
    convert(digits.substr(2), number.bits, prefix == 'x' ? 16 : 2);
  } else if (text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    convert(text, value);
    number = {.kind = Kind::f64, .bits = std::bit_cast<uint64_t>(value)};
  } else {
    convert(digits, number.bits, text[0] == '0' ? 8 : 10);
  }
  number.is_unsigned = text.ends_with('U') || number.bits > INT64_MAX;
  return number;
}

// The operation is named by its first character. A shift has the type of its left side, and a remainder has no sign.
Expression combine(char operation, Expression left, const Expression& right) {
  const bool shifts = operation == '<' || operation == '>';
  left.is_unsigned |= operation == '%' || (right.is_unsigned && !shifts);
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signed_a = static_cast<int64_t>(a);
  const auto signed_b = static_cast<int64_t>(b);
  // clang-format off
  switch (operation) {
    case '|': left.bits = a | b; break;
    case '^': left.bits = a ^ b; break;
    case '&': left.bits = a & b; break;
    case '<': left.bits = a << b % 64; break;
    case '>': left.bits = left.is_unsigned ? a >> b % 64 : signed_a >> b % 64; break;
    case '+': left.bits = a + b; break;
    case '-': left.bits = a - b; break;
    case '*': left.bits = a * b; break;
    case '/': left.bits = left.is_unsigned ? a / b : signed_b == -1 ? -a : signed_a / signed_b; break;
    default: left.bits = a % b; break;
  }
  // clang-format on
  return left;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  Expression parse(int loosest = 1) {
    Expression left = parse_unary();
    for (int binding = precedence(); binding >= loosest; binding = precedence()) {
      const char operation = lexer_.next().text[0];
      left = apply(operation, std::move(left), parse(binding + 1));
    }
    return left;
  }

 private:
  [[nodiscard]] int precedence() const {
    if (!lexer_.at(Token::Kind::symbol)) return 0;
    constexpr std::array<std::pair<std::string_view, int>, 10> levels{
        {{"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6}, {"%", 6}}};
    const auto* level = std::ranges::find_if(levels, [&](const auto& entry) { return lexer_.at(entry.first); });
    return level == levels.end() ? 0 : level->second;
  }

  [[nodiscard]] Expression apply(char operation, Expression left, Expression right) const {
    if (operation == '|' && (left.kind == Kind::name || left.kind == Kind::vector))
      return {.kind = Kind::pair, .parts = {std::move(left), std::move(right)}};
    const bool offsets_name = left.kind == Kind::name && (operation == '+' || operation == '-');
    if (right.kind != Kind::integer || (left.kind != Kind::integer && !offsets_name)) {
      lexer_.place().fail("only integers can be combined here");
    }
    if ((operation == '/' || operation == '%') && right.bits == 0) lexer_.place().fail("this divides by zero");
    return combine(operation, std::move(left), right);
  }

  Expression parse_unary() {
    if (++depth_ > deepest_nesting)
      lexer_.place().fail(fmt::format("expressions may be nested at most {} deep", deepest_nesting));
    const char sign =
        lexer_.at("-") || lexer_.at("+") || lexer_.at("!") || lexer_.at("~") ? lexer_.next().text[0] : '\0';
    Expression operand = sign == '\0' ? parse_primary() : parse_unary();
    --depth_;
    const bool takes_sign =
        operand.kind == Kind::name ? sign != '~' : operand.is_number() && (sign == '-' || sign == '+');
    if (sign != '\0' && operand.kind != Kind::integer && !takes_sign) {
      lexer_.place().fail(fmt::format("`{}` cannot go before this operand", sign));
    }
    if (operand.kind == Kind::name) {
      operand.negate ^= sign == '-';
      operand.invert ^= sign == '!';
    } else if (sign == '-') {
      const uint64_t sign_bit = uint64_t{1} << (operand.kind == Kind::f32 ? 31 : 63);
      operand.bits = operand.kind == Kind::integer ? -operand.bits : operand.bits ^ sign_bit;
    } else if (sign == '~' || sign == '!') {
      operand.bits = sign == '~' ? ~operand.bits : static_cast<uint64_t>(operand.bits == 0);
      operand.is_unsigned = sign == '~';
    }
    return operand;
  }

  Expression parse_primary() {
    if (lexer_.accept("{")) return parse_group(Kind::vector, "}");
    if (lexer_.accept("[")) return parse_group(Kind::address, "]");
    if (lexer_.accept("(")) {
      Expression list = parse_group(Kind::list, ")");
      return list.parts.size() == 1 && list.parts[0].is_number() ? list.parts[0] : list;
    }
    if (lexer_.at(Token::Kind::number)) {
      Expression number = parse_number(lexer_);
      if (!lexer_.at("(")) return number;
      Expression masked = parse_argument();
      masked.byte_mask = number.bits;
      return masked;
    }
    const std::string_view name = lexer_.expect(Token::Kind::word, "an operand");
    if (name == "WARP_SZ") return {.bits = warp_size};
    if (name != "generic" || !lexer_.at("(")) return {.kind = Kind::name, .name = name};
    Expression address = parse_argument();
    address.generic = true;
    return address;
  }

  Expression parse_argument() {
    lexer_.expect("(");
    Expression argument = parse();
    lexer_.expect(")");
    return argument;
  }

  Expression parse_group(Kind kind, std::string_view closing) {
    Expression group{.kind = kind};
    if (kind == Kind::list && lexer_.accept(closing)) return group;
    do group.parts.push_back(parse());
    while (lexer_.accept(","));
    lexer_.expect(closing);
    return group;
  }

  Lexer& lexer_;
  int depth_ = 0;
};

}  // namespace

uint64_t Expression::bits_as(Type type) const {
  const bool same_size = bits_of(type) == (kind == Kind::f32 ? 32 : 64);
  if (kind == Kind::integer ? !is_float(type) || is_pair(type) : same_size) return bits;
  double value = kind == Kind::f64 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == Kind::integer) value = static_cast<double>(static_cast<int64_t>(bits));
  if (bits_of(type) == 64) return std::bit_cast<uint64_t>(value);
  if (bits_of(type) == 32) return narrow(value, f32_format, Rounding::nearest_even);
  return narrow(value, type == Type::bf16 ? bf16_format : f16_format, Rounding::nearest_even);
}

Expression parse_expression(Lexer& lexer) { return ExpressionParser(lexer).parse(); }

uint32_t parse_integer(Lexer& lexer) {
  const Place place = lexer.place();
  if (!lexer.at(Token::Kind::number)) lexer.unexpected("a number");
  const Expression number = parse_number(lexer);
  if (number.kind != Kind::integer || number.bits > UINT32_MAX)
    place.fail("expected a whole number of at most 32 bits");
  return static_cast<uint32_t>(number.bits);
}

}  // namespace warpsim::isa::ptx
