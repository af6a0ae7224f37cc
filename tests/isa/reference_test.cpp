// docs/isa.md agrees with the code.
#include "isa/reference.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "isa/definition.h"
#include "isa/text.h"

namespace warpsim::isa {
namespace {

constexpr const char* path = "docs/isa.md";

std::string read_page() {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Reference, ThePageIsCurrent) {
  constexpr std::string_view marker = "-->\n\n";
  const std::string page = read_page();
  const std::string current = page.substr(0, page.find(marker) + marker.size()) + reference();
  if (std::getenv("WARPSIM_UPDATE_DOCS") != nullptr) std::ofstream(path) << current;
  EXPECT_TRUE(read_page() == current) << "WARPSIM_UPDATE_DOCS=1 rewrites " << path;
}

TEST(Reference, ItsExampleDecodes) {
  const std::string page = read_page();
  const size_t start = page.find("```\n") + 4;
  EXPECT_EQ(decode(parse_text(page.substr(start, page.find("```", start) - start), path)->lower(0)).ops.size(), 12);
}

TEST(Reference, EveryOperationIsDefined) {
  for (unsigned opcode = 0; opcode <= static_cast<unsigned>(Opcode::nop); ++opcode) {
    EXPECT_FALSE(definition_of(static_cast<Opcode>(opcode)).summary.empty());
  }
}

}  // namespace
}  // namespace warpsim::isa
