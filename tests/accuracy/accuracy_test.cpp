// Keeps the model from slipping: small workloads of different kinds, against what an H100 did.
#include <gtest/gtest.h>

#include "tests/run_program.h"

namespace warpsim {
namespace {

void expect_mean_cycle_error_within(const std::string& percent, const std::string& code) {
  if (run_program({"nvcc", "--version"}).status != 0 || run_program({"nvdisasm", "--version"}).status != 0) {
    GTEST_SKIP() << "nvcc or nvdisasm is not on PATH";
  }
  const Outcome outcome =
      run_program({"scripts/validate", "--sizes", "small", "--max-error", percent, "--only", "black_scholes",
                   "convolution_constant", "histogram", "matmul_tiled", "pointer_chase", "spmv_csr", "texture_rotate",
                   "transpose", "--", "--code", code});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Accuracy, FromMachineCode) { expect_mean_cycle_error_within("6.7", "machine"); }
TEST(Accuracy, FromPtx) { expect_mean_cycle_error_within("15", "ptx"); }

}  // namespace
}  // namespace warpsim
