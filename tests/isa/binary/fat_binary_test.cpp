// Reads the fat binaries made from data/sample.cu, and chooses routes for them.
#include "isa/binary/fat_binary.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "isa/binary/cache.h"
#include "isa/binary/container.h"
#include "isa/binary/cubin.h"
#include "isa/binary/tools.h"
#include "tests/isa/binary/support.h"
#include "tests/scratch_folder.h"

namespace warpsim::isa::binary {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string sample(const std::string& name) { return read_file(data_folder + name + ".fatbin"); }

Entry best(const std::string& image, Entry::Kind kind) { return best_entries(read_entries(Bytes(image)), kind).at(0); }

template <class Item>
size_t index_of(const std::vector<Item>& items, std::string_view name) {
  return std::ranges::find(items, name, &Item::name) - items.begin();
}

auto refusal(const auto& message) { return ThrowsMessage<std::invalid_argument>(message); }

TEST(Container, BothCompressionsGiveTheSameCode) {
  const std::string zstd = sample("zstd");
  const std::string lz4 = sample("lz4");
  EXPECT_EQ(fat_binary_at(zstd.data()).size(), zstd.size());
  for (const Entry::Kind kind : {Entry::Kind::ptx, Entry::Kind::cubin}) {
    EXPECT_EQ(best(zstd, kind).compression, Entry::Compression::zstd);
    EXPECT_EQ(best(lz4, kind).compression, Entry::Compression::lz4);
    EXPECT_EQ(best(zstd, kind).contents(), best(lz4, kind).contents());
  }
  EXPECT_THAT(best(zstd, Entry::Kind::ptx).contents(), HasSubstr(".entry weigh("));
}

TEST(Container, ASizeThatThePayloadCouldNotHoldIsRefused) {
  for (const char* name : {"zstd", "lz4"}) {
    const std::string image = sample(name);
    Entry entry = best(image, Entry::Kind::ptx);
    entry.size = INT32_MAX;
    EXPECT_THAT([&] { std::ignore = entry.contents(); }, refusal(HasSubstr("bytes cannot hold 2147483647")));
  }
}

TEST(Container, TheNewestPtxThatRunsIsTaken) {
  EXPECT_EQ(best(sample("ptx_only"), Entry::Kind::ptx).target(), "compute_80");
}

TEST(Cubin, DescribesAKernel) {
  const Cubin cubin(best(sample("plain"), Entry::Kind::cubin).contents());
  const Kernel kernel = cubin.describe(index_of(cubin.kernels(), "weigh"));
  const auto at = [](uint32_t offset, uint32_t size) {
    return AllOf(Field(&Parameter::offset, offset), Field(&Parameter::size, size));
  };
  EXPECT_THAT(kernel.signature.parameters, ElementsAre(at(0, 8), at(8, 1), at(16, 8)));
  EXPECT_EQ(kernel.registers, 14U);  // As ptxas -v says.
  EXPECT_EQ(kernel.shared_bytes, 33 * sizeof(float));
  EXPECT_EQ(kernel.max_threads, 128U);
  EXPECT_EQ(kernel.architecture, 80U);
  EXPECT_THAT(kernel.compiler, HasSubstr("release 13.0"));
}

TEST(Cubin, HasTheVariables) {
  const std::vector<Variable> variables = Cubin(best(sample("plain"), Entry::Kind::cubin).contents()).variables();
  const auto variable = [&](std::string_view name) { return variables.at(index_of(variables, name)); };
  EXPECT_EQ(variable("bias").space, Variable::Space::constant);
  EXPECT_EQ(variable("bias").initial.at(0), std::byte{7});
  EXPECT_EQ(variable("weights").bank_offset, 4U);
  EXPECT_EQ(variable("table").size, 40U);
  EXPECT_TRUE(variable("total").managed);
  EXPECT_THAT(variable("third").relocations, ElementsAre(FieldsAre(0, "table", 8, true)));
}

TEST(FatBinary, DamageIsRefusedOrHarmless) {
  const auto survives = [](const std::string& image) {
    try {
      const Cubin cubin(best(image, Entry::Kind::cubin).contents());
      for (size_t kernel = 0; kernel < cubin.kernels().size(); ++kernel) std::ignore = cubin.describe(kernel);
      return !cubin.variables().empty() && !cubin.functions().empty();
    } catch (const std::logic_error&) {
      return false;
    }
  };
  const std::string whole = sample("plain");
  ASSERT_TRUE(survives(whole));
  for (size_t at = 0; at < whole.size(); at += 3) {
    EXPECT_FALSE(survives(whole.substr(0, at)));
    std::string damaged = whole;
    damaged[at] = '\xff';
    survives(damaged);
  }
  std::string packed = sample("zstd");
  packed.at(best(packed, Entry::Kind::cubin).payload.view().data() - packed.data()) = 'x';
  EXPECT_THAT([&] { load_fat_binary({bytes_of(packed)}, "app", CodeChoice::ptx); },
              refusal(HasSubstr("app: the sm_90 code is corrupt")));
}

TEST(FatBinary, NoUsableCodeNamesTheFix) {
  const std::string old = sample("sm_80_only");
  EXPECT_THAT([&] { load_fat_binary({bytes_of(old)}, "app", CodeChoice::automatic); },
              refusal(AllOf(HasSubstr("app: "), HasSubstr("only sm_80"), HasSubstr("-arch=sm_90"))));
  const std::string machine_only = sample("plain");
  EXPECT_THAT([&] { load_fat_binary({bytes_of(machine_only)}, "app", CodeChoice::ptx); },
              refusal(HasSubstr("app: it has no PTX")));
}

// Has a cache of its own, and tools that are scripts.
class Routes : public testing::Test {
 protected:
  std::string install(const std::string& tool, const std::string& script) {
    std::string path = folder_.write(tool, "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  Kernel lower(const std::string& binary, const std::string& kernel, CodeChoice choice) {
    image_ = sample(binary);
    const auto program = load_fat_binary({bytes_of(image_)}, "app", choice);
    return program->lower(index_of(program->kernels(), kernel));
  }

  ScratchFolder folder_;

 private:
  ScopedVariable cache_{"XDG_CACHE_HOME", folder_.path("cache")};
  ScopedVariable path_{"PATH", folder_.path("") + ":" + std::getenv("PATH")};
  std::string image_;
};

TEST_F(Routes, PtxTakesTheCubinsRegisterCount) {
  const Kernel kernel = lower("zstd", "weigh", CodeChoice::ptx);
  EXPECT_EQ(kernel.route, Route::ptx);
  EXPECT_EQ(kernel.registers, 14U);
}

TEST_F(Routes, OnlyTheKernelWithAnUnknownFormFallsBack) {
  install("nvdisasm", R"(printf '\t.section\t.text.%s,\n/*0000*/ %s ;\n' weigh EXIT count NOVEL)");
  EXPECT_EQ(lower("zstd", "weigh", CodeChoice::automatic).route, Route::machine);
  const Kernel kernel = lower("zstd", "count", CodeChoice::automatic);
  EXPECT_EQ(kernel.route, Route::ptx);
  EXPECT_THAT(kernel.route_reason, HasSubstr("`NOVEL`"));
  EXPECT_THAT([&] { lower("zstd", "count", CodeChoice::machine); },
              refusal(AllOf(HasSubstr("count+0x0: `NOVEL`"), HasSubstr("--code ptx"))));
}

TEST_F(Routes, AFailingToolsMessageIsTheReason) {
  install("nvdisasm", "echo too old >&2; exit 1");
  install("ptxas", "echo warning: old >&2; echo too new >&2; exit 1");
  EXPECT_THAT(lower("zstd", "count", CodeChoice::automatic).route_reason, HasSubstr("nvdisasm failed: too old"));
  EXPECT_THAT(lower("ptx_only", "count", CodeChoice::automatic).route_reason, HasSubstr("ptxas failed: too new"));
}

TEST_F(Routes, PtxAloneIsAssembled) {
  if (!find_tool("ptxas") || !find_tool("nvdisasm")) GTEST_SKIP() << "needs ptxas and nvdisasm";
  const Kernel kernel = lower("ptx_only", "weigh", CodeChoice::automatic);
  EXPECT_EQ(kernel.route, Route::machine) << kernel.route_reason;
  EXPECT_EQ(kernel.architecture, 80U);
}

TEST_F(Routes, ClustersAreRefused) {
  if (!find_tool("ptxas") || !find_tool("nvdisasm")) GTEST_SKIP() << "needs ptxas and nvdisasm";
  const auto program =
      load_ptx(".version 8.0\n.target sm_90\n.address_size 64\n.entry k() .reqnctapercluster 2 { ret; }", "k.ptx",
               CodeChoice::machine);
  EXPECT_THAT([&] { std::ignore = program->lower(0); }, refusal(HasSubstr("k: thread block clusters")));
}

TEST_F(Routes, AToolRunsOnceForEachInputAndWithoutOurEnvironment) {
  const ScopedVariable secret("WARPSIM_TEST_VARIABLE", "inherited");
  const std::string runs = folder_.path("runs");
  const std::string tool =
      install("tool", "printf x >>'" + runs + "'; read -r line; echo \"$line$1$WARPSIM_TEST_VARIABLE\"");
  EXPECT_EQ(run_tool(tool, {"; $a"}, "one\n"), "one; $a\n");
  EXPECT_EQ(run_tool(tool, {"; $a"}, "one\n"), "one; $a\n");
  EXPECT_EQ(run_tool(tool, {"; $a"}, "two\n"), "two; $a\n");
  EXPECT_EQ(read_file(runs), "xx");

  const std::filesystem::path cache = folder_.path("cache/warpsim");
  EXPECT_EQ(std::filesystem::status(cache).permissions(), std::filesystem::perms::owner_all);
  for (const auto& entry : std::filesystem::directory_iterator(cache)) {
    std::filesystem::resize_file(entry, entry.file_size() - 1);
  }
  EXPECT_EQ(run_tool(tool, {"; $a"}, "one\n"), "one; $a\n");
  EXPECT_EQ(read_file(runs), "xxx");
}

class Cache : public Routes {
 protected:
  // Leaves a file with no data in it, whatever its size, as if it was last used some hours ago.
  std::string leave(const std::string& name, uint64_t bytes, int hours) {
    std::string path = folder_.write("cache/warpsim/" + name, "");
    std::filesystem::resize_file(path, bytes);
    age(path, hours);
    return path;
  }

  static void age(const std::filesystem::path& path, int hours) {
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours));
  }
};

TEST_F(Cache, PastAGibibyteTheLeastRecentlyUsedGo) {
  write_cache("used", "value");
  const std::filesystem::path source = keep_in_cache("program.cl", "old").value();
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path("cache/warpsim"))) age(entry, 9);
  const std::string older = leave("0123456789abcdef", 600 << 20, 2);
  const std::string newer = leave("fedcba9876543210", 600 << 20, 1);
  const std::string foreign = leave("notes.txt", 1, 99);
  EXPECT_EQ(read_cache("used"), "value");
  EXPECT_TRUE(std::filesystem::exists(older)) << "reading removes nothing";

  write_cache("new", "value");
  EXPECT_FALSE(std::filesystem::exists(older));
  EXPECT_FALSE(std::filesystem::exists(source.parent_path()));
  EXPECT_TRUE(std::filesystem::exists(newer));
  EXPECT_TRUE(std::filesystem::exists(foreign));
  EXPECT_EQ(read_cache("used"), "value");
  EXPECT_EQ(read_cache("new"), "value");
}

TEST_F(Cache, HoldsTwoThousandEntries) {
  write_cache("first", "value");
  std::vector<std::string> paths;
  for (int hours = 1; hours < 2000; ++hours)
    paths.push_back(leave("000000000000" + std::to_string(1000 + hours), 0, hours));
  keep_in_cache("program.cl", "one more");
  EXPECT_FALSE(std::filesystem::exists(paths[1998]));
  EXPECT_TRUE(std::filesystem::exists(paths[1997]));
}

}  // namespace
}  // namespace warpsim::isa::binary
