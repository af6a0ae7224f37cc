// The parser. Integers have C's widths and conversions.
#include "sim/debug/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "isa/text/syntax.h"
#include "sim/config/input.h"
#include "sim/debug/declarations.h"
#include "sim/debug/tokens.h"

namespace warpsim::debug {
namespace {

constexpr size_t most_tokens = 400;  // This bounds the nesting too.
// A definition may use another many times over, and that another.
constexpr size_t most_tokens_written_out = 10000;

struct Operator {
  enum class Kind : uint8_t { arithmetic, comparison, logical };

  std::string_view symbol;
  int precedence;
  Kind kind;
  Number (*on_numbers)(Number, Number);  // Null if it is for integers only.
  uint64_t (*on_bits)(Number, Number);   // Null if on_numbers does for integers too.
};

Number divisor(Number value) {
  if (value == 0) throw std::invalid_argument("division by zero");
  return value;
}

template <class Operation>
Number on_numbers(Number a, Number b) {
  return Operation()(a, b);
}

template <class Operation>
uint64_t on_bits(Number a, Number b) {
  return Operation()(wrapped(a), wrapped(b));
}

using enum Operator::Kind;
constexpr std::array<Operator, 18> operators{{
    {"||", 1, logical, nullptr, nullptr},
    {"&&", 2, logical, nullptr, nullptr},
    {"|", 3, arithmetic, nullptr, on_bits<std::bit_or<>>},
    {"^", 4, arithmetic, nullptr, on_bits<std::bit_xor<>>},
    {"&", 5, arithmetic, nullptr, on_bits<std::bit_and<>>},
    {"==", 6, comparison, on_numbers<std::equal_to<>>, nullptr},
    {"!=", 6, comparison, on_numbers<std::not_equal_to<>>, nullptr},
    {"<", 7, comparison, on_numbers<std::less<>>, nullptr},
    {"<=", 7, comparison, on_numbers<std::less_equal<>>, nullptr},
    {">", 7, comparison, on_numbers<std::greater<>>, nullptr},
    {">=", 7, comparison, on_numbers<std::greater_equal<>>, nullptr},
    {"<<", 8, arithmetic, nullptr, [](Number a, Number b) { return wrapped(b) < 64 ? wrapped(a) << wrapped(b) : 0; }},
    {">>", 8, arithmetic, nullptr,
     [](Number a, Number b) {
       return wrapped(std::floor(std::ldexp(a, -static_cast<int>(std::min<uint64_t>(wrapped(b), 64)))));
     }},
    {"+", 9, arithmetic, on_numbers<std::plus<>>, on_bits<std::plus<>>},
    {"-", 9, arithmetic, on_numbers<std::minus<>>, on_bits<std::minus<>>},
    {"*", 10, arithmetic, on_numbers<std::multiplies<>>, on_bits<std::multiplies<>>},
    {"/", 10, arithmetic, on_numbers<std::divides<>>, [](Number a, Number b) { return wrapped(a / divisor(b)); }},
    {"%", 10, arithmetic, nullptr, [](Number a, Number b) { return wrapped(std::fmod(a, divisor(b))); }},
}};

const Operator* operator_of(std::string_view symbol) {
  const auto* const found = std::ranges::find(operators, symbol, &Operator::symbol);
  return found == operators.end() ? nullptr : found;
}

// A float beside an f32 or an integer is taken as an f32, so that `x == 0.1` can be true of one.
const Element& common_type(const Element* a, const Element* b) {
  if (a->is_float() && b->is_float()) return a->bytes <= b->bytes ? *a : *b;
  if (a->is_float() || b->is_float()) return a->is_float() ? *a : *b;
  for (const std::string_view name : {"u64", "i64", "u32"}) {
    if (a->name == name || b->name == name) return Element::named(name);
  }
  return Element::named("i32");
}

Number converted(Number value, const Element& type) {
  return type.is_float() ? type.stored(value) : from_bits(wrapped(value), type);
}

Expression combine(const Operator& op, const Expression& left, const Expression& right) {
  const bool shifts = op.symbol == "<<" || op.symbol == ">>";
  const Element& type = common_type(left.type, shifts && !right.type->is_float() ? left.type : right.type);
  Expression result{.type = op.kind == arithmetic ? &type : &Element::named("i32"),
                    .by_lane = left.by_lane || right.by_lane};
  if (op.kind == logical) {
    result.value = [a = left.value, b = right.value, decides = op.symbol == "||"](const Thread& thread) -> Number {
      return (a(thread) != 0) == decides ? decides : b(thread) != 0;
    };
  } else {
    if (type.is_float() && op.on_numbers == nullptr)
      throw std::invalid_argument(fmt::format("{} needs integers", op.symbol));
    result.value = [&op, &type, a = left.value, b = right.value](const Thread& thread) {
      const Number x = converted(a(thread), type);
      const Number y = converted(b(thread), type);
      return type.is_float() || op.on_bits == nullptr ? converted(op.on_numbers(x, y), type)
                                                      : from_bits(op.on_bits(x, y), type);
    };
  }
  return result;
}

Expression apply(std::string_view symbol, const Expression& first, const Expression& second) {
  const Expression left = decayed(first);
  const Expression right = decayed(second);
  const Operator& op = *operator_of(symbol);
  if (symbol == "+" && left.pointee == nullptr && right.pointee != nullptr) return apply(symbol, right, left);
  if (left.pointee == nullptr || (symbol != "+" && symbol != "-")) return combine(op, left, right);
  const Expression size = constant(left.pointee->bytes, Element::named("i64"));
  if (right.pointee != nullptr && symbol == "-") {
    Expression bytes = combine(op, left, right);
    bytes.value = [difference = bytes.value](const Thread& thread) -> Number {
      return static_cast<int64_t>(wrapped(difference(thread)));
    };
    bytes.type = size.type;
    return apply("/", bytes, size);
  }
  if (right.pointee != nullptr || right.type->is_float()) throw std::invalid_argument("an index must be an integer");
  Expression moved = combine(op, left, apply("*", right, size));
  moved.pointee = left.pointee;
  return moved;
}

Expression dereferenced(const Expression& operand) {
  const Expression pointer = decayed(operand);
  if (pointer.pointee == nullptr) {
    throw std::invalid_argument(
        "that is not a pointer. Cast it, as in (float*)$r2:3. An array whose shape is not known takes one index");
  }
  return object_at(pointer, *pointer.pointee);
}

Expression indexed(const Expression& array, const Expression& index) {
  if (array.row_lengths.empty())
    return dereferenced(decayed(array).pointee == nullptr ? array : apply("+", array, index));
  const uint64_t length = array.row_lengths.front();
  Expression row =
      object_at(apply("+", array, apply("*", index, constant(length, Element::named("i64")))), *array.type, length);
  row.row_lengths.assign(array.row_lengths.begin() + 1, array.row_lengths.end());
  return row;
}

Expression chosen(const Expression& test, const Expression& first, const Expression& second) {
  const Element& type = common_type(first.type, second.type);
  return {.value = [&type, is = test.value, a = first.value, b = second.value](
                       const Thread& thread) { return converted(is(thread) != 0 ? a(thread) : b(thread), type); },
          .type = &type,
          .pointee = first.pointee,
          .by_lane = test.by_lane || first.by_lane || second.by_lane};
}

Expression transformed(const Expression& operand, const Element& type, std::function<Number(Number)> change) {
  return {.value = [from = operand.value,
                    change = std::move(change)](const Thread& thread) { return change(from(thread)); },
          .type = &type,
          .by_lane = operand.by_lane};
}

Expression integer_literal(const std::string& word) {
  const size_t suffix = word.find_last_not_of("ul") + 1;
  const int base = word.starts_with("0x") ? 16 : word.starts_with("0b") ? 2 : word.starts_with('0') ? 8 : 10;
  const char* const end = word.data() + suffix;
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
  if (error != std::errc() || stop != end)
    throw std::invalid_argument(fmt::format("'{}' is not a whole number of 64 bits in base {}", word, base));
  const bool is_unsigned = word.find('u', suffix) != std::string::npos;
  const bool wide =
      word.find('l', suffix) != std::string::npos || value > (is_unsigned || base != 10 ? UINT32_MAX : INT32_MAX);
  const bool is_signed = !is_unsigned && std::cmp_less_equal(value, wide ? INT64_MAX : INT32_MAX);
  return constant(value, Element::named(fmt::format("{}{}", is_signed ? 'i' : 'u', wide ? 64 : 32)));
}

Expression literal(std::string_view token) {
  const std::string word = config::lower_case(token);
  if (word.starts_with("0x") || word.find_first_of(".e") == std::string::npos) return integer_literal(word);
  const bool single = word.ends_with('f');
  const Element& type = Element::named(single ? "f32" : "f64");
  return constant(type.stored(type.parse(word.substr(0, word.size() - (single ? 1 : 0)))), type);
}

class Parser {
 public:
  Parser(std::string_view text, const Thread& thread, unsigned depth)
      : tokens_(tokens_of(text)), thread_(thread), depth_(depth) {
    if (tokens_.size() > most_tokens)
      throw std::invalid_argument(fmt::format("an expression may have {} words and signs at most", most_tokens));
  }

  Expression whole() {
    Expression result = conditional();
    if (accept("@")) result = repeated(result, conditional());
    if (peek() == "=") throw std::invalid_argument("nothing can be changed, since the run must repeat; == compares");
    if (next_ != tokens_.size()) fail("the end");
    result.tokens = written_out_;
    return result;
  }

 private:
  [[nodiscard]] std::string_view peek(size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }
  bool accept(std::string_view token) { return peek() == token && ++next_ != 0; }
  void require(std::string_view token) {
    if (!accept(token)) fail(token);
  }
  [[noreturn]] void fail(std::string_view wanted) const {
    throw std::invalid_argument(peek().empty() ? fmt::format("expected {} at the end", wanted)
                                               : fmt::format("expected {} at '{}'", wanted, peek()));
  }

  [[nodiscard]] Expression repeated(const Expression& first, const Expression& count) const {
    const Number wanted = count.value(thread_);
    if (!first.address || wrapped(wanted) == 0 || wrapped(wanted) > UINT32_MAX)
      throw std::invalid_argument("@ needs something in memory and a count, as in values[0]@8");
    return object_at({.value = first.address, .by_lane = first.by_lane}, *first.type,
                     wrapped(wanted) * std::max<uint64_t>(first.count, 1));
  }

  Expression conditional() {
    Expression test = binary(0);
    if (!accept("?")) return test;
    const Expression first = decayed(conditional());
    require(":");
    return chosen(decayed(test), first, decayed(conditional()));
  }

  // A definition in the source was worked out at some other time, when memory may have held something else.
  [[nodiscard]] Expression read(const Expression& operand) const {
    if (depth_ != 0 && operand.address && operand.count == 0) throw std::invalid_argument("it comes from memory");
    return operand;
  }

  Expression binary(int above) {
    Expression left = read(unary());
    for (const Operator* op = operator_of(peek()); op != nullptr && op->precedence > above; op = operator_of(peek())) {
      ++next_;
      left = apply(op->symbol, left, binary(op->precedence));
    }
    return left;
  }

  Expression unary() {
    const Expression zero = constant(0, Element::named("i32"));
    if (accept("-")) return apply("-", zero, read(unary()));
    if (accept("+")) return apply("+", zero, read(unary()));
    if (accept("!")) return apply("==", zero, read(unary()));
    if (accept("~")) return apply("^", constant(-1, *zero.type), read(unary()));
    if (accept("*")) return dereferenced(read(unary()));
    if (accept("&")) {
      Expression object = unary();
      if (!object.address) throw std::invalid_argument("& needs something in memory");
      object.count = 1;
      return decayed(object);
    }
    if (std::optional<Expression> result = cast()) return *result;
    return postfix(primary());
  }

  // (float), (unsigned char*) or (shared int*), with what follows.
  std::optional<Expression> cast() {
    if (peek() != "(") return std::nullopt;
    const isa::Space space = peek(1) == "shared"  ? isa::Space::shared
                             : peek(1) == "local" ? isa::Space::local
                                                  : isa::Space::global;
    size_t length = space == isa::Space::global ? 1 : 2;
    std::string name;
    for (; is_name(peek(length)); ++length) {
      if (peek(length) != "const") name += (name.empty() ? "" : " ") + std::string(peek(length));
    }
    const Element* const type = type_named(name);
    const bool pointer = peek(length) == "*";
    if (type == nullptr || peek(length + (pointer ? 1 : 0)) != ")") return std::nullopt;
    next_ += length + (pointer ? 2 : 1);
    const Expression operand = decayed(read(unary()));
    if (!pointer) return transformed(operand, *type, [type](Number x) { return converted(x, *type); });
    Expression result = transformed(operand, Element::named("u64"),
                                    [space](Number x) -> Number { return generic_address(space, wrapped(x)); });
    result.pointee = type;
    return result;
  }

  Expression postfix(Expression operand) {
    if (accept("[")) {
      const Expression index = conditional();
      require("]");
      return postfix(indexed(operand, index));
    }
    if (!accept(".")) return operand;
    const Element* const type = type_named(std::string(peek()));
    if (type == nullptr) fail("a type such as f32");
    ++next_;
    if (operand.address) {
      return postfix(object_at({.value = operand.address, .by_lane = operand.by_lane}, *type,
                               operand.count * operand.type->bytes / type->bytes));
    }
    return postfix(transformed(operand, *type,
                               [type, from = operand.type](Number x) { return from_bits(bits_of(x, *from), *type); }));
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = conditional();
      require(")");
      return inner;
    }
    if (is_literal(peek())) return literal(tokens_[next_++]);
    if (!is_name(peek())) fail("a value");
    Expression value = look_up(whole_name(), thread_, depth_);
    written_out_ += value.tokens;
    if (written_out_ > most_tokens_written_out) throw std::invalid_argument("its definitions are too long");
    return value;
  }

  // Such as `threadIdx.x`, `get_local_id(0)` or `$r2:3`.
  std::string whole_name() {
    const std::string_view first = peek();
    const bool is_axis = peek(1) == "." && (peek(2) == "x" || peek(2) == "y" || peek(2) == "z");
    const bool is_call = first.starts_with("get_") && peek(1) == "(" && peek(3) == ")";
    // A space before the colon makes it that of a `?`.
    const bool is_range = peek(1) == ":" && peek(1).data() == first.data() + first.size() && is_literal(peek(2)) &&
                          isa::text::register_named(config::lower_case(first.substr(first.starts_with('$') ? 1 : 0)));
    std::string name;
    for (size_t left = is_call ? 4 : is_axis || is_range ? 3 : 1; left != 0; --left) name += tokens_[next_++];
    return name;
  }

  std::vector<std::string_view> tokens_;
  size_t next_ = 0;
  size_t written_out_ = tokens_.size();
  const Thread& thread_;
  unsigned depth_;
};

}  // namespace

Expression parse_expression(std::string_view text, const Thread& thread, unsigned depth) {
  return Parser(text, thread, depth).whole();
}

Expression constant(Number value, const Element& type) {
  return {.value = [value](const Thread&) { return value; }, .type = &type};
}

Expression object_at(Expression address, const Element& type, uint64_t count) {
  const auto load = [&type, at = address.value](const Thread& thread) {
    if (const std::optional<Number> value = thread.load(wrapped(at(thread)), type)) return *value;
    throw std::invalid_argument("an atomic on it is on its way to L2, so its value is not settled yet");
  };
  return {
      .value = load, .type = &type, .address = std::move(address.value), .count = count, .by_lane = address.by_lane};
}

Expression decayed(Expression expression) {
  if (expression.count == 0) return expression;
  return {.value = std::move(expression.address),
          .type = &Element::named("u64"),
          .pointee = expression.type,
          .by_lane = expression.by_lane};
}

uint64_t wrapped(Number value) {
  if (std::isnan(value) || value < -0x1p63L || value >= 0x1p64L) return 0;
  return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

uint64_t bits_of(Number value, const Element& type) {
  uint64_t bits = 0;
  type.store(reinterpret_cast<std::byte*>(&bits), value);
  return bits;
}

Number from_bits(uint64_t bits, const Element& type) { return type.load(reinterpret_cast<const std::byte*>(&bits)); }

}  // namespace warpsim::debug
