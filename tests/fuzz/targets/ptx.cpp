// PTX, through every pass.
#include "isa/ptx/ptx.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void parse(std::string_view input) { lower_all(*isa::ptx::parse({{std::string(input), "input.ptx"}})); }

const Target target("ptx", parse);

}  // namespace
}  // namespace warpsim::fuzz
