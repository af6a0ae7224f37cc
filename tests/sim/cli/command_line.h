// Runs the built `warpsim` from the project's root, with a scratch folder for files.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/run_program.h"

namespace warpsim::cli {

class CommandLine : public testing::Test {
 protected:
  // Words are split at spaces, and "@" in one stands for the scratch folder.
  [[nodiscard]] Outcome warpsim(const std::string& line, const std::vector<std::string>& more_words = {}) const {
    std::vector<std::string> argv{WARPSIM_PROGRAM};
    for (std::string word : config::split(line, ' ')) {
      if (const size_t at = word.find('@'); at != std::string::npos) word.replace(at, 1, folder.path(""));
      if (!word.empty()) argv.push_back(word);
    }
    argv.insert(argv.end(), more_words.begin(), more_words.end());
    return run_program(argv);
  }

  // The phrases are looked for in stdout after a success, and in stderr after a failure.
  void expect(const std::string& line, int status, const std::vector<std::string>& phrases = {}) const {
    const Outcome outcome = warpsim(line);
    EXPECT_EQ(outcome.status, status) << line << "\n" << outcome.err;
    const std::string& text = status == 0 ? outcome.out : outcome.err;
    for (const std::string& phrase : phrases) {
      EXPECT_NE(text.find(phrase), std::string::npos) << line << "\nlacks: " << phrase << "\n" << text;
    }
  }

  [[nodiscard]] std::string read(const std::string& name) const { return config::read_file(folder.path(name)); }

  ScratchFolder folder;
};

}  // namespace warpsim::cli
