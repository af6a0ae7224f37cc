// A quick, seeded stand-in for scripts/fuzz: each parser reads its inputs, and survives damaged copies of them.
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <set>

#include "sim/config/input.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

std::string damaged(std::string text, std::mt19937& random) {
  for (unsigned edits = 1 + random() % 3; edits-- > 0 && !text.empty();) {
    const size_t at = random() % text.size();
    const size_t length = 1 + random() % 12;
    switch (random() % 5) {
      case 0:
        text[at] = static_cast<char>(random());
        break;
      case 1:
        text.erase(at, length);
        break;
      case 2:
        text.insert(at, text.substr(random() % text.size(), length));
        break;
      case 3:
        text.replace(at, length, length, random() % 2 == 0 ? '9' : '\xff');
        break;
      default:
        text.resize(at);
    }
  }
  return text;
}

// Inputs whose names start with "bad-" once broke the parser. The rest are sound.
TEST(Parsers, AcceptSoundInputsAndSurviveDamagedOnes) {
  constexpr int copies = 100;
  for (const Target* target : Target::all()) {
    const std::filesystem::directory_iterator folder("tests/fuzz/inputs/" + target->name);
    const std::set<std::filesystem::path> paths(begin(folder), end(folder));
    ASSERT_FALSE(paths.empty());
    for (const std::filesystem::path& path : paths) {
      const std::string input = config::read_file(path);
      EXPECT_EQ(target->accepts(input), !path.filename().string().starts_with("bad-")) << path;
      std::mt19937 random(input.size());
      for (int copy = 0; copy < copies; ++copy) {
        EXPECT_NO_THROW(target->accepts(damaged(input, random))) << path << ", copy " << copy;
      }
    }
  }
}

}  // namespace
}  // namespace warpsim::fuzz
