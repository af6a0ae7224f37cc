// Changing the hardware changes the time, even of machine code whose stall counts assume the real one.
#include <gtest/gtest.h>

#include <string>

#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

class WhatIf : public CommandLine {
 protected:
  long chain_cycles(const std::string& code, int latency) {
    std::string ptx = R"(.version 8.0
                         .target sm_90
                         .address_size 64
                         .visible .entry chain(.param .u64 data) {
                           .reg .f32 x;
                           .reg .u64 at;
                           ld.param.u64 at, [data];
                           ld.global.f32 x, [at];
                      )";
    for (int i = 0; i < 500; ++i) ptx += "mul.rn.f32 x, x, x;\n";
    const Outcome outcome = warpsim("run --grid 1 --block 32 --arg f32x1=1 --set fetch.interval=0 --code " + code +
                                        " --set fma.latency=" + std::to_string(latency),
                                    {folder.write("chain.ptx", ptx + "st.global.f32 [at], x;\nret;\n}\n")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::string cycles = outcome.out.substr(outcome.out.find("Time ") + 5);
    std::erase(cycles, ',');
    return std::stol(cycles);
  }
};

// Each of the 500 links is two cycles shorter. The few instructions around them may move a little too.
TEST_F(WhatIf, HalvingALatencySpeedsUpAChainFromPtx) {
  EXPECT_NEAR(chain_cycles("ptx", 4) - chain_cycles("ptx", 2), 1000, 50);
}

TEST_F(WhatIf, HalvingALatencySpeedsUpAChainFromMachineCode) {
  if (run_program({"ptxas", "--version"}).status != 0 || run_program({"nvdisasm", "--version"}).status != 0) {
    GTEST_SKIP() << "ptxas or nvdisasm is not on PATH";
  }
  EXPECT_NEAR(chain_cycles("machine", 4) - chain_cycles("machine", 2), 1000, 50);
}

}  // namespace
}  // namespace warpsim::cli
