// Presets, files and changes, and the messages for bad ones.
#include "sim/config/config.h"

#include <gtest/gtest.h>

#include "sim/config/input.h"
#include "sim/config/sm_parameters.h"
#include "sim/gpu/divergence.h"
#include "tests/scratch_folder.h"

namespace warpsim::config {
namespace {

const Real patience{"test.policy.patience", Unit::ratio, {0, 1}, "A policy's own key.", 0.1};
const Flag eager{"test.policy.eager", "Another.", true};

std::string error_of(const std::string& gpu, const std::vector<std::string>& changes = {}) {
  try {
    Config::load(gpu, changes);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "no error";
}

TEST(Config, LoadsAPresetAndFallbacks) {
  const Config config = Config::load("h100");
  EXPECT_EQ(config.name(), "h100");
  EXPECT_EQ(config[sm::count], 132);
  EXPECT_EQ(config[l2::size], 50 << 20);
  EXPECT_EQ(config[shared::carveouts].back(), 228 << 10);
  EXPECT_EQ(config[patience], 0.1);
  EXPECT_TRUE(config[eager]);
}

TEST(Config, ReadsSizesAsPeopleWriteThem) {
  for (const char* text :
       {"65536", "64KB", "64 KiB", "64k", "64 kb", "0.0625MiB", "65536 B", "64\u00A0KiB", "64\u202FKB\u00A0"}) {
    EXPECT_EQ(parse_size(text), 65536) << text;
  }
  for (const char* text : {"", "KiB", "64 Kbit", "64x", "1,024", "nan"}) EXPECT_FALSE(parse_size(text)) << text;
}

TEST(Config, TakesChangesAsPeopleTypeThem) {
  EXPECT_EQ(Config::load("H200").to_toml(), Config::load("h200").to_toml());
  const Config config = Config::load("tiny", {"L2.Size\u00A0= 1.1 MiB", "sm.clock=1500 MHz", "l1.latency='25 cycles'",
                                              "sm.divergence=“Stack”", "fma.lite=True"});
  EXPECT_EQ(config[l2::size], 1153434);  // 1.1 * 2^20 is 1,153,433.6.
  EXPECT_EQ(config[sm::clock], 1500);
  EXPECT_EQ(config[l1::latency], 25);
  EXPECT_EQ(config[gpu::divergence_policy], "stack");
  EXPECT_TRUE(config[fma_lite]);
}

TEST(Config, SaysWhyALineIsNotToml) {
  const ScratchFolder folder;
  const std::pair<std::string, std::string> cases[] = {
      {"l2.size = 50 MiB  # half, or so", "; text, or a number with a unit, goes in quotes"},
      {"base = h200", "; text, or a number with a unit, goes in quotes"},
      {"sm.count = 1,024", "; a number has no commas, and a list goes in brackets"},
      {"base = “h200”", "; make its curly quotes straight"},
      {"sm.count\u00A0= 4", "; make its no-break space a plain one"},
  };
  for (const auto& [line, hint] : cases) {
    const std::string error = error_of(folder.write("gpu.toml", "name = 'mine'\r\n" + line + "\r\n"));
    EXPECT_TRUE(error.ends_with(hint)) << error;
  }
  const std::string repeated = error_of(folder.write("gpu.toml", "fma.lite = true\r\nfma.lite = false\r\n"));
  EXPECT_EQ(repeated.find("quotes"), std::string::npos) << repeated;
}

TEST(Config, LaysFilesOverTheirBasesAndChangesOverThose) {
  const ScratchFolder folder;
  folder.write("parent.toml", "sm.count = 4\nsm.clock = 1000\nl2.size = '2 MiB'");
  const Config config = Config::load(folder.write("child.toml",
                                                  "\xEF\xBB\xBF"
                                                  "base = 'parent.toml'\r\n[sm]\r\ncount = 8\r\n"),
                                     {"l2.size = 1MB", "shared.carveouts=[0, \"8 KiB\"]", "sm.divergence=stack"});
  EXPECT_EQ(config.name(), "child");
  EXPECT_EQ(config[sm::count], 8);
  EXPECT_EQ(config[sm::clock], 1000);
  EXPECT_EQ(config[dram::channels], Config::load("h100")[dram::channels]);
  EXPECT_EQ(config[l2::size], 1 << 20);
  EXPECT_EQ(config[shared::carveouts], (std::vector<uint64_t>{0, 8192}));
  EXPECT_EQ(config[gpu::divergence_policy], "stack");
}

TEST(Config, ReadsItsOwnDumpBack) {
  const ScratchFolder folder;
  const Config config =
      Config::load(folder.write("a.toml", R"(name = 'my "GPU"')"),
                   {"l1.size=100001", "test.policy.patience=0.3333333333333333", "test.policy.eager=false"});
  const Config again = Config::load(folder.write("dump.toml", config.to_toml()));
  EXPECT_EQ(again.name(), "my \"GPU\"");
  for (const Parameter* parameter : Parameter::all()) {
    EXPECT_EQ(again.value(*parameter), config.value(*parameter)) << parameter->key;
  }
}

TEST(Config, NamesThePlaceOfABadChange) {
  EXPECT_EQ(error_of("h100", {"sm.cuont=4"}), "--set sm.cuont=4: unknown key 'sm.cuont'; did you mean 'sm.count'?");
  EXPECT_EQ(error_of("h100", {"sm.count=1.5"}),
            "--set sm.count=1.5: sm.count must be an integer from 1 to 4096, not '1.5'");
  EXPECT_EQ(error_of("h100", {"l2.size=1"}), "--set l2.size=1: l2.size must be a size from 1 KiB to 4 GiB, not '1'");
  EXPECT_EQ(error_of("h100", {"sm.divergence=x"}),
            "--set sm.divergence=x: sm.divergence must be one of independent, stack, not 'x'");
  EXPECT_TRUE(error_of("h100", {"sm.count=1,024"}).ends_with("not '1,024'; write one number, with no commas"));
  EXPECT_TRUE(error_of("h100", {"sm.count=4,l2.ways=2"}).ends_with("each change needs a --set of its own"));
  EXPECT_TRUE(error_of("h100", {"sm.clock=2 GHz"}).ends_with("MHz, not '2 GHz'"));
  EXPECT_TRUE(error_of("h100", {"sm.count"}).starts_with("--set sm.count: expected key=value"));
  EXPECT_TRUE(error_of("h1000").starts_with("--gpu: 'h1000' is neither a file nor a preset ("));
}

TEST(Config, NamesThePlaceOfABadFile) {
  const ScratchFolder folder;
  const std::pair<std::string, std::string> cases[] = {
      {"[sm]\ncount = 0", ":2: sm.count must be an integer from 1 to 4096, not '0'"},
      {"\nmax_blocks = 3", ":2: unknown key 'max_blocks'; did you mean 'sm.max_blocks'?"},
      {"[l2]\n\nsize = 50 MiB", ":3: "},
      {"[l2]\nbase = 'tiny'", ":2: unknown key 'l2.base'; put 'base' above the first [section]"},
      {"L2.ways = 4\nl2.ways = 8", ":2: l2.ways is set twice"},
      {"\n", ": is empty"},
      {"[sm]\rcount = 1\r", ": its lines end in a bare carriage return"},
      {"base = 'gpu.toml'", ":1: the files name each other as `base`"},
      {std::string("\xFF\xFE[\0s\0m\0", 8), ": is UTF-16"},
  };
  for (const auto& [text, message] : cases) {
    const std::string path = folder.write("gpu.toml", text);
    EXPECT_TRUE(error_of(path).starts_with(path + message)) << error_of(path);
  }
}

}  // namespace
}  // namespace warpsim::config
