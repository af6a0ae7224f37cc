// Parsing a module's outline. Bodies and debugging data, which are nearly all of its text, are only skipped.
#include <fmt/core.h>

#include <charconv>

#include "isa/ptx/syntax.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint32_t newest_major_version = 9;
constexpr uint32_t newest_architecture = 90;

uint32_t leading_number(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// From the banner that nvcc and clang put first.
std::string compiler_of(std::string_view text) {
  const std::string_view banner = text.substr(0, text.find(".version"));
  for (const std::string_view start : {"Cuda compilation tools", "LLVM NVPTX"}) {
    const size_t at = banner.find(start);
    if (at != std::string_view::npos) return std::string(banner.substr(at, banner.find_first_of("\r\n", at) - at));
  }
  return {};
}

void parse_version(Lexer& lexer) {
  const Place place = lexer.place();
  if (!lexer.accept(".version")) lexer.unexpected("`.version`, with which PTX starts");
  const std::string_view version = lexer.expect(Token::Kind::number, "a version");
  if (leading_number(version) > newest_major_version) {
    place.fail(fmt::format("PTX {} is newer than the {}.x that warpsim knows: compile with CUDA 13 or older", version,
                           newest_major_version));
  }
}

void parse_target(Lexer& lexer, Module& module) {
  do {
    const Place place = lexer.place();
    const std::string_view target = lexer.expect(Token::Kind::word, "a target such as sm_90");
    module.debug |= target == "debug";
    if (!target.starts_with("sm_") && !target.starts_with("compute_")) continue;
    module.architecture = leading_number(target.substr(target.find('_') + 1));
    if (module.architecture > newest_architecture) {
      place.fail(fmt::format("{} is newer than the GPUs that warpsim models: compile with -arch=sm_90", target));
    }
  } while (lexer.accept(","));
}

std::string parse_string(Lexer& lexer) {
  const std::string_view quoted = lexer.expect(Token::Kind::string, "a string");
  std::string text;
  for (size_t at = 1; at + 1 < quoted.size(); ++at) {
    // LLVM writes each byte that is not ASCII as three octal digits.
    const std::string_view digits = quoted.substr(at + 1, 3);
    uint8_t byte = 0;
    if (quoted[at] == '\\' && std::from_chars(digits.begin(), digits.end(), byte, 8).ptr - digits.begin() == 3) {
      text += static_cast<char>(byte);
      at += digits.size();
      continue;
    }
    const bool escapes = quoted[at] == '\\' && (quoted[at + 1] == '\\' || quoted[at + 1] == '"');
    text += quoted[escapes ? ++at : at];
  }
  return text;
}

void parse_file(Lexer& lexer, Module& module) {
  std::string& path = module.files[parse_integer(lexer)];
  path = parse_string(lexer);
  if (lexer.at(Token::Kind::string)) path += "/" + parse_string(lexer);
  while (lexer.accept(",")) lexer.expect(Token::Kind::number, "the file's time or size");
}

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".visible")) return Linkage::visible;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::weak;
  return lexer.accept(".extern") ? Linkage::external : Linkage::internal;
}

void parse_definition(Lexer& lexer, Module& module) {
  const Linkage linkage = parse_linkage(lexer);
  if (lexer.at(".entry") || lexer.at(".func")) {
    const bool kernel = lexer.next().text == ".entry";
    Routine& routine = module.routines.emplace_back(parse_signature(lexer));
    routine.linkage = linkage;
    routine.kernel = kernel;
    routine.body_place = lexer.place();
    if (!lexer.accept(";")) routine.body = lexer.skip_braces();
    return;
  }
  if (!at_declaration(lexer)) lexer.unexpected("a kernel, a function or a variable");
  for (Declaration& variable : parse_declarations(lexer)) {
    if (variable.space < Space::shared) variable.place.fail(fmt::format("`{}` must be in a function", variable.name));
    variable.linkage = linkage;
    module.variables.push_back(std::move(variable));
  }
}

void parse_directive(Lexer& lexer, Module& module) {
  const Place place = lexer.place();
  if (lexer.accept(".target")) {
    parse_target(lexer, module);
  } else if (lexer.accept(".address_size")) {
    if (parse_integer(lexer) != 64) place.fail("only 64-bit addresses are supported: compile with -m64");
  } else if (lexer.accept(".file")) {
    parse_file(lexer, module);
  } else if (lexer.accept(".section")) {
    while (lexer.at(Token::Kind::directive)) lexer.next();
    lexer.skip_braces();
  } else if (lexer.accept(".pragma")) {
    parse_string(lexer);
    lexer.expect(";");
  } else if (lexer.accept(".alias")) {
    const std::string_view alias = lexer.expect(Token::Kind::word, "a name");
    lexer.expect(",");
    module.aliases[alias] = lexer.expect(Token::Kind::word, "a name");
    lexer.expect(";");
  } else {
    parse_definition(lexer, module);
  }
}

}  // namespace

Module parse_module(const Source& source) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string_view text = source.text;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Lexer lexer(text, {&source});
  parse_version(lexer);
  Module module{.source = &source, .compiler = compiler_of(text)};
  while (!lexer.at(Token::Kind::end)) parse_directive(lexer, module);
  return module;
}

}  // namespace warpsim::isa::ptx
