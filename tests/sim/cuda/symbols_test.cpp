// What the libraries export, what the manual says of it, and how the loader is steered.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "tests/run_program.h"

namespace warpsim::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> lines_of(const std::string& text) { return config::split(text, '\n'); }

// With their versions, as in "cudaMalloc@@libcudart.so.13".
std::set<std::string> exports_of(const std::string& library) {
  std::set<std::string> symbols;
  for (const std::string& line : lines_of(run_program({"nm", "--dynamic", "--defined-only", library}).out)) {
    const std::vector<std::string> words = config::split(line, ' ');
    if (words.size() == 3 && words[1] != "A") symbols.insert(words[2]);
  }
  return symbols;
}

// Leaves out the calls that only nvcc makes, and joins each call's versions and twins.
void add_name(std::set<std::string>& names, const std::string& symbol) {
  if (symbol.starts_with("cuda")) names.insert(symbol.substr(0, symbol.find('_')));
}

std::string row(const std::string& title, const std::set<std::string>& names) {
  std::string cell;
  for (const std::string& name : names) cell += (cell.empty() ? "`" : ", `") + name + "`";
  return names.empty() ? "" : "| " + title + " | " + cell + " |\n";
}

// A row for each file of API calls, under its first comment.
std::string supported_table() {
  std::set<fs::path> files(fs::directory_iterator("sim/cuda/api"), {});
  files.insert("sim/cuda/toolkits/13.cpp");
  std::set<std::string> listed;
  std::string table = "| Family | Calls |\n|---|---|\n";
  for (const fs::path& file : files) {
    if (file.extension() != ".cpp") continue;
    std::set<std::string> names;
    std::ifstream source(file);
    std::string title;
    std::getline(source, title);
    for (std::string line; std::getline(source, line);) {
      const size_t name = line.find(" cuda");
      if (name < line.find('(') && std::isalpha(line[0]) != 0)
        add_name(names, line.substr(name + 1, line.find('(') - name - 1));
    }
    std::erase_if(names, [&](const std::string& name) { return !listed.insert(name).second; });
    table += row(title.substr(3, title.find_first_of(":,.") - 3), names);
  }
  return table;
}

std::string refused_table() {
  std::string table = "| Feature | Calls |\n|---|---|\n";
  const std::vector<std::string> sections = config::split(config::read_file("sim/cuda/refused.txt"), '[');
  for (size_t index = 1; index < sections.size(); ++index) {
    std::vector<std::string> parts = config::split(sections[index], ']');
    std::ranges::replace(parts[1], '\n', ' ');
    std::set<std::string> names;
    for (const std::string& symbol : config::split(parts[1], ' ')) add_name(names, symbol);
    table += row(parts[0], names);
  }
  return table;
}

TEST(Manual, ListsTheCallsThatTheCodeHas) {
  const std::string path = "docs/cuda.md";
  const std::string page = config::read_file(path);
  const std::string expected = page.substr(0, page.find("### Supported")) + "### Supported\n\n" + supported_table() +
                               "\n### Refused\n\n" + refused_table();
  if (std::getenv("WARPSIM_UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_TRUE(config::read_file(path) == expected) << "run this test with WARPSIM_UPDATE_DOCS=1";
}

TEST(Libraries, ExportOnlyTheRuntimeUnderTheirOwnVersion) {
  for (const std::string soname : {"libcudart.so.12", "libcudart.so.13"}) {
    const std::set<std::string> symbols = exports_of(RUNTIME_FOLDER "/" + soname);
    EXPECT_TRUE(symbols.contains("cudaMemcpy_ptds@@" + soname));
    for (const std::string& symbol : symbols) {
      EXPECT_TRUE((symbol.starts_with("cuda") || symbol.starts_with("__cuda")) && symbol.ends_with(soname)) << symbol;
    }
  }
}

TEST(Libraries, HaveEverySymbolOfNvidias) {
  const fs::path theirs = NVIDIA_RUNTIME;
  if (!fs::exists(theirs)) GTEST_SKIP() << "nvcc was not on PATH when the tests were built";
  const std::set<std::string> wanted = exports_of(theirs);
  ASSERT_FALSE(wanted.empty());
  const std::set<std::string> ours = exports_of(RUNTIME_FOLDER "/" + config::split(*wanted.begin(), '@').back());
  for (const std::string& symbol : wanted) EXPECT_TRUE(ours.contains(symbol)) << symbol;
}

// The libraries here are empty stand-ins, since the hook goes by names.
TEST(Loader, RefusesWhatGoesRoundTheRuntime) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {PROGRAM_FOLDER "/libcublas.so", "warpsim does not simulate cuBLAS"},
      {PROGRAM_FOLDER "/libdriver_user.so", "warpsim does not simulate the driver API"},
      {"libcudart.so.11.0", "build it with CUDA toolkit 12 or 13"},
      {"libcudart.so.12 libcudart.so.13", "build everything with one toolkit"},
  };
  for (const auto& [libraries, message] : cases) {
    const Outcome outcome = run_program({WARPSIM_PROGRAM, "exec", "--", "env", "LD_PRELOAD=" + libraries, "true"});
    EXPECT_EQ(outcome.status, 2) << libraries;
    EXPECT_NE(outcome.err.find(message), std::string::npos) << outcome.err;
  }
}

}  // namespace
}  // namespace warpsim::cuda
