// Keeps the h200 preset and the comparison with it working: one program that the faster memory speeds up by a fifth.
#include <gtest/gtest.h>

#include "tests/run_program.h"

namespace warpsim {
namespace {

TEST(WhatIf, PredictsASpeedUpOnTheH200) {
  if (run_program({"nvcc", "--version"}).status != 0 || run_program({"nvdisasm", "--version"}).status != 0) {
    GTEST_SKIP() << "nvcc or nvdisasm is not on PATH";
  }
  const Outcome outcome =
      run_program({"scripts/what-if", "--questions", "h200", "--only", "layer_norm", "--max-error", "3"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace warpsim
