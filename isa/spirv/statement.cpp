// Splitting a module into statements.
#include "isa/spirv/statement.h"

#include <fmt/core.h>

namespace warpsim::isa::spirv {
namespace {

constexpr size_t header_words = 5;
constexpr size_t most_bytes = 64 << 20;

// ",OpNop = 0,OpUndef = 1," and so on.
constexpr std::string_view enumerators =
#include "enumerators.inc"
    ;

}  // namespace

void fail(const std::string& problem) { throw Problem(problem); }

void require(bool condition, std::string_view otherwise) {
  if (!condition) fail(fmt::format("the SPIR-V is not valid: {}", otherwise));
}

std::string name_in(std::string_view enumeration, uint32_t value) {
  const std::string ending = fmt::format(" = {},", value);
  for (size_t end = enumerators.find(ending); end != std::string_view::npos; end = enumerators.find(ending, end + 1)) {
    const size_t start = enumerators.rfind(',', end) + 1;
    const std::string_view name = enumerators.substr(start, end - start);
    const std::string_view rest = name.starts_with(enumeration) ? name.substr(enumeration.size()) : "";
    // "ExecutionMode" also starts "ExecutionModelVertex".
    if (!rest.empty() && rest.front() < 'a') return std::string(rest);
  }
  return fmt::format("#{}", value);
}

uint32_t Statement::operator[](size_t index) const {
  require(index < operands.size(), "an instruction has too few operands");
  return operands[index];
}

std::span<const uint32_t> Statement::from(size_t index) const {
  require(index <= operands.size(), "an instruction has too few operands");
  return operands.subspan(index);
}

std::string Statement::text(size_t index) const {
  std::string letters;
  for (const uint32_t word : from(index)) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const auto letter = static_cast<char>(word >> shift);
      if (letter == 0) return letters;
      letters += letter;
    }
  }
  return letters;
}

std::vector<uint32_t> read_words(std::string_view bytes) {
  if (bytes.size() > most_bytes) fail(fmt::format("a SPIR-V module may have at most {} MiB", most_bytes >> 20));
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t) + 1);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  if (words[0] != spv::MagicNumber) {
    fail("it is not a SPIR-V binary. spirv-as makes one from SPIR-V's text form");
  }
  words.pop_back();
  require(bytes.size() % sizeof(uint32_t) == 0 && words.size() >= header_words, "it is cut short");
  return words;
}

std::vector<Statement> read_statements(std::span<const uint32_t> words) {
  std::vector<Statement> statements;
  for (words = words.subspan(header_words); !words.empty();) {
    const size_t length = words[0] >> spv::WordCountShift;
    require(length != 0 && length <= words.size(), "it is cut short");
    Statement statement{.op = static_cast<Op>(words[0] & spv::OpCodeMask), .operands = words.subspan(1, length - 1)};
    words = words.subspan(length);

    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(statement.op, &has_result, &has_type);
    size_t taken = 0;
    if (has_type) statement.type = statement[taken++];
    if (has_result) statement.result = statement[taken++];
    require(!has_result || statement.result != 0, "an id is zero");
    statement.operands = statement.from(taken);
    statements.push_back(statement);
  }
  return statements;
}

}  // namespace warpsim::isa::spirv
