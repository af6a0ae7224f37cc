// The manual's commands work, and its links lead somewhere.
// Blocks fenced as `sh` are run. Those fenced as `bash` install, build, take minutes or name the reader's own files.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "tests/run_program.h"

namespace warpsim {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> pages_in(const std::string& folder) {
  std::set<std::string> pages;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".md") pages.insert(entry.path());
  }
  return {pages.begin(), pages.end()};
}

// Each piece of `text` between an `open` and the next `close`.
std::vector<std::string> pieces(const std::string& text, const std::string& open, const std::string& close) {
  std::vector<std::string> found;
  for (size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

// As GitHub makes them from headings.
std::set<std::string> anchors_of(const std::string& page) {
  std::set<std::string> anchors;
  for (const std::string& heading : pieces("\n" + config::read_file(page), "\n#", "\n")) {
    std::string anchor = config::lower_case(heading.substr(heading.find(' ') + 1));
    std::erase_if(anchor, [](unsigned char c) { return std::isalnum(c) == 0 && c != ' ' && c != '-' && c != '_'; });
    std::ranges::replace(anchor, ' ', '-');
    anchors.insert(anchor);
  }
  return anchors;
}

// The lessons and the debugger's walk-through have tests of their own, which check what is printed too.
std::vector<std::string> manual() {
  std::vector<std::string> pages = pages_in("docs");
  pages.emplace_back("README.md");
  std::erase(pages, "docs/debugger.md");
  return pages;
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ItsCommandsWork) {
  std::string script;
  for (const std::string& block : pieces(config::read_file(GetParam()), "\n```sh\n", "```")) script += block;
  if (script.empty()) return;
  if (run_program({"nvcc", "--version"}).status != 0) GTEST_SKIP() << "nvcc is not installed";
  const ScratchFolder folder;
  const Outcome outcome = run_program({"bash", "-euo", "pipefail", "-c",
                                       "PATH=$1/bin:$PATH; warpsim examples \"$2\"; cd \"$2\"; set -x\n" + script,
                                       "test", WARPSIM_BUILD, folder.path("copy")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(manual()), [](const auto& page) {
  std::string name = fs::path(page.param).stem();
  std::ranges::replace(name, '-', '_');
  return name;
});

void expect_links_to_hold(const std::vector<std::string>& pages) {
  for (const std::string& page : pages) {
    for (const std::string& link : pieces(config::read_file(page), "](", ")")) {
      if (link.starts_with("https://")) continue;
      const std::vector<std::string> parts = config::split(link, '#');
      const fs::path target = parts[0].empty() ? fs::path(page) : fs::path(page).parent_path() / parts[0];
      EXPECT_TRUE(fs::exists(target) && (parts.size() == 1 || anchors_of(target).contains(parts[1])))
          << page << ": " << link;
    }
  }
}

TEST(Links, LeadSomewhere) {
  expect_links_to_hold({"README.md", "CHANGELOG.md"});
  for (const char* folder : {"docs", "examples", "benchmarks", "traces"}) expect_links_to_hold(pages_in(folder));
}

TEST(Links, LeadSomewhereInACopyOfTheManual) {
  const ScratchFolder folder;
  ASSERT_EQ(run_program({WARPSIM_BUILD "/bin/warpsim", "examples", folder.path("copy")}).status, 0);
  expect_links_to_hold(pages_in(folder.path("copy")));
}

}  // namespace
}  // namespace warpsim
