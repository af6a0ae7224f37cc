// Keeps the model from slipping: small workloads of different kinds, against what an H100 did.
#include <gtest/gtest.h>

#include "tests/run_program.h"

namespace warpsim {
namespace {

using Words = std::vector<std::string>;

const Words tuned{"--only",        "black_scholes", "convolution_constant", "histogram", "matmul_tiled",
                  "pointer_chase", "spmv_csr",      "texture_rotate",       "transpose"};
const Words bulk{"--recording", "benchmarks/bulk/h100.json"};

void expect_mean_cycle_error_within(const std::string& percent, const Words& programs, const std::string& code) {
  if (run_program({"nvcc", "--version"}).status != 0 || run_program({"nvdisasm", "--version"}).status != 0) {
    GTEST_SKIP() << "nvcc or nvdisasm is not on PATH";
  }
  Words words{"scripts/validate", "--sizes", "small", "--max-error", percent};
  words.insert(words.end(), programs.begin(), programs.end());
  words.insert(words.end(), {"--", "--code", code});
  const Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Accuracy, FromMachineCode) { expect_mean_cycle_error_within("6.7", tuned, "machine"); }
TEST(Accuracy, FromPtx) { expect_mean_cycle_error_within("15", tuned, "ptx"); }
TEST(Accuracy, BulkCopiesFromMachineCode) { expect_mean_cycle_error_within("6.7", bulk, "machine"); }
TEST(Accuracy, BulkCopiesFromPtx) { expect_mean_cycle_error_within("15", bulk, "ptx"); }

}  // namespace
}  // namespace warpsim
