// PTX as it is written. The names in it point into the source's text.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/ptx/lexer.h"
#include "isa/types.h"

namespace warpsim::isa::ptx {

struct Expression {
  enum class Kind : uint8_t {
    name,     // Plus `bits` bytes.
    integer,  // These three are `bits`.
    f32,
    f64,
    vector,   // {a, b}
    address,  // [a + 4] or [a, b]
    list,     // (a, b)
    pair,     // a|b
  };

  Kind kind = Kind::integer;
  std::string_view name;
  uint64_t bits = 0;
  bool negate = false;
  bool invert = false;
  bool is_unsigned = false;           // Of an integer, for `>>` and `/`.
  bool generic = false;               // generic(name)
  uint64_t byte_mask = 0;             // 0xff00(name): one byte of an address.
  std::optional<uint32_t> component;  // Of a vector register.
  std::vector<Expression> parts;

  [[nodiscard]] bool is_number() const { return kind >= Kind::integer && kind <= Kind::f64; }
  // A number's bits as a value of this type.
  [[nodiscard]] uint64_t bits_as(Type type) const;
};

enum class Space : uint8_t { reg, param, local, shared, global, constant, texture };
enum class Linkage : uint8_t { internal, visible, weak, external };

struct Declaration {
  std::string_view name;
  Place place;
  Space space = Space::reg;
  Linkage linkage = Linkage::internal;
  Type type = Type::none;
  uint32_t vector = 1;
  uint32_t alignment = 1;
  uint32_t family = 0;  // %r<8> declares %r0 to %r7.
  bool managed = false;
  bool points_to_constant = false;  // A kernel's parameter that is `.ptr .const`.
  std::vector<uint64_t> extents;    // Of an array. 0 where it is not given.
  std::string_view initialiser;     // From its first token on.

  [[nodiscard]] uint64_t size() const;
};

// A kernel, a function, or the prototype of an indirect call.
struct Routine {
  std::string_view name;
  Place place;
  Linkage linkage = Linkage::internal;
  bool kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::string_view body;  // Parsed only when it is needed. Empty if it is defined elsewhere.
  Place body_place;

  uint32_t max_threads = 0;
  Dim3 required_block{0, 0, 0};
  uint32_t min_blocks = 1;
  uint32_t max_registers = 0;
  std::string_view cluster_directive;
};

struct Module {
  const Source* source = nullptr;
  std::string compiler;
  uint32_t architecture = 0;
  bool debug = false;  // Built with -G.
  std::vector<Declaration> variables;
  std::vector<Routine> routines;
  std::map<uint32_t, std::string> files;
  std::map<std::string_view, std::string_view> aliases;
};

// A line of the program's own source, as `.loc` gives it.
struct Location {
  uint32_t file = 0;
  uint32_t line = 0;
};

struct Statement {
  enum class Kind : uint8_t { instruction, label, no_unroll };

  Kind kind = Kind::instruction;
  std::string_view name;
  std::vector<std::string_view> suffixes;
  std::optional<Expression> guard;
  std::vector<Expression> operands;
  uint32_t scope = 0;
  Place place;
  Location location;
};

// What is declared between one pair of braces.
struct Scope {
  uint32_t parent = 0;
  std::unordered_map<std::string_view, Declaration> variables;
  std::unordered_map<std::string_view, Declaration> families;
  std::unordered_map<std::string_view, size_t> labels;  // To indices of statements.
  std::map<std::string_view, Routine> prototypes;
  std::map<std::string_view, std::vector<std::string_view>> targets;  // Of indirect branches and calls.
};

struct Body {
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

Module parse_module(const Source& source);
Body parse_body(const Routine& routine, const Module& module);

// The parts that those two share.
Expression parse_expression(Lexer& lexer);
uint32_t parse_integer(Lexer& lexer);
bool at_declaration(const Lexer& lexer);
std::vector<Declaration> parse_declarations(Lexer& lexer);  // Up to and including the semicolon.
Routine parse_signature(Lexer& lexer);                      // From after .entry or .func up to the body.

}  // namespace warpsim::isa::ptx
